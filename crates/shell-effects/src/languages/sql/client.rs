//! The commands that psql, mysql, sqlite3 and sqlcmd add to SQL: [`Session::client_line`].

use super::token::Token;
use super::{Session, SqlDialect};
use crate::languages::text::Text;
use crate::languages::{Step, listed};
use crate::{Domain, Loss, WriteMode};

const READS: &str = "\\d* \\l \\l+ \\list* \\z \\x \\a \\t \\c \\connect \\conninfo \\q \\quit \\h \\? \
    \\echo \\qecho \\warn \\set \\unset \\pset \\timing \\encoding \\sf* \\sv* \\f \\H \\p \\r \\s \\u \
    \\if \\elif \\else \\endif \\gset \\gdesc \\watch \\crosstabview \\restrict \\unrestrict \\. \
    .tables .table .schema .fullschema .indexes .indices .databases .dbinfo .dump .mode .header* \
    .width .separator .nullvalue .timer .timeout .echo .print .quit .exit .help .show .stats .eqp \
    .explain .bail .changes .version .sha3sum .lint .maxrows .maxwidth .recover go delimiter :setvar";

/// Whether this line is for the client. `pending` is the SQL before it.
pub(super) fn starts_line(line: &str, pending: &str, dialect: SqlDialect) -> bool {
    let first = line.split_whitespace().next().unwrap_or_default();
    let is = |words: &str| words.split(' ').any(|word| word.eq_ignore_ascii_case(first));
    let between_statements = || {
        let mut lines = pending.lines().rev().map(str::trim);
        let last = lines.find(|line| !line.is_empty() && !line.starts_with("--"));
        last.is_none_or(|line| line.contains(';'))
    };
    line.starts_with('\\')
        || match dialect {
            SqlDialect::Postgres => starts_rows(line),
            SqlDialect::MySql => is("source system tee delimiter") && between_statements(),
            SqlDialect::Sqlite => line.starts_with('.') && between_statements(),
            SqlDialect::Other => line.starts_with("!!") || is("go :r :out :setvar"),
        }
}

/// Whether rows of data follow this line.
pub(super) fn starts_rows(line: &str) -> bool {
    let copies =
        line.trim_start_matches('\\').get(..5).is_some_and(|it| it.eq_ignore_ascii_case("copy "));
    copies && line.to_lowercase().contains(" from stdin")
}

impl Session {
    /// `query` is the statement before the line.
    pub(super) fn client_line(&mut self, line: &str, query: &[Token]) {
        if let Some(command) = ["\\!", "!!"].iter().find_map(|mark| line.strip_prefix(mark)) {
            return self.steps.push(Step::Shell(command.trim().to_owned()));
        }
        let (name, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let name = if name.starts_with('\\') { name.to_owned() } else { name.to_lowercase() };
        let (name, rest) = (name.trim_end_matches(';'), rest.trim());
        match name {
            ".shell" | ".system" | "system" => {
                return self.steps.push(Step::Shell(rest.to_owned()));
            }
            "\\copy" | "copy" => return self.plain(&format!("copy {rest}")),
            "\\g" | "\\G" if self.dialect == SqlDialect::MySql => return self.script(rest),
            _ => {}
        }
        // psql runs what is in backticks, and takes more commands, or SQL, on the same line.
        let commands = rest.split('`').skip(1).step_by(2).filter(|_| name.starts_with('\\'));
        self.steps.extend(commands.map(|command| Step::Shell(command.to_owned())));
        let next =
            rest.find('\\').filter(|&at| name.starts_with('\\') && !rest[..at].contains('\''));
        let (argument, more) = rest.split_at(next.unwrap_or(rest.len()));
        self.client_command(name, argument.trim(), query);
        if !more.is_empty() {
            self.script(more.strip_prefix("\\\\").unwrap_or(more));
        }
    }

    fn client_command(&mut self, name: &str, argument: &str, query: &[Token]) {
        let argument = argument.trim_end_matches(';').trim_matches(['\'', '"']);
        let last = argument.rsplit(' ').next().unwrap_or_default().trim_matches(['\'', '"']);
        let includes = listed("\\i \\ir \\include \\include_relative \\. .read source :r", name);
        let writes = listed("\\o \\out \\w \\write \\g \\gx .output .once .log :out", name);
        let path = |path: &str| Text::from(path).expand_tilde().word();
        self.steps.push(match name {
            _ if (includes || writes) && argument.starts_with('|') => {
                Step::Shell(argument[1..].to_owned())
            }
            _ if includes && !argument.is_empty() => Step::Include(path(argument)),
            _ if writes && matches!(argument, "" | "stdout" | "stderr" | "off") => return,
            _ if writes || listed(".backup .save .clone", name) => {
                Step::Write { path: path(last), mode: WriteMode::Overwrite }
            }
            "tee" | "\\T" => Step::Write { path: path(argument), mode: WriteMode::Add },
            "\\gexec" => {
                self.steps.push(Step::Change(Domain::Data));
                return self.generated(query);
            }
            ".import" => Step::Change(Domain::Data),
            ".restore" => Step::Destroy { loss: Loss::Data, what: name.to_owned(), file: None },
            ".open" if argument.starts_with("--new") => {
                Step::Write { path: path(last), mode: WriteMode::Overwrite }
            }
            _ if listed(READS, name) || name == ".open" => return,
            _ => Step::unfamiliar(name),
        });
    }
}
