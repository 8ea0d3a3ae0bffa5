//! `test`, `[` and `[[`: decided where the values are known, and learnt from where they are not.

use super::marks::{self, STAR, has_holes, is_known};
use super::state::{Fact, Flow};
use super::{Origin, Shell};

impl Shell<'_> {
    pub(super) fn test(&mut self, words: &[String]) -> Flow {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        if words.iter().any(|word| matches!(*word, "||" | "-o")) {
            // `[[ -z $a || -z $b ]]` fails only if each part does.
            return self.chain(words.split(|word| matches!(*word, "||" | "-o")), false, &words);
        }
        self.chain(words.split(|word| matches!(*word, "&&" | "-a")), true, &words)
    }

    /// Tests each part for as long as the status is `going_on`.
    fn chain<'w>(
        &mut self,
        parts: impl Iterator<Item = &'w [&'w str]>,
        going_on: bool,
        all: &[&str],
    ) -> Flow {
        if all.contains(&"(") {
            return self.either();
        }
        let (mut rest, mut stopped) = (Some(self.state.clone()), None);
        for part in parts {
            let Some(state) = rest else { break };
            self.state = state;
            let Flow { ok, failed } = self.primary(part);
            let (on, off) = if going_on { (ok, failed) } else { (failed, ok) };
            (rest, stopped) = (on, self.join(stopped, off));
        }
        if going_on {
            Flow { ok: rest, failed: stopped }
        } else {
            Flow { ok: stopped, failed: rest }
        }
    }

    fn primary(&mut self, words: &[&str]) -> Flow {
        let not = |Flow { ok, failed }| Flow { ok: failed, failed: ok };
        match *words {
            ["!", ref rest @ ..] if (1..4).contains(&rest.len()) => not(self.primary(rest)),
            ["-n", value] | [value, "!=", ""] => self.filled_in(value),
            [value] if !value.starts_with('-') && !is_known(value) => self.filled_in(value),
            ["-z", value] | [value, "=" | "==", ""] => not(self.filled_in(value)),
            [value, "=" | "==", pattern] => self.decided(equal(value, pattern)),
            [value, "!=", pattern] => not(self.decided(equal(value, pattern))),
            ["-d" | "-e" | "-f", ""] => self.decided(Some(false)),
            ["-d", path] if self.is_folder(path) => self.decided(Some(true)),
            [kind @ ("-d" | "-e" | "-f"), path] => {
                let failed = Some(self.state.clone());
                self.rule_out_unset(path);
                if kind == "-d" {
                    self.learn_now(Fact::Folder(self.absolute(path)));
                }
                Flow { ok: Some(self.state.clone()), failed }
            }
            _ => self.either(),
        }
    }

    pub(super) fn decided(&self, answer: Option<bool>) -> Flow {
        let state = |status: bool| (answer != Some(!status)).then(|| self.state.clone());
        Flow { ok: state(true), failed: state(false) }
    }

    fn filled_in(&mut self, value: &str) -> Flow {
        if is_known(value) {
            return self.decided(Some(!value.is_empty()));
        }
        let failed = Some(self.state.clone());
        self.rule_out_unset(value);
        Flow { ok: Some(self.state.clone()), failed }
    }

    /// Past a test that it has a value, a variable that we saw no value for has an unknown one.
    fn rule_out_unset(&mut self, value: &str) {
        if self.sole_origin(value) == Some(&Origin::Unset) {
            let written = self.show(value);
            let set = self.hole(&written, Origin::Computed);
            self.spend(self.state.size());
            self.state.replace(value, &set);
            self.state.set(written.trim_start_matches('$'), &set);
        }
    }
}

/// Whether `value` matches `pattern`, if that is certain. Arithmetic is not followed, so a number
/// is never certain, and nor is a pattern with groups or escapes.
pub(super) fn equal(value: &str, pattern: &str) -> Option<bool> {
    if pattern.parse() == Ok(STAR) {
        return Some(true);
    }
    let certain = is_known(value) && !has_holes(pattern) && !pattern.contains(['(', '\\']);
    (certain && value.parse::<i64>().is_err()).then(|| marks::matches(pattern, value))
}
