//! Rules that users add in the config. They match resolved invocations, so they see through wrappers.

use hook_core::text;
use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;
use shell_effects::Invocation;

use crate::rules::Level;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CustomRule {
    pub id: String,
    pub program: String,
    /// Searched for in the arguments, joined by single spaces. Without one, any use matches.
    #[serde(default)]
    pub pattern: String,
    #[serde(default = "ask")]
    pub action: Level,
    #[serde(default)]
    pub reason: String,
}

fn ask() -> Level {
    Level::Ask
}

#[derive(Debug, thiserror::Error)]
#[error(
    "`pattern` of the custom rule `{id}` in gatehouse.toml is ignored, because it is not a valid regex: {cause}"
)]
pub(crate) struct BadRegex {
    id: String,
    cause: String,
}

impl CustomRule {
    /// The first invocation that it matches. Compiling a pattern takes longer than all the rest of
    /// a call, so that waits until the program has matched.
    pub(crate) fn first_match<'a>(
        &self,
        invocations: &'a [Invocation],
    ) -> Result<Option<&'a Invocation>, BadRegex> {
        let program = self.program.rsplit('/').next().unwrap_or_default();
        let mut candidates =
            invocations.iter().filter(|invocation| invocation.program == program).peekable();
        if self.action == Level::Off || candidates.peek().is_none() {
            return Ok(None);
        }
        let regex = self.compile()?;
        Ok(candidates.find(|invocation| regex.is_match(invocation.args.join(" ").as_bytes())))
    }

    pub(crate) fn compile(&self) -> Result<Regex, BadRegex> {
        RegexBuilder::new(&self.pattern).unicode(false).build().map_err(|error| BadRegex {
            id: text::line(&self.id, 80),
            cause: error
                .to_string()
                .lines()
                .last()
                .unwrap_or_default()
                .trim_start_matches("error: ")
                .to_owned(),
        })
    }
}
