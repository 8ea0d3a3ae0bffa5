//! A script's outline, its grammar with placeholders for all else: [`Reader::script`].

use super::reader::Reader;
use super::redirect::Heredoc;
use super::word::{Parts, bare};
use super::{Assignment, Connector, Redirect, Script, Word, lower};
use crate::{MAX_NESTING, Span};

const DECLARATIONS: &[&str] = &["declare", "export", "local", "readonly", "typeset"];

/// The parser's tree is many times the size of ours, so it gets a long outline in pieces.
const PIECE: usize = 2048;

#[derive(Default)]
pub(super) struct Outline {
    pub text: String,
    pub tokens: Vec<Token>,
}

pub(super) struct Token {
    /// Its offset in the outline.
    pub at: usize,
    /// Its place in the source.
    pub span: Span,
    /// What it stands for, until the tree takes that. Keywords and brackets stand for themselves.
    pub item: Option<Item>,
}

pub(super) enum Item {
    Word(Word),
    Assignment(Box<Assignment>),
    Redirect(Box<Redirect>),
    Test(Vec<Word>),
    Connector(Connector),
    Pipe,
}

/// What the next word may be.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    /// A keyword, an assignment or a program.
    Command,
    /// An assignment or a program.
    Prefix,
    Declaration,
    Argument,
    /// The name after `for` or `function`, or the subject of `case`.
    Name,
    AfterName,
    Pattern,
}

#[derive(Clone, Copy, PartialEq)]
enum Open {
    /// The start of a loop or function, which its body replaces.
    Header,
    Block,
    Brace,
    Case,
    Parenthesis,
}

struct Outliner<'r, 'a> {
    reader: &'r mut Reader<'a>,
    outline: Outline,
    position: Position,
    open: Vec<Open>,
    /// Each with the index of its redirect's token.
    heredocs: Vec<(usize, Heredoc)>,
    in_substitution: bool,
}

impl Reader<'_> {
    /// Reads to the end of the text or, in a substitution, up to the `)` that closes it.
    pub(super) fn script(&mut self, in_substitution: bool) -> Script {
        let (start, depth, mut script) = (self.at, self.depth, Script::new());
        let mut outliner = Outliner {
            reader: self,
            outline: Outline::default(),
            position: Position::Command,
            open: Vec::new(),
            heredocs: Vec::new(),
            in_substitution,
        };
        while outliner.token() {
            outliner.reader.depth = depth + outliner.open.len();
            if outliner.reader.depth > MAX_NESTING {
                outliner.reader.too_deep();
            } else if outliner.outline.text.len() > PIECE && outliner.is_between_commands() {
                script.extend(lower::lower(std::mem::take(&mut outliner.outline), outliner.reader));
            }
        }
        let Outliner { outline, heredocs, .. } = outliner;
        self.depth = depth;
        if in_substitution && !heredocs.is_empty() {
            self.invalid("a heredoc's body is outside its substitution", self.span_from(start));
        }
        script.extend(lower::lower(outline, self));
        script
    }
}

impl Outliner<'_, '_> {
    /// Reads one token, unless the script is over.
    fn token(&mut self) -> bool {
        self.reader.count_token();
        self.reader.skip_blanks();
        let start = self.reader.at;
        match self.reader.peek() {
            None => return false,
            Some(b'\n') => self.line_end(),
            Some(b'(') => self.open_parenthesis(start),
            Some(b')') => return self.close_parenthesis(start),
            _ if self.reader.at_redirect() => self.redirect(start),
            Some(b';' | b'&' | b'|') => self.operator(start),
            _ => self.word(start),
        }
        true
    }

    fn is_between_commands(&self) -> bool {
        let last = self.outline.tokens.last().and_then(|token| token.item.as_ref());
        self.open.is_empty()
            && self.heredocs.is_empty()
            && !matches!(last, Some(Item::Connector(_) | Item::Pipe))
            && ["; ", "& ", "\n"].iter().any(|end| self.outline.text.ends_with(end))
    }

