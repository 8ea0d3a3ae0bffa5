//! What a sed script writes and runs, besides its output: [`sed`].

use super::Step;
use super::awk::write;
use crate::{Unknown, WriteMode};

pub(crate) fn sed(script: &str) -> Vec<Step> {
    let mut reader = Reader { rest: script, steps: Vec::new() };
    while !reader.rest.is_empty() {
        if reader.command().is_none() {
            reader.steps.push(Step::unfamiliar("this sed script"));
            break;
        }
    }
    reader.steps
}

struct Reader<'a> {
    rest: &'a str,
    steps: Vec<Step>,
}

impl<'a> Reader<'a> {
    /// Reads one command, or one part of an address.
    fn command(&mut self) -> Option<()> {
        match self.next()? {
            '/' => self.skip_through('/', true)?,
            '\\' => self.next().and_then(|delimiter| self.skip_through(delimiter, true))?,
            's' => self.substitution()?,
            'y' => self.two_parts(false)?,
            'w' | 'W' => self.write(),
            'e' => {
                let step = match self.until(&['\n']).trim() {
                    "" => Step::Unknown(Unknown::Computed),
                    command => Step::Shell(command.to_owned()),
                };
                self.steps.push(step);
            }
            'a' | 'i' | 'c' => _ = self.skip_through('\n', false),
            'r' | 'R' | '#' => _ = self.until(&['\n']),
            ':' | 'b' | 't' | 'T' | 'v' => _ = self.until(&['\n', ';', '}']),
            other if other.is_whitespace() || other.is_ascii_digit() => {}
            other => _ = "$,~+!IM;{}=dDgGhHlnNpPqQxzF".find(other)?,
        }
        Some(())
    }

    fn substitution(&mut self) -> Option<()> {
        self.two_parts(true)?;
        let flags = self.until(&['\n', ';', '}', 'w', '#']);
        if flags.contains('e') {
            self.steps.push(Step::Unknown(Unknown::Computed));
        }
        flags
            .chars()
            .all(|flag| flag.is_ascii_digit() || "gpiImMe \t\r".contains(flag))
            .then_some(())
    }

    fn two_parts(&mut self, is_regex: bool) -> Option<()> {
        let delimiter = self.next()?;
        self.skip_through(delimiter, is_regex)?;
        self.skip_through(delimiter, false)
    }

    fn write(&mut self) {
        let path = self.until(&['\n']).trim();
        self.steps.extend(write(&path.into(), WriteMode::Overwrite));
    }

    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    fn until(&mut self, ends: &[char]) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
        taken
    }

    fn skip_through(&mut self, delimiter: char, is_regex: bool) -> Option<()> {
        loop {
            match self.next()? {
                next if next == delimiter => return Some(()),
                '\\' => _ = self.next(),
                '[' if is_regex => self.skip_class()?,
                _ => {}
            }
        }
    }

    /// A class may start with `]`, and hold the delimiter or a `[:name:]`.
    fn skip_class(&mut self) -> Option<()> {
        self.rest = self.rest.strip_prefix('^').unwrap_or(self.rest);
        self.rest = self.rest.strip_prefix(']').unwrap_or(self.rest);
        loop {
            match self.next()? {
                ']' => return Some(()),
                '[' if self.rest.starts_with(':') => self.rest = self.rest.split_once(":]")?.1,
                _ => {}
            }
        }
    }
}
