//! The answer to a stop: whether to check, what, and whether a failure blocks.

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use hook_core::event::Stop;
use hook_core::{Context, Decision, Verdict, host};

use crate::check::{self, Check};
use crate::config::Config;
use crate::results::{Results, Told};
use crate::run::{Failure, Outcome, Ran, Runner};
use crate::session::{Block, Call, Failing, Session};
use crate::store::{Shelf, Store};
use crate::tree::Tree;
use crate::view::{Changes, View};
use crate::{Error, REGISTERED_TIMEOUT, detect, message, weakening};

/// For each call to git.
const PATIENCE: Duration = Duration::from_secs(20);
/// What is left of the registered timeout for git, the logs and the reply.
const RESERVE: Duration = Duration::from_secs(90);

pub(crate) fn decide(stop: &Stop, config: &Config, cx: &Context) -> Result<Verdict, Error> {
    let (started, deadline) = (SystemTime::now(), Instant::now() + REGISTERED_TIMEOUT - RESERVE);
    if stop.agents_running {
        return Ok(Verdict::pass());
    }
    let (store, tree) = (Store::of(&cx.project), Tree::of(cx));
    let lock = store.run_lock(&tree.key());
    let session = Session::read(&store, cx).unwrap_or_default();
    if stop.after_block && session.turn.number == 0 {
        return Ok(Verdict::pass());
    }
    // Only a stop with something to check waits for another's run, whose results it may then use.
    if let Some(lock) = lock.as_ref().filter(|lock| lock.try_lock().is_err()) {
        let mut gate = Gate::new(config, cx, &tree, &store, session);
        if gate.is_idle() || cx.session.planning {
            return Ok(gate.finish(stop, Verdict::pass()));
        }
        // Without locks the checks at worst run twice.
        let _ = lock.lock();
    }
    let session = Session::read(&store, cx).unwrap_or_default();
    let mut gate = Gate::new(config, cx, &tree, &store, session);
    if gate.call().is_some_and(|call| gate.session.has_answered(&call, started)) {
        return Ok(Verdict::pass());
    }
    gate.session.infer_turn(stop, cx);
    let verdict =
        if gate.is_idle() || cx.session.planning { Verdict::pass() } else { gate.judge(deadline)? };
    Ok(gate.finish(stop, verdict))
}

struct Gate<'a> {
    config: &'a Config,
    cx: &'a Context<'a>,
    tree: &'a Tree,
    store: &'a Store,
    view: Option<View<'a>>,
    session: Session,
    /// The turn that was on record when the session was read.
    read_at: u64,
    /// What the turn has changed, if that is known.
    changes: Option<Changes>,
}

impl<'a> Gate<'a> {
    fn new(
        config: &'a Config,
        cx: &'a Context<'a>,
        tree: &'a Tree,
        store: &'a Store,
        mut session: Session,
    ) -> Self {
        let mut view = View::take(tree, store, PATIENCE);
        // A worktree that was entered during the turn is compared with the commit that it began at.
        if !session.baselines.contains_key(&tree.key()) {
            let other = view.as_ref().zip(session.baselines.values().next());
            let start = other.and_then(|(view, id)| view.keep_commit_of(id));
            session.baselines.extend(start.map(|id| (tree.key(), id)));
        }
        let baseline = session.baselines.get(&tree.key());
        let changes =
            view.as_mut().zip(baseline).and_then(|(view, id)| view.since(id)).map(|all| {
                all.iter()
                    .filter(|file| !host::is_native_plan(&cx.project, file))
                    .cloned()
                    .collect()
            });
        Self { config, cx, tree, store, view, read_at: session.turn.number, session, changes }
    }

    fn call(&self) -> Option<Call> {
        Call::of(self.cx, self.view.as_ref())
    }

    fn changed_nothing(&self) -> bool {
        self.changes.as_ref().is_some_and(|files| files.is_empty())
            && self.session.defined == self.config.keys()
    }

    fn is_idle(&self) -> bool {
        self.changed_nothing() && self.session.turn.block.is_none()
    }

