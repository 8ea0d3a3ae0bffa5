//! What SQL, or a script for a database client, would do: [`sql`].

mod client;
mod condition;
mod statement;
mod token;

use std::collections::BTreeMap;

use self::token::{Token, tokenize};
use super::Step;
use crate::{Limit, Unknown};

/// Statements in strings in statements: each level reads its text again.
const MAX_DEPTH: usize = 4;
/// How often a line that looks like a client's command may turn out to be inside a string.
const MAX_RETRIES: usize = 8;

/// Decides how text is quoted, and which commands the client adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SqlDialect {
    Postgres,
    /// MySQL, MariaDB and ClickHouse.
    MySql,
    /// SQLite and DuckDB.
    Sqlite,
    Other,
}

pub(crate) fn sql(text: &str, dialect: SqlDialect) -> Vec<Step> {
    let mut session = Session {
        dialect,
        steps: Vec::new(),
        created: BTreeMap::new(),
        transaction: None,
        in_routine: false,
        depth: 0,
    };
    session.script(text.trim_start_matches('\u{feff}'));
    session.steps
}

struct Session {
    dialect: SqlDialect,
    steps: Vec<Step>,
    /// What this text itself made, and whether it is temporary.
    created: BTreeMap<String, bool>,
    /// How many steps there were when the open transaction began.
    transaction: Option<usize>,
    /// Inside the body of a trigger or procedure, which is stored and not run.
    in_routine: bool,
    depth: usize,
}

impl Session {
    /// Takes out the lines that are for the client, since their quotes need not match.
    fn script(&mut self, text: &str) {
        if self.depth >= MAX_DEPTH {
            return self.steps.push(Step::Unknown(Unknown::Limit(Limit::Nesting)));
        }
        self.depth += 1;
        let (mut start, mut end, mut retries, mut in_rows) = (0, 0, 0, false);
        for whole in text.split_inclusive('\n') {
            let (pending, line) = (&text[start..end], whole.trim());
            end += whole.len();
            if in_rows {
                (in_rows, start) = (line != "\\.", end);
            } else if retries < MAX_RETRIES && client::starts_line(line, pending, self.dialect) {
                let (tokens, complete) = tokenize(pending, self.dialect);
                if complete {
                    let last = self.statements(&tokens);
                    in_rows = client::starts_rows(line);
                    self.client_line(line, last);
                    start = end;
                }
                retries += usize::from(!complete);
            }
        }
        self.plain(&text[start..]);
        self.depth -= 1;
    }

    fn plain(&mut self, text: &str) {
        let (tokens, complete) = tokenize(text, self.dialect);
        self.statements(&tokens);
        if !complete {
            self.steps.push(Step::unfamiliar("SQL with an unmatched quote"));
        }
    }

    /// Returns the last statement, which a client's command may go on to use.
    fn statements<'t>(&mut self, tokens: &'t [Token]) -> &'t [Token] {
        let mut last: &[Token] = &[];
        let ends = |token: &Token| token.is(";") || matches!(token, Token::Client(_));
        for piece in tokens.split_inclusive(ends) {
            let statement = piece.split(ends).next().unwrap_or_default();
            if !statement.is_empty() {
                self.statement(statement);
                last = statement;
            }
            if let Some(Token::Client(line)) = piece.last() {
                self.client_line(line, std::mem::take(&mut last));
            }
        }
        last
    }
}
