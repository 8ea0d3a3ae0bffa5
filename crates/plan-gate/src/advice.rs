//! What the agent is told. From these lines alone it must be able to finish the loop.

use std::env;

use hook_core::gate::{Access, Gate, Missing, Phase};
use hook_core::{paths, process, text};

use crate::approval::Standing;
use crate::config::Reviewer;
use crate::keeper::Keeper;
use crate::plan;

impl Keeper<'_> {
    /// The state of the gate, and the next step.
    pub(crate) fn advice(&self, gate: &Gate) -> String {
        let access = gate.access(self.session());
        if let Access::Session(Some(plan)) = access {
            let plan = self.cx.project.show(&plan.path);
            return format!(
                "The gate is APPROVED: carry out {plan}. You may tick its boxes; any other change to it closes the gate."
            );
        } else if matches!(access, Access::Session(None) | Access::Everyone) {
            return "The gate is APPROVED: edits are open.".to_owned();
        }
        let standing = self.plan().map(|plan| self.standing(plan));
        let step = match &standing {
            Err(error) => format!("The plan cannot be read: {error}"),
            Ok(standing)
                if access == Access::Lapsed && standing.review.open_blockers().next().is_none() =>
            {
                format!(
                    "Show the user what changed, and ask them to type {} again. If it is new work, first run {}.",
                    self.config.phrase,
                    self.review_command()
                )
            }
            Ok(standing) => self.next_step(standing),
        };
        let state = match gate.phase_for(self.session()) {
            _ if access == Access::Lapsed => {
                "IN_REVIEW: the plan changed after it was approved, so edits are locked"
            }
            Phase::RolledBack => {
                "ROLLED_BACK: the last attempt was undone, and edits are locked until a revised plan is approved"
            }
            Phase::InReview => {
                "IN_REVIEW: edits are locked until the user approves a reviewed plan"
            }
            _ => "LOCKED: edits are locked until the user approves a reviewed plan",
        };
        format!("The gate is {state}.\n{step}")
    }

    pub(crate) fn next_step(&self, standing: &Standing) -> String {
        let (config, review) = (self.config, self.review_command());
        let Some(plan) = &standing.plan else {
            let file = match self.cx.session.planning {
                true => "your plan file".to_owned(),
                false => self.cx.project.show(&self.plan_file()),
            };
            let rounds = text::count(config.rounds.into(), "round");
            let review = if config.rounds == 0 {
                String::new()
            } else {
                format!(", run {review} for {rounds} of review")
            };
            return format!(
                "Next: write the plan in {file} ({}){review}, then ask the user to type {}. For a small job they may type {} instead.",
                plan::outline(),
                config.phrase,
                config.skip_phrase
            );
        };
        let file = self.cx.project.show(&plan.id.path);
        if standing.is_ready() {
            return format!(
                "Next: {file} is reviewed. Show the user the plan and its residual risks, and {}.",
                self.how_to_ask()
            );
        }
        let missing = self.what_is_missing(standing);
        if standing.review.rounds.len() >= config.max_rounds() {
            return format!(
                "Next: stop, because the review of {file} has reached its limit of {}, and {missing}. \
                 Hand the open findings to the user (`{} status` lists them), and let them decide.",
                text::count(config.max_rounds(), "round"),
                self.program()
            );
        }
        let revise = if standing.review.open().is_empty() {
            ""
        } else {
            "revise the plan to answer the open findings, then "
        };
        format!(
            "Next: {revise}run {review} on {file}; {missing}. When the review is finished, {}.",
            self.how_to_ask()
        )
    }

    pub(crate) fn what_is_missing(&self, standing: &Standing) -> String {
        let (held, needed) = (standing.review.rounds.len(), self.config.rounds);
        let in_words = |missing: &Missing| match missing {
            Missing::Rounds(left) => {
                format!(
                    "it needs {} of review ({held} of {needed} done)",
                    text::count(*left, "more round")
                )
            }
            Missing::FreshRound => "the plan has changed since the last round of review".to_owned(),
            Missing::Blockers(count) => {
                let list = standing.review.open_blockers().take(5);
                let list = list.map(|one| format!("{} {}", one.id, text::line(&one.title, 80)));
                format!(
                    "it has {} ({})",
                    text::count(*count, "open BLOCKER"),
                    Vec::from_iter(list).join("; ")
                )
            }
        };
        let no_plan = || format!("there is no plan in {}", self.cx.project.show(&self.plan_file()));
        let parts = standing.plan.is_none().then(no_plan).into_iter();
        Vec::from_iter(parts.chain(standing.missing.iter().map(in_words))).join(", and ")
    }

    /// How the agent or the user starts this binary.
    pub(crate) fn program(&self) -> String {
        let name = self.cx.hook.as_str();
        let Ok(binary) = env::current_exe() else { return name.to_owned() };
        let is_found = || process::find(name).is_some_and(|found| paths::resolve(&found) == binary);
        // A hook does not get the PATH that it gave to the agent.
        if (!self.cx.payload.is_empty() && self.this_session().on_path) || is_found() {
            return name.to_owned();
        }
        text::shell_word(&binary.to_string_lossy()).into_owned()
    }

    fn review_command(&self) -> String {
        let program = self.program();
        if matches!(self.config.reviewer, Reviewer::SelfReport) {
            return format!("`{program} review` (it says how)");
        }
        let timeout = (u64::from(self.config.review_timeout) + 60) * 1000;
        format!("`{program} review` (with a timeout of {timeout} ms)")
    }

    fn how_to_ask(&self) -> String {
        let is_native =
            self.this_session().native_plan.is_some_and(|file| file.path == self.plan_path());
        let phrase = format!("ask the user to type {} as their whole message", self.config.phrase);
        match (self.cx.session.planning, is_native) {
            (true, _) => "call ExitPlanMode".to_owned(),
            (false, true) => format!("call ExitPlanMode or, outside plan mode, {phrase}"),
            // With no record of a session's start, the prompt may not reach this hook either.
            _ if self.sessions().latest().is_none() => {
                format!("{phrase}, or to run `plan-gate approve` in their own terminal")
            }
            _ => phrase,
        }
    }
}
