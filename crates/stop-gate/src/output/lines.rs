//! What a line of a check's output is about, whichever tool wrote it.

const PASS_STARTS: [&str; 9] = ["ok ", "ok\t", "PASS", "✓", "✔", "√", "--- PASS", "=== ", "(pass)"];
const PASS_ENDS: [&str; 3] = [" ok", "... ignored", " PASSED"];
/// A task runner's remark that its task failed, which it makes whatever the cause.
const RUNNER_STARTS: [&str; 8] = [
    "make: ",
    "make[",
    "npm error",
    "npm ERR!",
    "ELIFECYCLE",
    "error Command failed",
    "error: Recipe ",
    "error: script ",
];
const PROGRESS_STARTS: [&str; 12] = [
    "Compiling ",
    "Checking ",
    "Finished ",
    "Running ",
    "running ",
    "Downloading ",
    "Blocking ",
    "Doc-tests ",
    "collected ",
    "Start at ",
    "Duration ",
    "Time: ",
];
const FAILURE_STARTS: [&str; 8] = ["E  ", "not ok", "✗", "×", "✖", "✕", "●", "(fail)"];
const FAILURE_WORDS: [&str; 7] =
    ["FAIL", "FAILED", "FAILURE", "ERROR", "FATAL", "panicked", "Traceback"];
const FAILURE_PHRASES: [&str; 8] =
    ["error:", "error[", "Error:", "Exception:", "error TS", "error CS", "  error  ", "fatal:"];
const BAD_COUNTS: [&str; 9] =
    ["failed", "failing", "fail", "failure", "failures", "error", "errors", "problem", "problems"];
/// With those, all the words of a line that only counts.
const TALLY_WORDS: [&str; 31] = [
    "passed",
    "passing",
    "pass",
    "ignored",
    "measured",
    "filtered",
    "out",
    "finished",
    "skipped",
    "deselected",
    "xfailed",
    "warning",
    "warnings",
    "total",
    "test",
    "tests",
    "suites",
    "files",
    "file",
    "result",
    "found",
    "checked",
    "source",
    "ran",
    "run",
    "in",
    "of",
    "ok",
    "s",
    "ms",
    "seconds",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Progress, a test that passed, or nothing at all.
    Noise,
    /// A summary: `2 failed, 10 passed in 1.2s`.
    Tally {
        failed: u32,
    },
    /// An error or a failing test.
    Failure,
    /// Points into a file, as a linter's finding does.
    Located,
    /// Mentions a failure, but does not tell one from another.
    Vague,
    Plain,
}

impl Kind {
    pub(super) fn of(line: &str) -> Self {
        let line = line.trim();
        let starts = |any: &[&str]| any.iter().any(|start| line.starts_with(start));
        let words =
            || line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|w| !w.is_empty());
        let says_failed = words().any(|word| FAILURE_WORDS.contains(&word));
        if let Some(failed) = tally(line) {
            Self::Tally { failed }
        } else if words().next().is_none() || starts(&RUNNER_STARTS) {
            Self::Noise
        } else if says_failed && !starts(&PASS_STARTS) && !line.ends_with("... ok") {
            if words().nth(1).is_some() { Self::Failure } else { Self::Vague }
        } else if starts(&PASS_STARTS) || line.ends_with("%]") || line.ends_with("... ok") {
            Self::Noise
        } else if starts(&FAILURE_STARTS) || FAILURE_PHRASES.iter().any(|it| line.contains(it)) {
            Self::Failure
        } else if is_located(line) {
            Self::Located
        } else if words().any(|word| BAD_COUNTS.iter().any(|bad| word.eq_ignore_ascii_case(bad))) {
            Self::Vague
        } else if starts(&PROGRESS_STARTS) || PASS_ENDS.iter().any(|end| line.ends_with(end)) {
            Self::Noise
        } else {
            Self::Plain
        }
    }
}

/// How many failures a line counts, if counting is all that it does.
fn tally(line: &str) -> Option<u32> {
    let is = |any: &[&str], word: &str| any.iter().any(|known| word.eq_ignore_ascii_case(known));
    let (mut failed, mut counts, mut number) = (0_u32, false, None::<u32>);
    for word in line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            number = word.parse().ok();
            continue;
        }
        let is_bad = is(&BAD_COUNTS, word);
        if !is_bad && !is(&TALLY_WORDS, word) {
            return None;
        }
        // In `test 3 failed` the number is a name.
        let is_name = line.starts_with("test ") && !line.starts_with("test result");
        if let Some(number) = number.take().filter(|_| !is_name) {
            counts |= is_bad || word.starts_with("pass");
            failed = failed.saturating_add(if is_bad { number } else { 0 });
        }
    }
    counts.then_some(failed)
}

/// `src/a.py:12` or `a.ts(3,4)`.
fn is_located(line: &str) -> bool {
    line.match_indices([':', '(']).any(|(at, _)| {
        let name = line[..at].rsplit([' ', '/']).next().unwrap_or_default();
        let extension = name.rsplit_once('.').map(|(_, extension)| extension);
        extension.is_some_and(|extension| extension.starts_with(|c: char| c.is_ascii_alphabetic()))
            && line[at + 1..].starts_with(|c: char| c.is_ascii_digit())
    })
}