    fn push(&mut self, text: &str, start: usize, item: Option<Item>) {
        let (at, span) = (self.outline.text.len(), self.reader.span_from(start));
        self.outline.tokens.push(Token { at, span, item });
        self.outline.text.extend([text, " "]);
    }

    fn enter(&mut self, construct: Open) {
        self.leave(Open::Header);
        self.open.push(construct);
    }

    fn leave(&mut self, construct: Open) -> bool {
        while self.open.pop_if(|open| *open == Open::Header).is_some() {}
        self.open.pop_if(|open| *open == construct).is_some()
    }

    fn line_end(&mut self) {
        self.reader.at += 1;
        self.outline.text.push('\n');
        if !matches!(self.position, Position::Pattern | Position::AfterName) {
            self.position = Position::Command;
        }
        for (index, heredoc) in self.heredocs.drain(..) {
            let body = self.reader.heredoc_body(&heredoc, self.in_substitution);
            if let Some(Item::Redirect(redirect)) = &mut self.outline.tokens[index].item {
                redirect.word = body;
            }
        }
    }

    /// Connectors become `;`, so that the parser sees a flat list however long the chain is.
    fn operator(&mut self, start: usize) {
        let operators = &["&&", "||", "|&", "|", ";;&", ";;", ";&", ";", "&|", "&!", "&"];
        let (text, item) = match self.reader.eat_any(operators).unwrap_or_default() {
            "|" if self.position == Position::Pattern => return self.outline.text.push_str("| "),
            "&&" => ("; ", Some(Item::Connector(Connector::And))),
            "||" => ("; ", Some(Item::Connector(Connector::Or))),
            "|" | "|&" => ("; ", Some(Item::Pipe)),
            ";" => ("; ", None),
            "&" | "&|" | "&!" => ("& ", None),
            _ => (";; ", None),
        };
        self.position = if text == ";; " { Position::Pattern } else { Position::Command };
        match item {
            Some(_) => self.push(text, start, item),
            None => self.outline.text.push_str(text),
        }
    }

    fn open_parenthesis(&mut self, start: usize) {
        let after_for = self.position == Position::Name;
        let at_command = matches!(self.position, Position::Command | Position::AfterName);
        if (after_for || at_command) && self.reader.at_arithmetic() {
            let mut parts = Parts::default();
            parts.push(self.reader.arithmetic(b'(', ")"), true);
            let test = Item::Test(vec![parts.word()]);
            self.push(if after_for { "((;;))" } else { "((1))" }, start, Some(test));
            self.position = Position::Command;
            return;
        }
        self.reader.eat("(");
        if self.position == Position::Pattern {
            return;
        }
        self.reader.skip_blanks();
        if self.reader.eat(")") {
            self.open.push(Open::Header);
            self.push("()", start, None);
        } else {
            // In zsh's `for name (list)` the header goes on.
            if self.position == Position::AfterName {
                self.open.push(Open::Parenthesis)
            } else {
                self.enter(Open::Parenthesis)
            }
            self.push("(", start, None);
        }
        self.position = Position::Command;
    }

    fn close_parenthesis(&mut self, start: usize) -> bool {
        let ends_pattern = self.position == Position::Pattern;
        if !ends_pattern && !self.leave(Open::Parenthesis) && self.in_substitution {
            return false;
        }
        self.reader.at += 1;
        self.push(")", start, None);
        self.position = Position::Command;
        true
    }

    fn redirect(&mut self, start: usize) {
        let (redirect, heredoc) = self.reader.redirect();
        self.heredocs.extend(heredoc.map(|heredoc| (self.outline.tokens.len(), heredoc)));
        self.push("<w", start, redirect.map(|redirect| Item::Redirect(Box::new(redirect))));
        if self.position == Position::Command {
            self.position = Position::Prefix;
        }
    }

