//! The gate as a pure state machine: [`Gate::after`] takes a step, and [`Gate::access`] says what
//! a session may do. The gate file is that state as text.

mod review;

use std::fmt;
use std::path::PathBuf;

pub use review::{Finding, Missing, Raised, Report, Review, Round, Severity, Source};
use serde::{Deserialize, Serialize};

use crate::Project;
use crate::files::{self, FileError};

/// Relative to the project.
pub const FILE: &str = ".claude/plan-gate.txt";
/// Starts each line that ties an approval to a session or a plan.
const TIE: &str = "session";
/// Older sessions than these must be approved again.
const MAX_GRANTS: usize = 16;

/// The first line of the gate file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    /// The file is absent, or says anything else.
    #[default]
    Locked,
    InReview,
    Approved,
    RolledBack,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Gate {
    phase: Phase,
    /// Oldest first. With `None`, the first line stands alone.
    grants: Option<Vec<Grant>>,
}

/// An approval that is tied to a session, a plan or both.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Grant {
    /// `None` for every session.
    id: Option<String>,
    plan: Option<PlanId>,
    /// The plan has changed since.
    lapsed: bool,
}

/// One version of one plan.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlanId {
    pub path: PathBuf,
    pub hash: String,
}

#[derive(Clone, Copy, Debug)]
pub enum Step<'a> {
    /// A round of review was held on this plan.
    Review(&'a PlanId),
    /// The user approved for one session, for as long as the plan, if there is one, stays as it is.
    Approve {
        session: &'a str,
        plan: Option<&'a PlanId>,
    },
    /// The same for every session.
    ApproveAll(Option<&'a PlanId>),
    PlanChanged {
        session: Option<&'a str>,
    },
    Reset,
    RollBack,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access<'a> {
    Closed,
    /// Closed, because the plan that was approved for this session has changed.
    Lapsed,
    /// Open to this session, while this plan stays as it is.
    Session(Option<&'a PlanId>),
    /// Open to every session, likewise.
    Everyone(Option<&'a PlanId>),
}

impl Gate {
    #[must_use]
    pub fn after(self, step: Step) -> Self {
        let is_bare_word = self.access(None) == Access::Everyone(None);
        let mut grants = self.grants.unwrap_or_default();
        match step {
            Step::Reset => return Phase::InReview.into(),
            Step::RollBack => return Phase::RolledBack.into(),
            Step::ApproveAll(None) => return Phase::Approved.into(),
            Step::ApproveAll(plan) => grants = vec![Grant::new(None, plan)],
            _ if is_bare_word => return Phase::Approved.into(),
            Step::Review(new) => {
                let is_replaced = |old: &PlanId| old.path == new.path && old.hash != new.hash;
                grants.iter_mut().for_each(|one| one.lapsed |= one.plan.iter().any(is_replaced));
            }
            Step::PlanChanged { session } => {
                grants.iter_mut().for_each(|one| one.lapsed |= one.covers(session));
            }
            Step::Approve { session, plan } => {
                grants.retain(|one| !one.covers(Some(session)));
                grants.push(Grant::new(Some(session), plan));
                grants.drain(..grants.len().saturating_sub(MAX_GRANTS));
            }
        }
        let holds = grants.iter().any(|one| !one.lapsed);
        Self {
            phase: if holds { Phase::Approved } else { Phase::InReview },
            grants: Some(grants).filter(|grants| !grants.is_empty()),
        }
    }

    pub fn access(&self, session: Option<&str>) -> Access<'_> {
        let Some(grants) = &self.grants else {
            return if self.phase == Phase::Approved {
                Access::Everyone(None)
            } else {
                Access::Closed
            };
        };
        match grants.iter().find(|grant| grant.covers(session)) {
            Some(grant) if grant.lapsed => Access::Lapsed,
            Some(Grant { id: None, plan, .. }) => Access::Everyone(plan.as_ref()),
            Some(grant) => Access::Session(grant.plan.as_ref()),
            None => Access::Closed,
        }
    }

    pub fn is_open(&self, session: Option<&str>) -> bool {
        matches!(self.access(session), Access::Session(_) | Access::Everyone(_))
    }

    /// The phase as one session meets it: another session's approval leaves it locked.
    pub fn phase_for(&self, session: Option<&str>) -> Phase {
        match (self.access(session), self.phase) {
            (Access::Lapsed, _) => Phase::InReview,
            (Access::Closed, Phase::Approved) => Phase::Locked,
            (_, phase) => phase,
        }
    }

    /// Whether no approval stands, or waits to be renewed.
    pub fn is_idle(&self) -> bool {
        self.phase != Phase::Approved && self.grants.is_none()
    }

    pub fn read(project: &Project) -> Result<Self, FileError> {
        Ok(Self::parse(&files::read_text(&project.root().join(FILE))?.unwrap_or_default()))
    }

    pub fn parse(text: &str) -> Self {
        let mut lines = text.trim_start().split(['\n', '\r']).map(str::trim);
        let word = lines.next().unwrap_or_default();
        let phase = [Phase::InReview, Phase::Approved, Phase::RolledBack]
            .into_iter()
            .find(|phase| phase.word().eq_ignore_ascii_case(word))
            .unwrap_or_default();
        let ties: Vec<_> = lines
            .filter_map(|line| line.split_at_checked(TIE.len()))
            .filter_map(|(start, tie)| start.eq_ignore_ascii_case(TIE).then_some(tie))
            .collect();
        // A tie that cannot be read holds for nobody, and the first line overrules them all.
        let grants: Vec<Grant> = (ties.iter().filter_map(|tie| serde_json::from_str(tie).ok()))
            .filter(|grant: &Grant| match phase {
                Phase::Approved => true,
                Phase::InReview => grant.lapsed,
                Phase::Locked | Phase::RolledBack => false,
            })
            .collect();
        let is_tied = !grants.is_empty() || (phase == Phase::Approved && !ties.is_empty());
        Self { phase, grants: is_tied.then_some(grants) }
    }
}

impl Grant {
    fn new(session: Option<&str>, plan: Option<&PlanId>) -> Self {
        Self { id: session.map(str::to_owned), plan: plan.cloned(), lapsed: false }
    }

    fn covers(&self, session: Option<&str>) -> bool {
        self.id.is_none() || self.id.as_deref() == session
    }
}

impl<'a> Access<'a> {
    /// The plan that an open gate rests on.
    pub fn plan(self) -> Option<&'a PlanId> {
        match self {
            Self::Session(plan) | Self::Everyone(plan) => plan,
            Self::Closed | Self::Lapsed => None,
        }
    }
}

impl From<Phase> for Gate {
    fn from(phase: Phase) -> Self {
        Self { phase, grants: None }
    }
}

/// The text of the gate file.
impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.phase.word())?;
        // One that cannot be written still leaves its line, lest the bare word remain.
        self.grants.iter().flatten().try_for_each(|grant| {
            writeln!(f, "{TIE} {}", serde_json::to_string(grant).unwrap_or_default())
        })
    }
}

