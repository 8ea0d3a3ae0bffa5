//! Brace expansion: `{a,b}` and `{1..3}`.

use super::marks::NUMBER;

/// Stand for an unquoted `{`, `,` and `}`. They are Unicode's noncharacters, meant for such use.
const OPEN: char = '\u{FDD0}';
const COMMA: char = '\u{FDD1}';
const CLOSE: char = '\u{FDD2}';
/// A longer sequence is one unknown value.
const MAX_SEQUENCE: u64 = 64;
const MAX_WORDS: usize = 4096;
const MAX_BYTES: usize = 4 << 20;

/// Makes the braces in unquoted text live.
pub(super) fn activate(text: &str) -> String {
    let live = |c| match c {
        '{' => OPEN,
        ',' => COMMA,
        '}' => CLOSE,
        c => c,
    };
    text.chars().map(live).collect()
}

/// The words that `word` stands for, or `None` if they are too many.
pub(super) fn expand(word: String) -> Option<Vec<String>> {
    let (mut pending, mut words, mut bytes) = (vec![word], Vec::new(), 0);
    while let Some(word) = pending.pop() {
        let Some((open, close, items)) = first_group(&word) else {
            words.push(word.replace(OPEN, "{").replace(COMMA, ",").replace(CLOSE, "}"));
            continue;
        };
        bytes += word.len() * items.len();
        if bytes > MAX_BYTES || pending.len() + words.len() + items.len() > MAX_WORDS {
            return None;
        }
        let (before, after) = (&word[..open], &word[close + CLOSE.len_utf8()..]);
        pending.extend(items.iter().rev().map(|item| format!("{before}{item}{after}")));
    }
    Some(words)
}

/// The first pair of braces that holds a list or a sequence, and its items.
fn first_group(word: &str) -> Option<(usize, usize, Vec<String>)> {
    // For each open brace, where it and its own commas are.
    let mut open: Vec<Vec<usize>> = Vec::new();
    let mut first: Option<Vec<usize>> = None;
    let between = |pair: &[usize]| &word[pair[0] + OPEN.len_utf8()..pair[1]];
    for (at, c) in word.char_indices() {
        match c {
            OPEN => open.push(vec![at]),
            COMMA | CLOSE => open.last_mut().into_iter().for_each(|cuts| cuts.push(at)),
            _ => {}
        }
        if let Some(cuts) = open.pop_if(|_| c == CLOSE)
            && first.as_ref().is_none_or(|first| cuts[0] < first[0])
            && (cuts.len() > 2 || sequence(between(&cuts)).is_some())
        {
            first = Some(cuts);
        }
    }
    let cuts = first?;
    let items = match cuts.len() {
        2 => sequence(between(&cuts))?,
        _ => cuts.windows(2).map(|pair| between(pair).into()).collect(),
    };
    Some((cuts[0], *cuts.last()?, items))
}

fn sequence(text: &str) -> Option<Vec<String>> {
    let (from, to) = Some(text).filter(|text| text.len() < 64)?.split_once("..")?;
    if let (Ok(a), Ok(b)) = (from.parse::<i64>(), to.parse::<i64>())
        && a.abs_diff(b) < MAX_SEQUENCE
    {
        let width = if from.starts_with('0') { from.len() } else { 0 };
        return Some((a.min(b)..=a.max(b)).map(|n| format!("{n:0width$}")).collect());
    }
    if let (Ok(a @ 'A'..='z'), Ok(b @ 'A'..='z')) = (from.parse::<char>(), to.parse::<char>()) {
        return Some((a.min(b)..=a.max(b)).map(String::from).collect());
    }
    text.split("..").all(|n| n.parse::<i64>().is_ok()).then(|| vec![NUMBER.into()])
}
