//! One objection to one part of a command.

use std::borrow::Cow;

use serde::Serialize;

use crate::rules::Level;

#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Finding {
    pub rule: Cow<'static, str>,
    pub level: Level,
    /// The whole message: what was stopped, why, and what to do next.
    pub message: String,
}

impl Finding {
    /// `part` is the offending text; `why` is a sentence without its full stop, as is `advice`.
    pub(crate) fn new(
        rule: Cow<'static, str>,
        level: Level,
        part: &str,
        why: &str,
        advice: &str,
    ) -> Self {
        let part = hook_core::text::line(part.trim(), 160);
        let mut message = match level {
            Level::Deny => format!("bash-guard stopped `{part}` ({rule}): {why}."),
            Level::Ask | Level::Off => format!("bash-guard asks before `{part}` ({rule}): {why}."),
        };
        let last_resort = if level == Level::Deny {
            "If it really is needed, ask the user to run it."
        } else {
            ""
        };
        let advice = if advice.is_empty() { String::new() } else { format!("{advice}. ") };
        if !(advice.is_empty() && last_resort.is_empty()) {
            message = format!("{message}\n{advice}{last_resort}").trim_end().to_owned();
        }
        Self { rule, level, message }
    }
}
