//! Formats one file, or the edited part of it.

mod align;
mod brackets;
mod earlier;
mod output;
mod runner;
mod source;
mod write;

use std::borrow::Cow;
use std::ops::Range;
use std::time::{Duration, Instant};

use align::{Change, Lines};
pub(crate) use brackets::Syntax;
use hook_core::event::{Edit, Extent};
use runner::Runner;
pub(crate) use source::{MAX_SIZE, Source};

use crate::choose::Choice;
use crate::left::Left;

/// Up to this size, an edit of unknown extent counts as an edit of the whole file.
const SMALL_FILE: usize = 64 << 10;
const MAX_RANGES_SHOWN: usize = 8;

/// A file that was rewritten.
pub(crate) struct Formatted {
    formatter: String,
    /// Lines of the new text, counted from 0. None if only line endings changed.
    lines: Vec<Range<usize>>,
}

/// With no edit, formats the whole file. `None` means that there was nothing to change.
pub(crate) fn format(
    choice: &Choice,
    edit: Option<&Edit>,
    timeout: Duration,
    deadline: Instant,
) -> Result<Option<Formatted>, Left> {
    let source = Source::read(&choice.file)?;
    if source.text.trim().is_empty() {
        return Ok(None);
    }
    let runner = Runner { choice, timeout, deadline };
    let (whole, wants_crlf) = runner.format_checked(&source.text)?;
    let lines = Lines::new(&source.text, &whole);
    let (mut changes, is_exact) = lines.changes();

    let edit = edit.filter(|edit| !covers_all(edit, &source.text));
    let mut is_whole = true;
    if let Some(edit) = edit.filter(|_| !changes.is_empty()) {
        let before = earlier::text(edit, &source.text);
        let edited = earlier::edited_lines(edit, before.as_deref(), &source.text);
        let edited = edited.filter(|_| is_exact).unwrap_or_default();
        let near = Vec::from_iter(changes.iter().filter(|c| lines.touches(c, &edited)).cloned());
        // Usually every change is at the edit, and that one run of the formatter is all it takes.
        if near.len() < changes.len() && !was_formatted(before, &runner)? {
            (changes, is_whole) = (proven_part(near, &lines, &whole, &runner)?, false);
        }
    }

    let ending = || if wants_crlf { Some("\r\n") } else { choice.configured_ending() };
    // Agents write LF, so a CRLF in an edited file was there before, and is not the edit's to change.
    let may_convert = is_whole && (edit.is_none() || !source.raw.contains("\r\n"));
    let bytes = source.rebuild(&lines, &changes, may_convert.then(ending).flatten());
    if bytes == source.raw {
        return Ok(None);
    }
    write::replace(&choice.file, source.raw.as_bytes(), bytes.as_bytes())?;
    Ok(Some(Formatted { formatter: choice.name.clone(), lines: align::placed(&changes) }))
}

fn covers_all(edit: &Edit, text: &str) -> bool {
    match edit.extent {
        Extent::NewFile => true,
        Extent::Unknown => text.len() <= SMALL_FILE,
        Extent::Lines(_) | Extent::Hunks(_) => false,
    }
}

/// If the earlier text is unknown, or was itself in the middle of a refactor, git's copy tells.
fn was_formatted(before: Option<Cow<str>>, runner: &Runner) -> Result<bool, Left> {
    let is_formatted = |text: &str| Ok::<_, Left>(runner.try_format(text)?.map(|out| out == text));
    if let Some(answer) = before.map(|text| is_formatted(&text)).transpose()?.flatten() {
        return Ok(answer);
    }
    let Some(committed) = earlier::in_git(&runner.choice.file) else { return Ok(false) };
    Ok(is_formatted(&committed)? == Some(true))
}

/// Some of the changes are safe on their own if the result still formats to the same text.
fn proven_part(
    near: Vec<Change>,
    lines: &Lines,
    whole: &str,
    runner: &Runner,
) -> Result<Vec<Change>, Left> {
    let holds = |changes: &[Change]| {
        Ok::<_, Left>(
            changes.is_empty()
                || runner.try_format(&lines.apply(changes))?.is_some_and(|again| again == whole),
        )
    };
    if holds(&near)? {
        return Ok(near);
    }
    // Half of a move, such as an import that sorts elsewhere, spoils the rest.
    let in_place = Vec::from_iter(near.iter().filter(|change| lines.keeps_words(change)).cloned());
    if (1..near.len()).contains(&in_place.len()) && holds(&in_place)? {
        Ok(in_place)
    } else {
        Err(Left::Unproven)
    }
}

impl Formatted {
    pub(crate) fn describe(&self, file: &str) -> String {
        let range = |lines: &Range<usize>| match lines.len() {
            1 => lines.end.to_string(),
            _ => format!("{}-{}", lines.start + 1, lines.end),
        };
        let mut ranges = Vec::from_iter(self.lines.iter().take(MAX_RANGES_SHOWN).map(range));
        if let Some(last) = self.lines.last().filter(|_| self.lines.len() > MAX_RANGES_SHOWN) {
            ranges.push(format!("and more up to {}", last.end));
        }
        let place = match self.lines.as_slice() {
            [] => "its line endings".to_owned(),
            [only] if only.len() == 1 => format!("now line {}", only.end),
            _ => format!("now lines {}", ranges.join(", ")),
        };
        format!("{} reformatted {file} ({place})", self.formatter)
    }
}
