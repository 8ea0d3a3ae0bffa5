//! Runs a formatter on a text. It never sees the file itself, so it cannot damage it.

use std::process::{Command, Output};
use std::time::{Duration, Instant};

use hook_core::process::{self, ProcessError};
use hook_core::text;

use super::output::{Likeness, likeness};
use super::source::plain;
use crate::choose::Choice;
use crate::left::Left;

/// Nothing can listen on port 0. dprint has no switch against fetching plugins, but obeys a proxy.
const NO_WAY_OUT: &str = "http://127.0.0.1:0";
const OFFLINE: [(&str, &str); 12] = [
    ("HTTPS_PROXY", NO_WAY_OUT),
    ("https_proxy", NO_WAY_OUT),
    ("HTTP_PROXY", NO_WAY_OUT),
    ("http_proxy", NO_WAY_OUT),
    ("NO_PROXY", ""),
    ("no_proxy", ""),
    ("RUSTUP_AUTO_INSTALL", "0"),
    ("GOTOOLCHAIN", "local"),
    ("DENO_NO_UPDATE_CHECK", "1"),
    ("HEX_OFFLINE", "1"),
    ("CHECKPOINT_DISABLE", "1"),
    ("TFENV_AUTO_INSTALL", "false"),
];
/// Words in an error that suggest a fault of the set-up, and not of the file.
#[rustfmt::skip]
const SETUP_WORDS: &[&str] = &[
    "config", "plugin", "install", "download", "cannot find", "toolchain", ".toml", "dependency",
    "usage", "option", "argument", "flag", "no such file",
];

pub(super) struct Runner<'a> {
    pub(super) choice: &'a Choice<'a>,
    pub(super) timeout: Duration,
    pub(super) deadline: Instant,
}

impl Runner<'_> {
    /// The formatted text, made sure to be the file, and whether the formatter asked for CRLF.
    pub(super) fn format_checked(&self, input: &str) -> Result<(String, bool), Left> {
        let name = || self.choice.name.clone();
        if !self.is_finished(input) {
            return Err(Left::Rejected {
                name: name(),
                message: "its brackets do not match".into(),
            });
        }
        let output = self.run(input)?;
        if !output.status.success() {
            return Err(self.explain(&output));
        }
        let printed = str::from_utf8(&output.stdout).map_err(|_| Left::NotTheFile(name()))?;
        let formatted = plain(printed).into_owned();
        if formatted.trim().is_empty() {
            // That is how some of ours skip a file. One that the config names may work in place.
            let left = if self.choice.is_custom { Left::NotTheFile } else { Left::NoOutput };
            return Err(left(name()));
        }
        let is_the_file = formatted == input
            || match likeness(input, &formatted, self.choice.is_custom) {
                Likeness::Same => true,
                Likeness::Grown => self.is_stable(&formatted)?,
                Likeness::Other => false,
            };
        let wants_crlf = printed.contains("\r\n") && !input.contains('\r');
        if is_the_file { Ok((formatted, wants_crlf)) } else { Err(Left::NotTheFile(name())) }
    }

    /// The formatted text for a comparison, or `None` if the formatter rejects the input.
    pub(super) fn try_format(&self, input: &str) -> Result<Option<String>, Left> {
        if !self.is_finished(input) {
            return Ok(None);
        }
        let output = self.run(input)?;
        let printed = str::from_utf8(&output.stdout).ok().filter(|_| output.status.success());
        Ok(printed.map(|text| plain(text).into_owned()))
    }

    /// A banner would be added a second time, and a fixed message printed for any input.
    fn is_stable(&self, formatted: &str) -> Result<bool, Left> {
        Ok(self.try_format(formatted)?.as_deref() == Some(formatted)
            && self.try_format("\n")?.as_deref() != Some(formatted))
    }

    fn is_finished(&self, input: &str) -> bool {
        self.choice.lenient.is_none_or(|syntax| syntax.is_balanced(input))
    }

    fn run(&self, input: &str) -> Result<Output, Left> {
        let Choice { name, program, args, dir, is_custom, .. } = self.choice;
        let mut command = Command::new(program);
        command.args(args).current_dir(dir).env("NO_COLOR", "1").env("PYTHONIOENCODING", "utf-8");
        command.env_remove("FORCE_COLOR").env_remove("CLICOLOR_FORCE");
        if !is_custom {
            command.envs(OFFLINE);
        }
        let timeout = self.timeout.min(self.deadline.saturating_duration_since(Instant::now()));
        process::capture(command, input.as_bytes(), timeout).map_err(|error| match error {
            ProcessError::TimedOut { after, .. } => {
                Left::Hung { name: name.clone(), seconds: after.as_secs_f32() }
            }
            ProcessError::Start { source, .. } => {
                Left::Broken { name: name.clone(), message: format!("it does not start: {source}") }
            }
            other => other.into(),
        })
    }

    /// A syntax error is the agent's passing business. A formatter that fails on anything is the user's.
    fn explain(&self, output: &Output) -> Left {
        let said =
            text::decode(if output.stderr.is_empty() { &output.stdout } else { &output.stderr });
        // What a formatter printed before it was killed is no explanation.
        let message = output.status.code().and_then(|_| gist(&said));
        let message = message.unwrap_or_else(|| format!("it ended with {}", output.status));
        let about = said.replace(&*self.choice.file.to_string_lossy(), "").to_lowercase();
        let is_broken = matches!(output.status.code(), None | Some(126 | 127))
            || (SETUP_WORDS.iter().any(|word| about.contains(word))
                && self.run("\n").is_ok_and(|blank| blank == *output));
        let name = self.choice.name.clone();
        if is_broken { Left::Broken { name, message } } else { Left::Rejected { name, message } }
    }
}

/// The start of an error in one line, without warnings or the source lines that it quotes.
fn gist(said: &str) -> Option<String> {
    let is_aside = |line: &str| {
        line.to_lowercase().starts_with("warning")
            || line.split_whitespace().take(4).any(|word| word == "|")
    };
    let words = said.lines().filter(|line| !is_aside(line)).flat_map(str::split_whitespace);
    let start = Vec::from_iter(words.take(40)).join(" ");
    (!start.is_empty()).then(|| text::line(&start, 240))
}
