//! Parses an outline and puts back what its placeholders stand for: [`lower`].

use shuck_ast as ast;
use shuck_parser::parser::{Parser, ShellDialect, ShellProfile};

use super::outline::{Item, Outline, Token};
use super::reader::Reader;
use super::word::bare;
use super::{Command, CommandKind, Connector, Part, PartKind, Script, Word};
use crate::{MAX_NESTING, Span};

/// Reports a problem unless the outline parses and every placeholder is found in its tree.
pub(super) fn lower(outline: Outline, reader: &mut Reader) -> Script {
    let parse = |dialect| {
        // The parser counts a function and its body as two levels.
        let (depth, profile) = (2 * MAX_NESTING + 2, ShellProfile::native(dialect));
        Parser::with_limits_and_profile(&outline.text, depth, usize::MAX, profile).parse()
    };
    let mut parsed = parse(ShellDialect::Bash);
    if parsed.is_err() {
        parsed = Some(parse(ShellDialect::Zsh)).filter(|zsh| zsh.is_ok()).unwrap_or(parsed);
    }
    let mut lowering = Lowering { outline: &outline.text, tokens: outline.tokens };
    if parsed.is_err() {
        let first = parsed.diagnostics.first();
        let span = lowering.span(first.map_or(parsed.file.span, |first| first.span));
        reader.invalid(first.map_or("invalid syntax", |first| &first.message), span);
    }
    let mut script = lowering.script(&parsed.file.body);
    if let Some(left) = lowering.tokens.iter().find(|token| token.item.is_some()) {
        if parsed.is_ok() {
            reader.invalid("a word or operator is out of place", left.span);
        }
        script.extend(lowering.salvage());
    }
    script
}

struct Lowering<'a> {
    outline: &'a str,
    tokens: Vec<Token>,
}

