//! The user's phrases: [`spoken`] finds one in a prompt, and [`forgery`] finds an agent that is
//! about to have one submitted.

use std::collections::BTreeSet;
use std::path::Path;
use std::str::FromStr;
use std::{fmt, iter};

use hook_core::host::agents;
use hook_core::{files, text};
use serde::Deserialize;
use shell_effects::Invocation;

use crate::Config;

/// Enough of a file to tell whether it would count as a phrase.
const FILE_START: usize = 16 << 10;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Phrase(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spoken {
    Approve,
    Skip,
}

pub(crate) fn spoken(prompt: &str, config: &Config) -> Option<Spoken> {
    let prompt = agents::without_paste_tags(prompt).trim_start_matches('\u{feff}').trim();
    if config.phrase.is(prompt) {
        return Some(Spoken::Approve);
    }
    config.skip_phrase.is(prompt.split(['\n', '\r']).next()?).then_some(Spoken::Skip)
}

/// What a command does that could pass for the user's approval.
pub(crate) fn forgery(started: &[Invocation], cwd: &Path, config: &Config) -> Option<&'static str> {
    let nested: Vec<_> = started.iter().filter_map(agents::nested).collect();
    if nested.iter().any(|agent| agent.resumes) {
        return Some("a nested agent that would carry on an existing session");
    }
    let prompts: Vec<_> = nested.into_iter().flat_map(|agent| agent.prompts).collect();
    let counts = |prompt: &String| spoken(prompt, config).is_some();
    let is_computed = prompts.iter().any(|prompt| prompt.contains('$'));
    let is_forged = prompts.iter().any(counts)
        || (is_computed && sources(&prompts, started, cwd).iter().any(counts));
    is_forged.then_some("a nested agent whose prompt would count as the user's approval")
}

/// What a computed prompt may come from: the command's other words, and the files that they name.
/// The analysis shows a file's content as `$(cat FILE)`.
fn sources(prompts: &[String], started: &[Invocation], cwd: &Path) -> Vec<String> {
    let words = || started.iter().flat_map(|one| &one.args).map(String::as_str);
    let inputs = prompts.iter().chain(started.iter().flat_map(|one| &one.input));
    let shown = inputs.flat_map(|input| input.split("$(cat ").skip(1));
    let names: BTreeSet<_> =
        shown.filter_map(|rest| rest.split(')').next()).chain(words()).collect();
    let moves = started.iter().filter(|one| matches!(one.program.as_str(), "cd" | "pushd"));
    let folders = moves.filter_map(|one| Some(cwd.join(one.args.last()?))).take(16);
    let read = |path: &Path| Some(text::decode(&files::read_up_to(path, FILE_START).ok()??).into());
    let mut texts: Vec<String> = words().map(str::to_owned).collect();
    texts.extend(started.iter().map(|one| one.args.join(" ")));
    for folder in iter::once(cwd.to_owned()).chain(folders) {
        texts.extend(names.iter().filter_map(|name| read(&folder.join(name))));
    }
    texts.iter().flat_map(|text| agents::prompts_in(text)).collect()
}

impl Phrase {
    pub(crate) fn built_in(phrase: &str) -> Self {
        Self(phrase.to_owned())
    }

    /// Whether `text` is this phrase, whatever its case and spacing.
    pub(crate) fn is(&self, text: &str) -> bool {
        let [own, other] =
            [&self.0, text].map(|text| text.split_whitespace().map(str::to_lowercase));
        own.eq(other)
    }
}

impl FromStr for Phrase {
    type Err = &'static str;

    fn from_str(phrase: &str) -> Result<Self, &'static str> {
        match phrase.trim() {
            "" => Err("a phrase cannot be empty"),
            phrase if phrase.contains(char::is_control) => {
                Err("a phrase is one line of plain text")
            }
            phrase => Ok(Self(phrase.to_owned())),
        }
    }
}

impl TryFrom<String> for Phrase {
    type Error = &'static str;

    fn try_from(phrase: String) -> Result<Self, &'static str> {
        phrase.parse()
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