    fn word(&mut self, start: usize) {
        use Position::*;
        if matches!(self.position, Command | Prefix | Declaration)
            && let Some(assignment) = self.reader.assignment()
        {
            self.position = if self.position == Command { Prefix } else { self.position };
            return self.push("w", start, Some(Item::Assignment(Box::new(assignment))));
        }
        let word = self.reader.word(matches!(self.position, Declaration | Argument | Pattern));
        let text = bare(&word).unwrap_or_default();
        if self.keyword(text, start) {
            return;
        }
        // A program's arguments mean nothing to the grammar, so they leave only a gap.
        let in_header =
            matches!(self.open[..], [.., Open::Header] | [.., Open::Header, Open::Parenthesis]);
        let is_gap = self.position == Argument && !in_header;
        self.position = match self.position {
            Command | Prefix if DECLARATIONS.contains(&text) => Declaration,
            Command | Prefix if text == "builtin" => Prefix,
            Name => AfterName,
            Declaration | Pattern => self.position,
            _ => Argument,
        };
        self.push(if is_gap { "" } else { "w" }, start, Some(Item::Word(word)));
    }

    /// Records `text` if it is a reserved word in this position.
    fn keyword(&mut self, text: &str, start: usize) -> bool {
        use Position::*;
        let mut next = Command;
        match (self.position, text) {
            (AfterName, "in") if self.open.last() == Some(&Open::Case) => next = Pattern,
            (AfterName, "in") => next = Argument,
            (Command | Pattern, "esac") => _ = self.leave(Open::Case),
            // zsh needs no `;` in `{ command }`.
            (Argument, "}") if self.open.last() == Some(&Open::Brace) && self.at_command_end() => {
                self.outline.text.push_str("; ");
                self.leave(Open::Brace);
            }
            (Prefix | Declaration | Argument | Name | Pattern, _) => return false,
            (_, "if" | "while" | "until") => self.enter(Open::Block),
            (_, "{") => self.enter(Open::Brace),
            (_, "}") => _ = self.leave(Open::Brace),
            (_, "do") if self.open.last() == Some(&Open::Header) => self.enter(Open::Block),
            (_, "do" | "then" | "elif" | "else") => {}
            (_, "fi" | "done") => _ = self.leave(Open::Block),
            (_, "case") => {
                self.enter(Open::Case);
                next = Name;
            }
            (_, "for" | "select" | "function") => {
                self.open.push(Open::Header);
                next = Name;
            }
            (_, "coproc") => {
                self.open.push(Open::Header);
                let line = self.reader.ahead().trim_ascii_start();
                let name = line.iter().take_while(|&&byte| super::word::is_name(byte)).count();
                let named = name > 0 && matches!(line[name..], [b' ', b'{' | b'(', ..]);
                next = if named { Name } else { Command };
            }
            (_, "[[") => {
                let words = self.reader.conditional(start);
                self.push("((1))", start, Some(Item::Test(words)));
                self.position = Command;
                return true;
            }
            (_, "!") if self.outline.text.ends_with("! ") => {
                self.outline.text.truncate(self.outline.text.len() - "! ".len());
                self.outline.tokens.pop();
                return true;
            }
            (_, "!") => {}
            (_, "time") => return self.skip_time(),
            _ => return false,
        }
        self.position = next;
        self.push(text, start, None);
        true
    }

    fn at_command_end(&mut self) -> bool {
        self.reader.skip_blanks();
        matches!(self.reader.peek(), None | Some(b';' | b'\n' | b')' | b'&' | b'|' | b'>'))
    }

    /// The keyword `time` changes nothing. With other options, or alone, it is taken as a program.
    fn skip_time(&mut self) -> bool {
        self.reader.skip_blanks();
        while self.reader.eat_any(&["-p ", "-- "]).is_some() {}
        !matches!(self.reader.peek(), None | Some(b'-' | b';' | b'\n' | b')' | b'&' | b'|'))
    }
}