    fn judge(&mut self, deadline: Instant) -> Result<Verdict, Error> {
        let mut results: Results =
            self.store.read(Shelf::Results, &self.tree.key()).unwrap_or_default();
        let block = self.session.turn.block.take();
        let warnings = self.warnings();
        let verdict = match block {
            Some(block) if self.is_as_at(&block) => {
                self.give_up(&block.failures, "nothing was changed after the block", &mut results)
            }
            block => {
                let failing = block.map(|block| block.failures).unwrap_or_default();
                let mut checks = self.due(&failing);
                checks.retain(|check| !self.has_passed(check, &results));
                self.run(&checks, &mut results, deadline)?
            }
        };
        self.store.write(Shelf::Results, &self.tree.key(), &results);
        if self.session.turn.block.is_some() {
            return Ok(verdict);
        }
        self.settle();
        Ok(warnings.into_iter().fold(verdict, Verdict::tell_user))
    }

    fn is_as_at(&mut self, block: &Block) -> bool {
        let then = self.view.as_mut().zip(block.snapshot.as_ref());
        then.and_then(|(view, id)| view.since(id)).is_some_and(|files| files.is_empty())
            && block.defined == self.config.keys()
    }

    fn warnings(&mut self) -> Option<String> {
        let keys = self.config.keys();
        let redefined = self.session.defined.iter().any(|key| !keys.contains(key));
        let mut found = Vec::from_iter(redefined.then(weakening::config_changed));
        if let Some(view) = &mut self.view {
            let files = self.changes.clone().unwrap_or_else(|| view.uncommitted());
            let baseline = self.session.baselines.get(&self.tree.key());
            let old = baseline.and_then(|id| view.stored(id)).unwrap_or(view.now.committed());
            let before = |file: &_| view.camera.summary(&old, file);
            found.extend(weakening::find(&files, before, self.config, &self.tree.base));
        }
        message::warning(&found)
    }

    /// The checks that the turn's changes, or the last block, call for.
    fn due(&mut self, failing: &[Failing]) -> Vec<Check> {
        let base = &self.tree.base;
        if !self.config.check.is_empty() {
            let mut checks = check::configured(self.config, base);
            checks.retain(|check| {
                let watched = |file: &PathBuf| check.watches(base, file);
                self.changes.as_ref().is_none_or(|files| files.iter().any(watched))
                    || !self.session.defined.contains(&check.key)
                    || failing.iter().any(|failure| failure.key == check.key)
            });
            return checks;
        }
        let files = self.changes.clone().or_else(|| Some(self.view.as_mut()?.uncommitted()));
        let files = files.iter().flat_map(|files| files.iter());
        let touched = files.filter(|file| !check::is_markdown(file)).cloned();
        let blocked = failing.iter().map(|failure| PathBuf::from(&failure.dir));
        match detect::owning(touched.chain(blocked), self.tree, self.config) {
            none if self.changes.is_none() && (none.is_empty() || self.view.is_none()) => {
                detect::everything(self.tree, self.config)
            }
            checks => checks,
        }
    }

    fn has_passed(&mut self, check: &Check, results: &Results) -> bool {
        let Some((view, record)) = self.view.as_mut().zip(results.get(&check.key)) else {
            return false;
        };
        let unwatched = |file: &PathBuf| !check.watches(&self.tree.base, file);
        let is_same = record.passes.contains(&view.id);
        let since_last = |id: &String| view.since(id).is_some_and(|all| all.iter().all(unwatched));
        is_same || record.passes.last().is_some_and(since_last)
    }

    fn run(
        &mut self,
        checks: &[Check],
        results: &mut Results,
        deadline: Instant,
    ) -> Result<Verdict, Error> {
        if checks.is_empty() {
            return Ok(Verdict::pass());
        }
        let (started, turn) = (Instant::now(), self.turn_name());
        let is_cold = |check: &Check| !results.get(&check.key).is_some_and(|known| known.finished);
        let is_known = |check: &Check, failure: &Failure| {
            let told = results.get(&check.key).and_then(|record| record.told.as_ref());
            told.zip(turn.as_ref()).is_some_and(|(told, turn)| {
                told.turn != *turn && failure.signature.is_within(&told.signature)
            })
        };
        let runner = Runner { deadline, is_cold: &is_cold, is_known: &is_known, watch: &|_, _| {} };
        let mut runs = runner.run_all(checks)?;
        let elapsed = started.elapsed();
        for ran in &mut runs {
            ran.save_log(self.store);
        }
        self.record(&runs, results);
        Ok(self.answer(&runs, elapsed, results))
    }

