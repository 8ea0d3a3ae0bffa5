//! Shell text to our own syntax tree: [`parse`]. Only this module sees the third-party parser.
//!
//! That parser can report success and still lose a command inside a word, and it recurses on long
//! chains. So it gets an outline of each script, in which words, redirects and connectors are
//! placeholders. They are decoded from the source, and each must turn up again in the tree.

#[cfg(test)]
mod differential;
mod expansion;
mod lower;
mod outline;
mod reader;
mod redirect;
#[cfg(test)]
mod tests;
mod tree;
mod word;

pub(crate) use tree::*;

use crate::{Limit, MAX_TEXT, Span, Unknown};

/// Reads as much of `text` as it can, in linear time.
pub(crate) fn parse(text: &str) -> Parsed {
    if text.len() > MAX_TEXT {
        let problem = (Unknown::Limit(Limit::Text), Span { start: 0, end: text.len() });
        return Parsed { script: Script::new(), problems: vec![problem] };
    }
    let mut reader = reader::Reader::new(text);
    reader.eat("\u{feff}");
    let script = reader.script(false);
    Parsed { script, problems: reader.problems }
}