impl Lowering<'_> {
    /// The index of the first token at or after an offset in the outline.
    fn index(&self, position: ast::Position) -> usize {
        self.tokens.partition_point(|token| token.at < position.offset())
    }

    fn take(&mut self, span: ast::Span, wanted: fn(&Item) -> bool) -> Option<Item> {
        let index = self.index(span.start);
        let token = self.tokens.get_mut(index).filter(|token| token.at == span.start.offset())?;
        token.item.take_if(|item| wanted(item))
    }

    fn word(&mut self, span: ast::Span) -> Option<Word> {
        match self.take(span, |item| matches!(item, Item::Word(_)))? {
            Item::Word(word) => Some(word),
            _ => None,
        }
    }

    fn words(&mut self, words: &[ast::Word]) -> Vec<Word> {
        words.iter().filter_map(|word| self.word(word.span)).collect()
    }

    fn name(&mut self, span: ast::Span) -> String {
        self.word(span).as_ref().and_then(bare).unwrap_or_default().to_owned()
    }

    fn span(&self, span: ast::Span) -> Span {
        let last = self.tokens.len().saturating_sub(1);
        let first = self.index(span.start).min(last);
        let end = self.index(span.end).saturating_sub(1).max(first);
        self.tokens.get(first..=end).map_or_else(Span::default, covering)
    }

    /// Joins the statements that pipes and connectors had joined.
    fn script(&mut self, list: &ast::StmtSeq) -> Script {
        let (mut script, mut statements) = (Script::new(), list.stmts.iter());
        while let Some((first, mut last)) = self.pipeline(&mut statements) {
            let mut rest = Vec::new();
            while statements.len() > 0
                && let Some(Item::Connector(connector)) =
                    self.joint(last, |item| matches!(item, Item::Connector(_)))
                && let Some((next, its_last)) = self.pipeline(&mut statements)
            {
                rest.push((connector, next));
                last = its_last;
            }
            let mut command = and_or(first, rest);
            if matches!(last.terminator, Some(ast::StmtTerminator::Background(_))) {
                command = plain(command.span, CommandKind::Subshell(vec![command]));
            }
            script.push(command);
        }
        script
    }

    fn joint(&mut self, after: &ast::Stmt, wanted: fn(&Item) -> bool) -> Option<Item> {
        self.take(after.terminator_span?, wanted)
    }

    /// The next pipeline, and its last statement.
    fn pipeline<'s>(
        &mut self,
        statements: &mut std::slice::Iter<'s, ast::Stmt>,
    ) -> Option<(Command, &'s ast::Stmt)> {
        let first = statements.next()?;
        let (mut command, mut last, mut stages) = (self.command(first), first, Vec::new());
        while statements.len() > 0 && self.joint(last, |item| matches!(item, Item::Pipe)).is_some()
        {
            last = statements.next()?;
            stages.push(std::mem::replace(&mut command, self.command(last)));
        }
        if let Some(head) = stages.first() {
            let span = Span { start: head.span.start, end: command.span.end };
            stages.push(command);
            command = plain(span, CommandKind::Pipeline(stages));
        }
        if first.negated {
            command = plain(command.span, CommandKind::Not(Box::new(command)));
        }
        Some((command, last))
    }

    fn command(&mut self, statement: &ast::Stmt) -> Command {
        let ends = statement.terminator_span.map_or(statement.span.end, |span| span.start);
        let whole = ast::Span::from_positions(statement.span.start, ends);
        let span = self.span(whole);
        let kind = match &statement.command {
            ast::Command::Simple(_) => {
                let (start, end) = (self.index(whole.start), self.index(ends));
                let is_gap = |token: &&Token| self.outline[token.at..].starts_with(' ');
                let gaps = self.tokens[end..].iter().take_while(is_gap).count();
                return simple(self.tokens.get_mut(start..end + gaps).unwrap_or_default());
            }
            ast::Command::Compound(compound) => self.compound(compound, span),
            ast::Command::Function(function) => {
                let entries = function.header.entries.first();
                let name = entries.map(|entry| self.name(entry.word.span)).unwrap_or_default();
                CommandKind::Function { name, body: Box::new(self.command(&function.body)) }
            }
            ast::Command::AnonymousFunction(function) => {
                CommandKind::Group(vec![self.command(&function.body)])
            }
            // An outline holds none of these. If it did, their words would be left over.
            ast::Command::Builtin(_) | ast::Command::Decl(_) | ast::Command::Binary(_) => {
                CommandKind::Group(Script::new())
            }
        };
        let redirect = |redirect: &ast::Redirect| match self
            .take(redirect.span, |item| matches!(item, Item::Redirect(_)))?
        {
            Item::Redirect(redirect) => Some(*redirect),
            _ => None,
        };
        Command { kind, redirects: statement.redirects.iter().filter_map(redirect).collect(), span }
    }

    fn compound(&mut self, compound: &ast::CompoundCommand, span: Span) -> CommandKind {
        use ast::CompoundCommand as Ast;
        match compound {
            Ast::Subshell(body) => CommandKind::Subshell(self.script(body)),
            Ast::BraceGroup(body) => CommandKind::Group(self.script(body)),
            Ast::If(it) => {
                let others = it.elif_branches.iter().map(|(condition, body)| (condition, body));
                let branches = std::iter::once((&it.condition, &it.then_branch))
                    .chain(others)
                    .map(|(condition, body)| (self.script(condition), self.script(body)))
                    .collect();
                let otherwise = it.else_branch.as_ref().map(|body| self.script(body));
                CommandKind::If { branches, otherwise: otherwise.unwrap_or_default() }
            }
            Ast::While(it) => CommandKind::Loop {
                condition: self.script(&it.condition),
                body: self.script(&it.body),
            },
            Ast::Until(it) => CommandKind::Loop {
                condition: self.script(&it.condition),
                body: self.script(&it.body),
            },
            Ast::ArithmeticFor(it) => CommandKind::Loop {
                condition: vec![plain(span, self.test(it.left_paren_span))],
                body: self.script(&it.body),
            },
            Ast::For(it) => CommandKind::For {
                variable: it.targets.first().map(|name| self.name(name.span)).unwrap_or_default(),
                items: it.words.as_ref().map_or_else(arguments, |words| self.words(words)),
                body: self.script(&it.body),
            },
            Ast::Select(it) => CommandKind::For {
                variable: self.name(it.variable_span),
                items: self.words(&it.words),
                body: self.script(&it.body),
            },
            Ast::Case(it) => CommandKind::Case {
                subject: self.word(it.word.span).unwrap_or(Word { parts: Vec::new() }),
                arms: it.cases.iter().map(|arm| self.arm(arm)).collect(),
            },
            Ast::Arithmetic(it) => self.test(it.left_paren_span),
            Ast::Coproc(it) => {
                it.name_span.map(|name| self.word(name));
                CommandKind::Subshell(vec![self.command(&it.body)])
            }
            Ast::Repeat(_)
            | Ast::Foreach(_)
            | Ast::Time(_)
            | Ast::Conditional(_)
            | Ast::Always(_) => CommandKind::Group(Script::new()),
        }
    }

    fn arm(&mut self, arm: &ast::CaseItem) -> (Vec<Word>, Script) {
        let patterns = arm.patterns.iter().filter_map(|pattern| self.word(pattern.span)).collect();
        (patterns, self.script(&arm.body))
    }

    fn test(&mut self, span: ast::Span) -> CommandKind {
        match self.take(span, |item| matches!(item, Item::Test(_))) {
            Some(Item::Test(words)) => CommandKind::Test(words),
            _ => CommandKind::Test(Vec::new()),
        }
    }

    /// Takes each run of left-over words for a command, so that what is plainly there is judged.
    fn salvage(&mut self) -> Script {
        let adjacent =
            |a: &Token, b: &Token| matches!(&self.outline[a.at..b.at], " " | "w " | "<w ");
        let runs = self.tokens.chunk_by_mut(adjacent);
        runs.filter(|run| run.iter().any(|token| token.item.is_some())).map(simple).collect()
    }
}

fn simple(tokens: &mut [Token]) -> Command {
    let (mut assignments, mut redirects) = (Vec::new(), Vec::new());
    let mut words = Vec::with_capacity(tokens.len());
    for token in tokens.iter_mut() {
        match token.item.take() {
            Some(Item::Word(word)) => words.push(word),
            Some(Item::Assignment(assignment)) => assignments.push(*assignment),
            Some(Item::Redirect(redirect)) => redirects.push(*redirect),
            other => token.item = other,
        }
    }
    Command { kind: CommandKind::Simple { assignments, words }, redirects, span: covering(tokens) }
}

fn covering(tokens: &[Token]) -> Span {
    let ends = tokens.first().zip(tokens.last());
    ends.map_or_else(Span::default, |(a, z)| Span { start: a.span.start, end: z.span.end })
}

fn and_or(first: Command, rest: Vec<(Connector, Command)>) -> Command {
    let Some((_, last)) = rest.last() else { return first };
    let span = Span { start: first.span.start, end: last.span.end };
    plain(span, CommandKind::AndOr { first: Box::new(first), rest })
}

fn plain(span: Span, kind: CommandKind) -> Command {
    Command { kind, redirects: Vec::new(), span }
}

/// `"$@"`
fn arguments() -> Vec<Word> {
    let kind = PartKind::Parameter { name: "@".to_owned(), all: false, operator: None };
    vec![Word { parts: vec![Part { kind, quoted: true }] }]
}