impl Phase {
    pub const fn word(self) -> &'static str {
        match self {
            Self::Locked => "LOCKED",
            Self::InReview => "IN_REVIEW",
            Self::Approved => "APPROVED",
            Self::RolledBack => "ROLLED_BACK",
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn plan(hash: &str) -> PlanId {
        PlanId { path: "/p/PLAN.md".into(), hash: hash.to_owned() }
    }

    #[test]
    fn the_loop_goes_round() {
        let plan = plan("1");
        let approve = Step::Approve { session: "a", plan: Some(&plan) };
        let mut gate = Gate::default();
        let phases =
            [Step::Review(&plan), approve, Step::RollBack, Step::Review(&plan)].map(|step| {
                gate = gate.clone().after(step);
                gate.phase_for(Some("a")).word()
            });
        assert_eq!(phases, ["IN_REVIEW", "APPROVED", "ROLLED_BACK", "IN_REVIEW"]);
    }

    #[test]
    fn a_changed_plan_ends_only_the_approvals_that_rest_on_it() {
        let (old, new) = (plan("1"), plan("2"));
        let gate = Gate::default()
            .after(Step::Approve { session: "a", plan: Some(&old) })
            .after(Step::Approve { session: "b", plan: None })
            .after(Step::Review(&new));
        assert_eq!(
            [Some("a"), Some("b"), Some("c"), None].map(|session| gate.access(session)),
            [Access::Lapsed, Access::Session(None), Access::Closed, Access::Closed]
        );
    }

    #[test]
    fn only_the_bare_word_opens_for_all() {
        for text in ["APPROVED", " approved \r\n", "\nApproved\rby me"] {
            assert_eq!(Gate::parse(text).access(None), Access::Everyone(None), "{text:?}");
        }
        let tie = r#"session {"id":"a","plan":null,"lapsed":false}"#;
        let closed = ["", "NOT APPROVED", "APPROVED?", "x\nAPPROVED", "APPROVED\nsession {\"id"];
        for text in closed.into_iter().chain([format!("IN_REVIEW\n{tie}").as_str()]) {
            assert_eq!(Gate::parse(text).access(Some("a")), Access::Closed, "{text:?}");
        }
    }

    proptest! {
        #[test]
        fn only_an_approval_opens_and_the_file_holds_the_whole_state(
            steps in prop::collection::vec((0..6, 0..2usize, 0..2usize), 0..12)
        ) {
            let (sessions, plans) = (["a", "b\nAPPROVED"], [plan("1"), plan("2")]);
            let is_open = |gate: &Gate, session| gate.is_open(Some(session));
            let mut gate = Gate::default();
            for (kind, session, plan) in steps {
                let (session, plan) = (sessions[session], &plans[plan]);
                let step = match kind {
                    0 => Step::Approve { session, plan: Some(plan) },
                    1 => Step::ApproveAll(Some(plan).filter(|_| session == "a")),
                    2 => Step::Review(plan),
                    3 => Step::PlanChanged { session: Some(session) },
                    4 => Step::Reset,
                    _ => Step::RollBack,
                };
                let next = gate.clone().after(step);
                for one in sessions {
                    let is_approved = kind == 1 || (kind == 0 && one == session);
                    let may_stay = kind < 4 && is_open(&gate, one);
                    let opened = is_open(&next, one);
                    prop_assert!(opened == is_approved || (opened && may_stay), "{step:?}");
                }
                prop_assert_eq!(&Gate::parse(&next.to_string()), &next);
                gate = next;
            }
        }
    }
}
