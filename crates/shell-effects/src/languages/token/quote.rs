//! Strings, commands and regular expressions in each of their spellings: [`Lexer::quotation`].

use super::{Lexer, Segment, Syntax, Token, is_name};
use crate::Unknown;
use crate::languages::listed;

#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// A backslash only keeps the next character from closing the string.
    Raw,
    Escaped,
    /// Escaped, and with code inside.
    Template,
    /// A template whose character classes may hold the delimiter.
    Regex,
}

pub(super) fn closer(open: u8) -> u8 {
    b"([{<".iter().position(|&byte| byte == open).map_or(open, |index| b")]}>"[index])
}

impl<'a> Lexer<'a> {
    /// `operand` says that no operator can stand here, and `bare` that a plain name came before.
    pub(super) fn quotation(&mut self, operand: bool, bare: bool) -> Option<Token<'a>> {
        use Syntax::*;
        let tight = |next: &u8| bare && !next.is_ascii_whitespace();
        Some(match (self.syntax, self.rest.as_bytes()) {
            (Python, _) => return self.python_string(),
            (JavaScript | Awk, [b'"', ..]) | (JavaScript, [b'\'', ..]) => {
                Token::Text(self.delimited(Style::Escaped))
            }
            (JavaScript, [b'`', ..]) | (_, [b'"', ..]) => {
                Token::Text(self.delimited(Style::Template))
            }
            (_, [b'\'', ..]) => Token::Text(self.delimited(Style::Raw)),
            (_, [b'`', ..]) => Token::Command(self.delimited(Style::Template)),
            (JavaScript | Ruby | Awk, [b'/', ..]) if operand => self.regex(Style::Regex),
            (Perl, [b'/', ..]) if operand => self.regex(Style::Template),
            (Ruby | Perl | Php, [b'<', b'<', next, ..]) if operand || tight(next) => {
                return self.heredoc();
            }
            (Ruby, [b'%', next, ..]) if operand || tight(next) => return self.percent_literal(),
            (Perl, [b'<', ..]) if operand || bare => return self.angle_brackets(),
            (Perl, _) => return self.perl_quote(),
            _ => return None,
        })
    }

    fn python_string(&mut self) -> Option<Token<'a>> {
        let length =
            self.rest.bytes().take(2).take_while(|byte| b"rbfuRBFU".contains(byte)).count();
        let quotes = ["\"\"\"", "'''", "\"", "'"];
        let quote = quotes.into_iter().find(|quote| self.rest[length..].starts_with(quote))?;
        let prefix = self.take(length + quote.len());
        let style = match (prefix.contains(['f', 'F']), prefix.contains(['r', 'R'])) {
            (true, _) => Style::Template,
            (_, true) => Style::Raw,
            _ => Style::Escaped,
        };
        Some(Token::Text(self.segments(None, Some(quote), style)))
    }

    fn regex(&mut self, style: Style) -> Token<'a> {
        let segments = self.delimited(style);
        self.take_while(|c| c.is_ascii_alphabetic());
        self.pattern(segments)
    }

    fn pattern(&mut self, segments: Vec<Segment<'a>>) -> Token<'a> {
        if segments.iter().any(|it| matches!(it, Segment::Literal(text) if text.contains("?{"))) {
            self.problem.get_or_insert(Unknown::Unfamiliar("code in a pattern".to_owned()));
        }
        Token::Pattern(segments)
    }

    fn percent_literal(&mut self) -> Option<Token<'a>> {
        let (length, kind) = match self.rest.as_bytes() {
            [_, kind, open, ..] if b"qQwWiIxr".contains(kind) && open.is_ascii_punctuation() => {
                (2, *kind)
            }
            [_, b'(' | b'[' | b'{', ..] => (1, b'Q'),
            _ => return None,
        };
        self.take(length);
        Some(match kind {
            b'q' => Token::Text(self.delimited(Style::Raw)),
            b'w' | b'i' => Token::Words(self.verbatim()),
            b'x' => Token::Command(self.delimited(Style::Template)),
            b'r' => self.regex(Style::Template),
            _ => Token::Text(self.delimited(Style::Template)),
        })
    }

    /// `<>`, `<HANDLE>` or `<*.txt>`.
    fn angle_brackets(&mut self) -> Option<Token<'a>> {
        let end = self.rest.bytes().take(256).position(|byte| b"> \n;".contains(&byte))?;
        self.rest[end..].starts_with('>').then(|| Token::Glob(self.verbatim()))
    }

    fn perl_quote(&mut self) -> Option<Token<'a>> {
        let length = self.rest.bytes().take(3).take_while(|&byte| is_name(byte.into())).count();
        let (name, after) = (self.rest.get(..length)?, self.rest.get(length..)?);
        let open = after.trim_start_matches(' ').bytes().next()?;
        let is_quote = open.is_ascii_punctuation() && !b"_=;)}".contains(&open);
        if !is_quote || after.starts_with(" #") || !listed("q qq qw qx qr m s tr y", name) {
            return None;
        }
        self.rest = after.trim_start_matches(' ');
        Some(match name {
            "q" => Token::Text(self.delimited(Style::Raw)),
            "qq" => Token::Text(self.delimited(Style::Template)),
            "qw" => Token::Words(self.verbatim()),
            "qx" => Token::Command(self.delimited(Style::Template)),
            "qr" | "m" => self.regex(Style::Template),
            _ => self.perl_substitution(open),
        })
    }

    fn perl_substitution(&mut self, open: u8) -> Token<'a> {
        let whole = self.rest;
        let length = self.verbatim().len();
        let mut segments = self.within(&whole[1..][..length], Self::template);
        // With one delimiter, the one that closes the pattern also opens the replacement.
        self.rest =
            if closer(open) == open { &whole[1 + length..] } else { self.rest.trim_start() };
        let replacement = self.verbatim();
        match self.take_while(|c| c.is_ascii_alphabetic()).matches('e').count() {
            0 => segments.extend(self.within(replacement, Self::template)),
            1 => segments.push(Segment::Code(self.within(replacement, |it| it.tokens(None)))),
            _ => segments.push(Segment::Code(vec![Token::Name("eval")])),
        }
        self.pattern(segments)
    }

    /// The body starts on the next line, and the code on this line goes on.
    fn heredoc(&mut self) -> Option<Token<'a>> {
        let marks = self.rest.bytes().take(4).take_while(|byte| b"<~-".contains(byte)).count();
        let quoted = self.rest[marks..].starts_with(['\'', '"']);
        let start = marks + usize::from(quoted);
        let length =
            self.rest[start..].bytes().take_while(|&b| b.is_ascii_uppercase() || b == b'_');
        let label =
            Some(&self.rest[start..][..length.count()]).filter(|label| !label.is_empty())?;
        let raw = self.take(start + label.len() + usize::from(quoted)).ends_with('\'');
        let line_end = || self.rest.split_once('\n').map_or("", |(_, lines)| lines);
        let lines = self.after_heredoc.unwrap_or_else(line_end);
        let body =
            lines.split_inclusive('\n').take_while(|line| !line.trim_start().starts_with(label));
        let (body, end) = lines.split_at(body.map(str::len).sum());
        self.after_heredoc = end.trim_start().strip_prefix(label);
        if self.after_heredoc.is_none() {
            self.unbalanced();
        }
        let literal = || vec![Segment::Literal(body.to_owned())];
        Some(Token::Text(if raw { literal() } else { self.within(body, Self::template) }))
    }

    fn within<T>(&mut self, text: &'a str, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.rest, text), self.after_heredoc.take());
        let result = read(self);
        (self.rest, self.after_heredoc) = outer;
        result
    }

    fn template(&mut self) -> Vec<Segment<'a>> {
        self.segments(None, None, Style::Template)
    }

    /// The source between the delimiter here and its partner.
    fn verbatim(&mut self) -> &'a str {
        let whole = self.rest;
        self.delimited(Style::Raw);
        whole.get(1..(whole.len() - self.rest.len()).saturating_sub(1)).unwrap_or_default()
    }

    fn delimited(&mut self, style: Style) -> Vec<Segment<'a>> {
        let open = self.take(1).bytes().next().unwrap_or(b'"');
        let close = char::from(closer(open)).to_string();
        self.segments((closer(open) != open).then_some(open.into()), Some(&close), style)
    }

    /// Reads through `close`, which nests if there is an `open`, or to the end if there is none.
    fn segments(
        &mut self,
        open: Option<char>,
        close: Option<&str>,
        style: Style,
    ) -> Vec<Segment<'a>> {
        let (mut segments, mut text, mut depth, mut in_class) =
            (Vec::new(), String::new(), 0, false);
        loop {
            text.push_str(self.take_while(|c| c.is_alphanumeric() || c == ' '));
            let closes = !in_class && close.is_some_and(|close| self.rest.starts_with(close));
            if closes && depth == 0 {
                self.take(close.map_or(0, str::len));
                break;
            } else if self.rest.is_empty() {
                close.inspect(|_| self.unbalanced());
                break;
            } else if self.eat("\\") {
                self.escape(&mut text, style);
            } else if matches!(style, Style::Template | Style::Regex)
                && let Some(code) = self.interpolation(style)
            {
                segments.extend([Segment::Literal(std::mem::take(&mut text)), Segment::Code(code)]);
            } else {
                let next = self.take(1);
                depth +=
                    i32::from(open.is_some_and(|open| next.starts_with(open))) - i32::from(closes);
                in_class = style == Style::Regex && next != "]" && (in_class || next == "[");
                text.push_str(next);
            }
        }
        segments.push(Segment::Literal(text));
        segments.retain(|segment| !matches!(segment, Segment::Literal(text) if text.is_empty()));
        segments
    }

    fn escape(&mut self, text: &mut String, style: Style) {
        // In an f-string a backslash does not escape a brace.
        if self.syntax == Syntax::Python && self.rest.starts_with('{') {
            return text.push('\\');
        }
        match (self.take(1), style) {
            (other, Style::Raw) if self.syntax == Syntax::Python => text.extend(["\\", other]),
            (same @ ("\\" | "'"), _) => text.push_str(same),
            (other, Style::Raw) => text.extend(["\\", other]),
            ("n", _) => text.push('\n'),
            ("t", _) => text.push('\t'),
            ("\n", _) => {}
            ("x", _)
                if let Some(Ok(code)) =
                    self.rest.get(..2).map(|hex| u8::from_str_radix(hex, 16)) =>
            {
                self.take(2);
                text.push(code.into());
            }
            (same @ ("\"" | "`" | "$" | "@" | "/"), _) => text.push_str(same),
            (other, _) => text.extend(["\\", other]),
        }
    }

    fn interpolation(&mut self, style: Style) -> Option<Vec<Token<'a>>> {
        let opener = match (self.syntax, self.rest.as_bytes()) {
            (Syntax::Python, [b'{', b'{', ..]) => {
                self.take(1);
                return None;
            }
            (Syntax::Python, [b'{', ..]) => return Some(self.format_field()),
            (Syntax::JavaScript, [b'$', b'{', ..]) if style == Style::Template => 2,
            (Syntax::Ruby, [b'#', b'{', ..]) => 2,
            (Syntax::Php, [b'{', b'$', ..]) => 1,
            (Syntax::Perl | Syntax::Php, [b'$' | b'@', b'{', ..]) => {
                let sigil = Token::Name(self.take(1));
                return Some(vec![sigil, self.token(None)]);
            }
            (Syntax::Perl | Syntax::Php, [b'$', next, ..]) if is_name(char::from(*next)) => {
                let name = self.name(true).unwrap_or_else(|| self.take(1));
                let indexed =
                    matches!((name, self.rest.as_bytes()), ("$ARGV" | "$argv", [b'[', ..]));
                let index = (indexed || self.rest.starts_with('{')).then(|| self.token(None));
                return Some([Token::Name(name)].into_iter().chain(index).collect());
            }
            _ => return None,
        };
        self.take(opener);
        Some(self.tokens(Some(b'}')))
    }

    /// An f-string's `{value:format}`. A format such as `#x` would pass for a comment.
    fn format_field(&mut self) -> Vec<Token<'a>> {
        self.take(1);
        let plain = self.rest.find(['}', '{', '(', '[', '\'', '"']).unwrap_or(0);
        match self.rest[..plain].split_once([':', '!']) {
            Some((value, _)) if self.rest[plain..].starts_with('}') => {
                self.take(plain + 1);
                self.within(value, |it| it.tokens(None))
            }
            _ => self.tokens(Some(b'}')),
        }
    }
}
