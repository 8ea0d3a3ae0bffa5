//! Code in other languages.

use super::Shell;
use crate::{Action, Loss};

impl Shell<'_> {
    /// Runs `text` as SQL. `database` is the word that names its file, if it is a local one.
    pub(crate) fn sql(&mut self, text: &str, database: Option<&str>) {
        let file = database.map(|word| self.target(word, super::Follow::Yes));
        let what = self.show(text);
        let loss = match what.to_lowercase().split_whitespace().next() {
            Some("drop") => Loss::SqlDrop,
            Some("delete") => Loss::SqlDeleteAll,
            _ => return self.run_unknown(text),
        };
        self.emit(Action::Destroy { loss, what, file });
    }

    /// Runs the file `path` as SQL.
    pub(crate) fn sql_file(&mut self, path: &str, database: Option<&str>) {
        match self.read(path) {
            Some(text) => self.in_script(path, |shell| shell.sql(&text, database)),
            None => self.run_unknown(path),
        }
    }

    /// Takes a whole command as SQL, if it starts as a destructive statement does.
    pub(super) fn bare_sql(&mut self, command: &str) -> bool {
        let mut words = command.split_ascii_whitespace().take(2).map(str::to_ascii_lowercase);
        let (Some(verb), Some(object)) = (words.next(), words.next()) else { return false };
        let is_sql = matches!(
            (verb.as_str(), object.as_str()),
            ("drop" | "truncate", "table") | ("drop", "database" | "schema") | ("delete", "from")
        );
        if is_sql {
            self.sql(command, None);
        }
        is_sql
    }
}