    /// Blocks if a check fails anew and a block may still help.
    fn answer(&mut self, runs: &[Ran], elapsed: Duration, results: &mut Results) -> Verdict {
        let base = &self.tree.base;
        let failing = |(check, failure): (&Check, &Failure)| Failing {
            key: check.key.clone(),
            dir: check.dir.to_string_lossy().into_owned(),
            line: message::failure_line(check, failure, runs, base),
            signature: failure.signature.clone(),
        };
        let failures: Vec<_> = runs.iter().filter_map(Ran::new_failure).map(failing).collect();
        let verdict = if failures.is_empty() {
            Verdict::pass()
        } else if self.changed_nothing() {
            self.give_up(&failures, "the turn's changes were undone", results)
        } else if self.session.turn.blocks >= self.config.max_blocks {
            let cause = format!("the limit is reached (max_blocks = {})", self.config.max_blocks);
            self.give_up(&failures, &cause, results)
        } else {
            let is_proven =
                |failure: &Failing| results.get(&failure.key).is_some_and(|r| r.has_passed);
            let reason = message::to_agent(runs, base, !failures.iter().all(is_proven));
            let snapshot = self.view.as_ref().map(View::keep);
            self.session.turn.blocks += 1;
            self.session.turn.block =
                Some(Block { snapshot, defined: self.config.keys(), failures });
            self.session.open = true;
            return Verdict::deny("check-failed", reason);
        };
        message::to_user(runs, base, elapsed).into_iter().fold(verdict, Verdict::tell_user)
    }

    fn record(&mut self, runs: &[Ran], results: &mut Results) {
        let mut checked = Vec::new();
        if let Some(view) = &mut self.view {
            checked.push(view.keep());
            if view.retake() {
                checked.push(view.keep());
            }
        }
        for Ran { check, outcome, .. } in runs {
            match outcome {
                Outcome::Passed => results.edit(&check.key).pass(&checked),
                Outcome::Failed(failure) => {
                    let record = results.edit(&check.key);
                    record.finished |= !failure.timed_out;
                    record.passes.retain(|id| !checked.contains(id));
                    // What has been mended since is new if it breaks again.
                    if let Some(told) = record.told.as_mut().filter(|_| failure.is_known) {
                        told.signature = failure.signature.clone();
                    }
                }
                Outcome::Unchecked(_) | Outcome::NotReached => {}
            }
        }
    }

    fn give_up(&self, failures: &[Failing], cause: &str, results: &mut Results) -> Verdict {
        for Failing { key, signature, .. } in failures {
            let told = |turn| Told { signature: signature.clone(), turn };
            results.edit(key).told = self.turn_name().map(told);
        }
        let line = message::given_up(failures, cause);
        // The user is told either way.
        let _ = self.cx.record(hook_core::log::Outcome::Noted, "check-still-fails", &line, None);
        Verdict::pass().tell_user(line)
    }

    fn turn_name(&self) -> Option<(String, u64)> {
        Some((self.cx.session.id.clone()?, self.session.turn.number))
    }

    /// Everything so far has been dealt with.
    fn settle(&mut self) {
        match &self.view {
            Some(view) => self.session.baselines.insert(self.tree.key(), view.keep()),
            None => self.session.baselines.remove(&self.tree.key()),
        };
        (self.session.defined, self.session.open) = (self.config.keys(), false);
    }

    fn finish(&mut self, stop: &Stop, verdict: Verdict) -> Verdict {
        if self.is_idle() {
            self.settle();
        }
        self.session.last_call = self.call();
        Session::update(self.store, self.cx, |stored| {
            // A prompt that came while the checks ran has the last word.
            if stored.turn.number == self.read_at {
                *stored = std::mem::take(&mut self.session);
            }
        });
        let Some(fault) = self.store.fault().filter(|_| verdict != Verdict::pass()) else {
            return verdict;
        };
        match verdict.decision {
            // A block that is not counted could be repeated for ever.
            Decision::Deny(objection) if stop.after_block => {
                Verdict::pass().tell_user(objection.reason.lines().next().unwrap_or_default())
            }
            _ => verdict,
        }
        .tell_user(format!("stop-gate cannot remember its results: {fault}"))
    }
}
