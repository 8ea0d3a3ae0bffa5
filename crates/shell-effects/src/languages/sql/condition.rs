//! Whether a DELETE or an UPDATE reaches every row: [`reaches_every_row`].

use super::token::{Token, find, outermost, split};
use crate::languages::listed;

pub(super) fn reaches_every_row(statement: &[Token]) -> bool {
    if find(statement, "limit top").is_some() {
        return false;
    }
    let Some(start) = find(statement, "where") else { return find(statement, "join").is_none() };
    let condition = &statement[start + 1..];
    let end = find(condition, "returning order allow").unwrap_or(condition.len());
    match &condition[..end] {
        // `id IN (SELECT id FROM itself)`
        [key, within, _, _, same, from, table, _] if within.is("in") && from.is("from") => {
            key == same && statement[..start].contains(table)
        }
        condition => truth(condition, 0) == Some(true),
    }
}

/// Whether it spares only the rows that it names: `WHERE id <> 1`, `WHERE email NOT IN ('a')`.
pub(super) fn spares_a_few(statement: &[Token]) -> bool {
    let condition = find(statement, "where").map_or(&[][..], |at| &statement[at + 1..]);
    let is_literal = |it: &Token| matches!(it, Token::Text(_) | Token::Number(_));
    let [column, sign, rest @ ..] = condition else { return false };
    listed("id email username", column.text())
        && sign.is("<> not")
        && rest.iter().all(|it| is_literal(it) || it.is("in ( , )"))
}

/// The value that a condition has for every row, if it has one.
fn truth(condition: &[Token], depth: usize) -> Option<bool> {
    if depth > crate::MAX_NESTING {
        return None;
    }
    for (word, decisive) in [("or", true), ("and", false)] {
        let terms = split(condition, word);
        if terms.len() > 1 {
            let values: Vec<_> = terms.iter().map(|term| truth(term, depth + 1)).collect();
            let undecided = || values.iter().all(Option::is_some).then_some(!decisive);
            return values.contains(&Some(decisive)).then_some(decisive).or_else(undecided);
        }
    }
    match condition {
        [not, rest @ ..] if not.is("not") => truth(rest, depth + 1).map(|value| !value),
        [open, inside @ .., _] if open.is("(") && outermost(condition).count() == 1 => {
            truth(inside, depth + 1)
        }
        [_, dot, rest @ ..] if dot.is(".") && rest.iter().filter(|it| is_key(it)).count() == 1 => {
            truth(rest, depth + 1)
        }
        [Token::Text(text)] => Some(matches!(text.as_str(), "t" | "true" | "1")),
        [only] => number(only).map(|value| value != 0.0),
        [.., like, Token::Text(pattern)] if like.is("like ilike") && pattern == "%" => {
            Some(find(condition, "not").is_none())
        }
        // A key is never null, and counts from one.
        [key, is, not, null] if is.is("is") && not.is("not") && null.is("null") => {
            (is_key(key) || number(key).is_some()).then_some(true)
        }
        [key, sign, bound] if is_key(key) && sign.is("> >= <>") => {
            (number(bound)? <= f64::from(sign.is(">="))).then_some(true)
        }
        _ => comparison(condition),
    }
}

fn is_key(column: &Token) -> bool {
    !matches!(column, Token::Text(_)) && listed("id rowid", column.text())
}

fn comparison(condition: &[Token]) -> Option<bool> {
    let at = find(condition, "= == <> < > <= >= is like")?;
    let order = match (&condition[..at], &condition[at + 1..]) {
        // `_` stands for a value that is not known.
        (left, right) if left == right && !left.iter().any(|it| matches!(it.text(), "_" | "?")) => {
            std::cmp::Ordering::Equal
        }
        ([Token::Text(left)], [Token::Text(right)]) => left.cmp(right),
        ([left], [right]) => number(left)?.partial_cmp(&number(right)?)?,
        _ => return None,
    };
    Some(condition[at].is(match order {
        std::cmp::Ordering::Less => "< <= <>",
        std::cmp::Ordering::Equal => "= == <= >= is like",
        std::cmp::Ordering::Greater => "> >= <>",
    }))
}

fn number(token: &Token) -> Option<f64> {
    match token {
        Token::Number(digits) => digits.parse().ok(),
        _ => token.is("true false").then(|| f64::from(token.is("true"))),
    }
}
