//! Makes the copies that a judgement calls for, and turns its findings into one verdict.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hook_core::Verdict;
use hook_core::log::Outcome;

use crate::judge::Judge;
use crate::rules::{self, Level};
use crate::saved::{self, Store, StoreError};

/// Up to this size, copying a file is quicker than asking git whether it needs copying.
const QUICK_COPY: u64 = 1 << 20;
/// A yes covers every part of a command, so a question names several.
const MAX_SHOWN: usize = 3;

pub(crate) fn settle(mut judge: Judge, command: &str) -> Verdict {
    let note = if judge.level() == Level::Deny { None } else { keep_copies(&mut judge, command) };
    let level = judge.level();
    let mut strictest = judge.findings.into_iter().filter(|finding| finding.level == level);
    let verdict = match strictest.next() {
        None => Verdict::pass(),
        Some(first) if level == Level::Deny => Verdict::deny(first.rule, first.message),
        Some(first) => {
            let mut lines = vec![first.message];
            lines.extend(strictest.by_ref().take(MAX_SHOWN - 1).map(|finding| finding.message));
            lines.extend(
                Some(strictest.count())
                    .filter(|more| *more > 0)
                    .map(|more| format!("And {more} more.")),
            );
            lines.extend(note);
            Verdict::ask(first.rule, lines.join("\n"))
        }
    };
    judge
        .notices
        .iter()
        .fold(verdict, |verdict, notice| verdict.tell_user(format!("bash-guard: {notice}")))
}

/// Adds the finding that [`settle`] would for a copy that is too large, and copies nothing.
pub(crate) fn rehearse(judge: &mut Judge, command: &str) {
    let fits =
        |judge: &Judge| saved::fits(&judge.keep.iter().map(PathBuf::as_path).collect::<Vec<_>>());
    if !fits(judge) {
        keep_only_unsaved(judge);
    }
    if !fits(judge) {
        not_saved(judge, command, &StoreError::TooLarge);
    }
}

/// Returns what to tell a user who is asked about the command.
fn keep_copies(judge: &mut Judge, command: &str) -> Option<String> {
    let size: u64 = judge
        .keep
        .iter()
        .filter_map(|path| path.symlink_metadata().ok())
        .map(|file| file.len())
        .sum();
    if size > QUICK_COPY {
        keep_only_unsaved(judge);
    }
    let all: BTreeSet<_> = judge.keep.union(&judge.at_risk).cloned().collect();
    let error = match save(judge, &all, command) {
        Ok(id) => {
            return id
                .map(|id| format!("A copy is kept: `bash-guard restore {id}` brings it back."));
        }
        Err(error) => error,
    };
    keep_only_unsaved(judge);
    if let Err(error) = save(judge, &judge.keep, command) {
        not_saved(judge, command, &error);
    }
    (!judge.at_risk.is_empty()).then(|| format!("No copy is kept, because {error}."))
}

fn not_saved(judge: &mut Judge, command: &str, error: &StoreError) {
    let first = judge.keep.first().map(|path| judge.cx.project.show(path)).unwrap_or_default();
    judge.object(rules::NOT_SAVED, command, &format!("{first} ({error})"));
}

/// If git cannot say which files are unsaved, they all count as such.
fn keep_only_unsaved(judge: &mut Judge) {
    if let Ok(unsaved) = judge.survey().of(judge.keep.iter().map(PathBuf::as_path)) {
        judge.keep = unsaved.into_keys().collect();
    }
}

fn save(
    judge: &Judge,
    files: &BTreeSet<PathBuf>,
    command: &str,
) -> Result<Option<String>, StoreError> {
    if files.is_empty() {
        return Ok(None);
    }
    let paths: Vec<&Path> = files.iter().map(PathBuf::as_path).collect();
    let id = Store::of(&judge.cx.project)?.save(&paths, command)?;
    if judge.findings.is_empty() {
        // The copy is made, so a log that cannot be written is no reason to ask.
        let _ =
            judge.cx.record(Outcome::Noted, "saved-copy", &format!("kept as {id}"), Some(command));
    }
    Ok(Some(id))
}
