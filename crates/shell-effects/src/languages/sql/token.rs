//! SQL text to the few kinds of token that matter here: [`tokenize`].

use std::any::TypeId;

use sqlparser::dialect::{Dialect, GenericDialect, MySqlDialect, PostgreSqlDialect};
use sqlparser::tokenizer::{Token as Raw, Tokenizer, Whitespace};

use super::SqlDialect;
use crate::languages::listed;

#[derive(Debug, PartialEq)]
pub(super) enum Token {
    /// A keyword, a plain name or a sign, in lower case.
    Word(String),
    QuotedName(String),
    Text(String),
    Number(String),
    /// From a backslash to the end of its line.
    Client(String),
}

impl Token {
    /// Whether this is one of the keywords or signs in a list.
    pub(super) fn is(&self, words: &str) -> bool {
        matches!(self, Self::Word(word) if listed(words, word))
    }

    pub(super) fn text(&self) -> &str {
        let (Self::Word(text)
        | Self::QuotedName(text)
        | Self::Text(text)
        | Self::Number(text)
        | Self::Client(text)) = self;
        text
    }
}

/// Gives the tokens, and whether they cover the whole text.
pub(super) fn tokenize(text: &str, dialect: SqlDialect) -> (Vec<Token>, bool) {
    let (mut raw, mut tokens) = (Vec::new(), Vec::new());
    let mut complete =
        Tokenizer::new(&dialect, text).tokenize_with_location_into_buf(&mut raw).is_ok();
    let mut raw = raw.into_iter().map(|it| it.token).peekable();
    while let Some(token) = raw.next() {
        tokens.push(match token {
            // MySQL runs what is in `/*!50001 … */`.
            Raw::Whitespace(Whitespace::MultiLineComment(comment))
                if dialect == SqlDialect::MySql && comment.starts_with('!') =>
            {
                let inside = comment[1..].trim_start_matches(|c: char| c.is_ascii_digit());
                let (inner, whole) = tokenize(inside, dialect);
                tokens.extend(inner);
                complete &= whole;
                continue;
            }
            Raw::Whitespace(_) => continue,
            Raw::Backslash => {
                let line =
                    raw.by_ref().map(|it| it.to_string()).take_while(|it| !it.ends_with('\n'));
                Token::Client(std::iter::once("\\".to_owned()).chain(line).collect())
            }
            Raw::Word(word) if word.quote_style.is_some() => Token::QuotedName(word.value),
            Raw::Number(number, _) => Token::Number(number),
            Raw::DollarQuotedString(text) => Token::Text(text.value),
            Raw::SingleQuotedString(text)
            | Raw::DoubleQuotedString(text)
            | Raw::NationalStringLiteral(text)
            | Raw::EscapedStringLiteral(text) => Token::Text(text),
            other => Token::Word(other.to_string().to_lowercase()),
        });
    }
    (tokens, complete)
}

/// The crate's own dialects would link its whole parser.
impl Dialect for SqlDialect {
    fn dialect(&self) -> TypeId {
        match self {
            Self::Postgres => TypeId::of::<PostgreSqlDialect>(),
            Self::MySql => TypeId::of::<MySqlDialect>(),
            Self::Sqlite | Self::Other => TypeId::of::<GenericDialect>(),
        }
    }

    fn is_identifier_start(&self, c: char) -> bool {
        c.is_alphabetic() || c == '_'
    }

    fn is_identifier_part(&self, c: char) -> bool {
        c.is_alphanumeric() || c == '_' || c == '$'
    }

    fn is_delimited_identifier_start(&self, c: char) -> bool {
        c == '`' || c == '"' && *self != Self::MySql || c == '[' && *self == Self::Other
    }

    fn supports_string_literal_backslash_escape(&self) -> bool {
        *self == Self::MySql
    }

    fn supports_string_escape_constant(&self) -> bool {
        *self == Self::Postgres
    }

    fn supports_nested_comments(&self) -> bool {
        *self == Self::Postgres
    }

    fn requires_single_line_comment_whitespace(&self) -> bool {
        *self == Self::MySql
    }
}

/// The tokens outside parentheses, with their indices, up to a `)` that closes an earlier `(`.
pub(super) fn outermost(tokens: &[Token]) -> impl Iterator<Item = (usize, &Token)> {
    let depths = tokens.iter().enumerate().scan(0, |depth, (index, token)| {
        *depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        (*depth >= 0).then_some((*depth, index, token))
    });
    depths.filter(|(depth, ..)| *depth == 0).map(|(_, index, token)| (index, token))
}

/// The index of the first of `words` outside parentheses.
pub(super) fn find(tokens: &[Token], words: &str) -> Option<usize> {
    outermost(tokens).find(|(_, token)| token.is(words)).map(|(index, _)| index)
}

/// Splits at each of `words` outside parentheses.
pub(super) fn split<'t>(tokens: &'t [Token], words: &str) -> Vec<&'t [Token]> {
    let (mut pieces, mut rest) = (Vec::new(), tokens);
    while let Some(index) = find(rest, words) {
        pieces.push(&rest[..index]);
        rest = &rest[index + 1..];
    }
    pieces.push(rest);
    pieces
}

/// What follows any leading `words`.
pub(super) fn skip<'t>(tokens: &'t [Token], words: &str) -> &'t [Token] {
    &tokens[tokens.iter().take_while(|token| token.is(words)).count()..]
}
