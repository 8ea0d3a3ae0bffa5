//! The decision log: one JSON line for each thing that was stopped or approved.

mod redact;

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;

use jiff::{SignedDuration, Timestamp};
pub use redact::redact;
use serde::{Deserialize, Serialize};

use crate::files::{self, At};
use crate::state::{State, StateError};
use crate::{HookName, text};

const CURRENT: &str = "log.jsonl";
const PREVIOUS: &str = "log.1.jsonl";
/// At this size the current file becomes the previous one, so the log stays under twice this.
pub const MAX_FILE: u64 = 512 << 10;
const MAX_FIELD: usize = 1000;
/// How far back, in bytes and in time, a second copy of a hook looks for the first one's line.
const TWIN_BYTES: u64 = 8 << 10;
const TWIN_TIME: SignedDuration = SignedDuration::from_secs(10);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub version: u32,
    pub time: Timestamp,
    pub hook: HookName,
    pub outcome: Outcome,
    pub rule: String,
    pub reason: String,
    /// The command or the files that it was about.
    pub subject: Option<String>,
    pub session: Option<String>,
    /// See [`crate::Context::call_digest`].
    pub call: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Denied,
    Asked,
    Approved,
    /// Anything else worth a record: a review, a rollback, a saved copy.
    Noted,
}

impl Entry {
    pub(crate) fn new(
        hook: HookName,
        outcome: Outcome,
        rule: &str,
        reason: &str,
        subject: Option<&str>,
    ) -> Self {
        let clean = |field| redact(&text::clip(field, MAX_FIELD));
        Self {
            version: 1,
            time: Timestamp::now(),
            hook,
            outcome,
            rule: rule.to_owned(),
            reason: clean(reason),
            subject: subject.map(clean),
            session: None,
            call: None,
        }
    }

    fn repeats(&self, earlier: &Self) -> bool {
        (self.hook, self.outcome, &self.rule, &self.call)
            == (earlier.hook, earlier.outcome, &earlier.rule, &earlier.call)
            && self.time.duration_since(earlier.time) < TWIN_TIME
    }
}

/// Every entry that is kept, oldest first. A line that a killed hook left unfinished is skipped.
pub fn read(state: &State) -> Result<Vec<Entry>, StateError> {
    let mut entries = Vec::new();
    for name in [PREVIOUS, CURRENT] {
        let text = files::read_text(&state.path(name))?.unwrap_or_default();
        entries.extend(text.lines().filter_map(|line| serde_json::from_str::<Entry>(line).ok()));
    }
    Ok(entries)
}

pub(crate) fn append(state: &State, entry: &Entry) -> Result<(), StateError> {
    let _lock = state.lock(CURRENT)?;
    let path = state.path(CURRENT);
    let file = state.open(CURRENT, OpenOptions::new().read(true).append(true))?;
    if append_once(&file, entry).at(&path)? > MAX_FILE {
        fs::rename(&path, state.path(PREVIOUS)).at(&path)?;
    }
    Ok(())
}

/// Returns the size of the file, or 0 if the entry was there already.
fn append_once(mut file: &File, entry: &Entry) -> io::Result<u64> {
    let size = file.metadata()?.len();
    let mut tail = vec![0; size.min(TWIN_BYTES) as usize];
    file.read_exact_at(&mut tail, size.saturating_sub(TWIN_BYTES))?;
    let tail = text::decode(&tail);
    if let Some(call) = &entry.call
        && let Some(line) =
            tail.lines().rfind(|line| line.contains(call) && line.contains(entry.hook.as_str()))
        && serde_json::from_str(line).is_ok_and(|earlier| entry.repeats(&earlier))
    {
        return Ok(0);
    }
    let unfinished = !tail.is_empty() && !tail.ends_with('\n');
    let line = format!("{}{}\n", if unfinished { "\n" } else { "" }, serde_json::to_string(entry)?);
    file.write_all(line.as_bytes())?;
    Ok(size + line.len() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(call: Option<&str>) -> Entry {
        let entry =
            Entry::new(HookName::BashGuard, Outcome::Denied, "rule", &"why ".repeat(500), None);
        Entry { call: call.map(str::to_owned), ..entry }
    }

    #[test]
    fn one_call_is_recorded_once() {
        let dir = tempfile::tempdir().unwrap();
        let state = State::in_folder(dir.path());
        for call in [Some("call-a"), Some("call-a"), Some("call-b"), None, None] {
            append(&state, &entry(call)).unwrap();
        }
        assert_eq!(read(&state).unwrap().len(), 4);
    }

    #[test]
    fn the_log_is_bounded_and_survives_half_a_line() {
        let dir = tempfile::tempdir().unwrap();
        let state = State::in_folder(dir.path());
        fs::write(state.folder("").unwrap().join(CURRENT), "{\"version\":1,\"ti").unwrap();
        append(&state, &entry(None)).unwrap();
        assert_eq!(read(&state).unwrap().len(), 1);

        for _ in 0..1500 {
            append(&state, &entry(None)).unwrap();
        }
        assert!((400..1000).contains(&read(&state).unwrap().len()));
    }
}
