//! What the agent and the user are told.

use std::path::Path;
use std::time::Duration;

use hook_core::{config, text};

use crate::check::Check;
use crate::run::{Excuse, Failure, Outcome, Ran};
use crate::session::Failing;

/// In bytes, and so in characters too, with room for what a host's adapter adds.
const MAX_REASON: usize = 3800;
/// Failures that are shown with their output. Any more are only named.
const MAX_SHOWN: usize = 3;

const NOT_FOUND: &str = "A command was not found. Checks run under `bash -c`, where aliases and the PATH of an interactive shell are absent.\n";
const FIX: &str = "Fix this before you finish; the checks then run again.";
const MAY_PREDATE: &str = " No earlier pass is on record, so failures may predate your work: report unrelated ones to the user, and do not fix them.";

/// Why the agent may not stop yet.
pub(crate) fn to_agent(runs: &[Ran], base: &Path, may_predate: bool) -> String {
    let failures: Vec<_> = runs.iter().filter_map(Ran::new_failure).collect();
    let (shown, named) = failures.split_at(failures.len().min(MAX_SHOWN));
    let mut ending = String::new();
    if !named.is_empty() {
        let labels = list(named.iter().map(|(check, _)| check.label(base)));
        ending = format!("Also failed: {}\n", text::clip(&labels, 200));
    }
    ending.extend([FIX, if may_predate { MAY_PREDATE } else { "" }]);
    let room = (MAX_REASON - ending.len()) / shown.len().max(1);
    let reports = shown.iter().map(|(check, failure)| report(check, failure, base, room));
    let mut reason = reports.collect::<String>() + &ending;
    reason.truncate(reason.floor_char_boundary(MAX_REASON));
    reason
}

/// One failure with the lines that matter, in about `room` bytes.
pub(crate) fn report(check: &Check, failure: &Failure, base: &Path, room: usize) -> String {
    let head = format!(
        "stop-gate: {} failed ({}): {}\n",
        check.label(base),
        failure.ending,
        check.command()
    );
    let mut foot = String::from(if failure.not_found { NOT_FOUND } else { "" });
    if failure.timed_out {
        foot += "It was killed. Look for a hang; if it is merely slow, tell the user that it needs a longer `timeout`.\n";
    }
    foot.extend(failure.log.iter().map(|log| format!("Full log: {}\n", log.display())));
    let excerpt = failure.output.excerpt(room.saturating_sub(head.len() + foot.len()));
    head + if excerpt.is_empty() { "It printed nothing.\n" } else { &excerpt } + &foot
}

/// One failure in one line, with the checks that it kept from running.
pub(crate) fn failure_line(check: &Check, failure: &Failure, runs: &[Ran], base: &Path) -> String {
    let mut line =
        format!("{} still fails (`{}`: {})", check.label(base), check.command(), failure.ending);
    let held =
        |ran: &&Ran| matches!(ran.outcome, Outcome::NotReached) && ran.check.dir == check.dir;
    let unrun = list(runs.iter().filter(held).map(|ran| text::line(&ran.check.name, 60)));
    if !unrun.is_empty() && !failure.is_known {
        line += &format!(", so {unrun} did not run");
    }
    line.extend(failure.log.iter().map(|log| format!("; log: {}", log.display())));
    line
}

pub(crate) fn given_up(failures: &[Failing], cause: &str) -> String {
    let lines: String = failures.iter().map(|line| format!("stop-gate: {}\n", line.line)).collect();
    format!("{lines}The agent was allowed to stop, because {cause}.")
}

/// What passed, what fails as it did before, and what went unchecked.
pub(crate) fn to_user(runs: &[Ran], base: &Path, elapsed: Duration) -> Vec<String> {
    let mut lines = Vec::new();
    let passed = runs.iter().filter(|ran| matches!(ran.outcome, Outcome::Passed));
    let passed = list(passed.map(|ran| ran.check.label(base)));
    if !passed.is_empty() {
        lines.push(format!("stop-gate: {passed} passed in {}", seconds(elapsed)));
    }
    for Ran { check, outcome, .. } in runs {
        match outcome {
            Outcome::Failed(failure) if failure.is_known => lines.push(format!(
                "stop-gate: as before, {}",
                failure_line(check, failure, runs, base)
            )),
            Outcome::Unchecked(excuse) => lines.push(unchecked(check, excuse, base)),
            _ => {}
        }
    }
    lines
}

pub(crate) fn unchecked(check: &Check, excuse: &Excuse, base: &Path) -> String {
    let cause = match excuse {
        Excuse::Obstacle(obstacle) => obstacle.clone(),
        Excuse::ToolMissing(line) => format!("its tool is not installed ({line})"),
        Excuse::DependenciesMissing(line) => format!("its dependencies are not installed ({line})"),
        Excuse::NoTests => "it found no tests".to_owned(),
        Excuse::Cold => {
            format!("it timed out after {} s, and has never yet finished", check.timeout.as_secs())
        }
        Excuse::OutOfTime => "the time for all checks together ran out".to_owned(),
    };
    let file = config::PROJECT_FILE;
    let cure = match excuse {
        Excuse::Cold => {
            let longer = check.timeout.as_secs() * 5;
            format!("To allow longer, put `timeout = {longer}` under [stop-gate] in {file}")
        }
        Excuse::OutOfTime => format!("Narrow the checks with `paths = [\"…\"]` in {file}"),
        _ => format!(
            "To use another command: `stop-gate set {} 'COMMAND'`, which adds a [[stop-gate.check]] to {file} in place of all detected checks",
            check.name
        ),
    };
    format!(
        "stop-gate: {} (`{}`) went unchecked: {cause}. {cure}.",
        check.label(base),
        check.command()
    )
}

pub(crate) fn warning(found: &[String]) -> Option<String> {
    (!found.is_empty()).then(|| format!("stop-gate: warning: this turn {}.", found.join("; ")))
}

pub(crate) fn seconds(elapsed: Duration) -> String {
    format!("{:.1} s", elapsed.as_secs_f32())
}

/// `a, b, c and 4 more`.
pub(crate) fn list(items: impl Iterator<Item = String>) -> String {
    let mut items: Vec<_> = items.collect();
    let more = items.drain(items.len().min(8)..).count();
    items.join(", ") + &if more == 0 { String::new() } else { format!(" and {more} more") }
}
