//! stop-gate's part of the state folder. All of it may be forgotten: the checks then run again.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::fs::{self, File, OpenOptions};
use std::io::Write;
use std::path::PathBuf;
use std::time::SystemTime;

use hook_core::Project;
use hook_core::files;
use hook_core::state::{Lock, State, StateError, Stored};

/// A folder of files of one kind.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Shelf {
    Sessions,
    /// What is known of each check, by work tree.
    Results,
    Stats,
    Snapshots,
    Logs,
}

impl Shelf {
    /// Its name, and how many files it holds before the older half goes.
    const fn layout(self) -> (&'static str, usize) {
        match self {
            Self::Sessions => ("stop-gate/sessions", 128),
            Self::Results => ("stop-gate/results", 128),
            Self::Stats => ("stop-gate/stats", 64),
            Self::Snapshots => ("stop-gate/snapshots", 256),
            Self::Logs => ("stop-gate/logs", 20),
        }
    }

    fn file(self, name: &str) -> String {
        format!("{}/{name}", self.layout().0)
    }
}

/// Never fails: it does without, and remembers the first cause.
#[derive(Debug)]
pub(crate) struct Store {
    state: Option<State>,
    fault: OnceCell<String>,
}

impl Store {
    pub(crate) fn of(project: &Project) -> Self {
        let mut store = Self { state: None, fault: OnceCell::new() };
        store.state = store.noting(project.state());
        store
    }

    /// Why something could not be stored.
    pub(crate) fn fault(&self) -> Option<&str> {
        self.fault.get().map(String::as_str)
    }

    /// Reads nothing after a fault, because what is there may be stale.
    pub(crate) fn read<T: Stored>(&self, shelf: Shelf, name: &str) -> Option<T> {
        match self.usable()?.read(&shelf.file(name)) {
            Err(StateError::Damaged { .. }) => None,
            read => self.noting(read)?,
        }
    }

    pub(crate) fn write<T: Stored>(&self, shelf: Shelf, name: &str, data: &T) {
        let Some(state) = self.usable() else { return };
        let is_new = !state.path(shelf.file(name)).exists();
        if self.noting(state.write(&shelf.file(name), data)).is_some() && is_new {
            prune(state, shelf);
        }
    }

    /// Marks a file as still in use, if it is there.
    pub(crate) fn touch(&self, shelf: Shelf, name: &str) -> bool {
        let file = self.usable().and_then(|state| File::open(state.path(shelf.file(name))).ok());
        file.is_some_and(|file| file.set_modified(SystemTime::now()).is_ok())
    }

    pub(crate) fn write_log(&self, name: &str, text: &str) -> Option<PathBuf> {
        let state = self.usable()?;
        let path = self.noting(state.folder(Shelf::Logs.layout().0))?.join(name);
        files::replace(&path, Some(0o600), |file| file.write_all(text.as_bytes())).ok()?;
        prune(state, Shelf::Logs);
        Some(path)
    }

    /// Held only while a session's file is rewritten.
    pub(crate) fn lock_sessions(&self) -> Option<Lock> {
        self.noting(self.usable()?.lock(Shelf::Sessions.layout().0))
    }

    /// The file to lock while a work tree's checks run.
    pub(crate) fn run_lock(&self, tree: &str) -> Option<File> {
        let name = Shelf::Results.file(&format!("{tree}.lock"));
        self.noting(self.usable()?.open(&name, OpenOptions::new().write(true).truncate(true)))
    }

    fn usable(&self) -> Option<&State> {
        self.state.as_ref().filter(|_| self.fault().is_none())
    }

    fn noting<T>(&self, result: Result<T, StateError>) -> Option<T> {
        result.map_err(|error| self.fault.set(error.to_string())).ok()
    }
}

fn prune(state: &State, shelf: Shelf) {
    let (folder, most) = shelf.layout();
    let mut files: Vec<_> =
        fs::read_dir(state.path(folder)).into_iter().flatten().flatten().collect();
    if files.len() > most {
        files.sort_by_cached_key(|file| Reverse(file.metadata().and_then(|m| m.modified()).ok()));
        for file in &files[most / 2..] {
            // Another hook may have been quicker.
            let _ = fs::remove_file(file.path());
        }
    }
}
