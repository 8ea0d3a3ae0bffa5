//! Matches a rule's pattern against a command's options and operands.

use super::Args;

/// How many operands the subcommand path takes, if `pattern` matches.
pub(super) fn matches(pattern: &str, args: &Args) -> Option<usize> {
    let taken = walk(path(pattern), &args.operands)?;
    let mut conditions = pattern.split_ascii_whitespace().filter(|term| is_condition(term));
    conditions.all(|term| holds(term, args)).then_some(taken)
}

/// The number of words in the subcommand path.
pub(super) fn path_length(pattern: &str) -> usize {
    path(pattern).filter(|term| !matches!(*term, "..." | "$")).count()
}

/// A quick test, before any parsing: each word of the path is somewhere among `words`.
pub(super) fn may_match(pattern: &str, words: &[String]) -> bool {
    let mut named = path(pattern).filter(|term| !matches!(*term, "..." | "$"));
    named.all(|term| words.iter().any(|word| is_one_of(term, word)))
}

fn path(pattern: &str) -> impl Iterator<Item = &str> + Clone {
    pattern.split_ascii_whitespace().filter(|term| !is_condition(term))
}

fn is_condition(term: &str) -> bool {
    term.len() > 1 && term.starts_with(['-', '!'])
}

fn walk<'p>(mut terms: impl Iterator<Item = &'p str> + Clone, operands: &[&str]) -> Option<usize> {
    match terms.next() {
        None => Some(0),
        Some("$") => operands.is_empty().then_some(0),
        Some("...") => (0..=operands.len())
            .find_map(|skip| Some(skip + walk(terms.clone(), &operands[skip..])?)),
        Some(term) => {
            let (_, rest) = operands.split_first().filter(|(first, _)| is_one_of(term, first))?;
            Some(1 + walk(terms, rest)?)
        }
    }
}

fn holds(term: &str, args: &Args) -> bool {
    if let Some(opposite) = term.strip_prefix('!') {
        return !holds(opposite, args);
    }
    match term.split_once('=') {
        _ if !term.starts_with('-') => args.operands.iter().any(|word| is_one_of(term, word)),
        Some((names, wanted)) => {
            args.values(names).any(|value| is_one_of(&wanted.to_lowercase(), &value.to_lowercase()))
        }
        None => args.has(term),
    }
}

/// Whether `word` is one of `alternatives`, in which `*` matches any text.
pub(crate) fn is_one_of(alternatives: &str, word: &str) -> bool {
    alternatives.split('|').any(|alternative| {
        let Some((prefix, rest)) = alternative.split_once('*') else { return alternative == word };
        let (middle, suffix) = rest.rsplit_once('*').unwrap_or(("", rest));
        let inner = word.strip_prefix(prefix).and_then(|word| word.strip_suffix(suffix));
        let find = |text, piece| str::split_once(text, piece).map(|(_, after)| after);
        inner.and_then(|inner| middle.split('*').try_fold(inner, find)).is_some()
    })
}
