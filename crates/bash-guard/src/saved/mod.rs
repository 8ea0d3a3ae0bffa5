//! The store of saved copies, in the project's private state folder.
//!
//! `saved/files/DIGEST` holds each content once. `saved/copies/ID.json` lists the files that one
//! command put at risk. `saved/usage.json` keeps the total size, so that saving never lists the store.

mod prune;
mod restore;

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use hook_core::files::{self, At, FileError};
use hook_core::state::{State, StateError, Stored};
use hook_core::{Project, log, text};
use jiff::Timestamp;
use prune::Usage;
use serde::{Deserialize, Serialize};

/// The most that is copied before one command.
pub(crate) const MAX_BYTES: u64 = 100 << 20;
pub(crate) const MAX_FILES: usize = 5000;
const MAX_STORE: u64 = 1 << 30;

const CONTENTS: &str = "saved/files";
const COPIES: &str = "saved/copies";
const USAGE: &str = "saved/usage.json";

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("it is over the limit for one copy of {} MiB or {MAX_FILES} files", MAX_BYTES >> 20)]
    TooLarge,
    #[error("the store of saved copies is full ({} GiB)", MAX_STORE >> 30)]
    Full,
    #[error("there is no saved copy `{0}` in this project; `bash-guard saved` lists them")]
    NoSuchCopy(String),
    #[error("the saved copy of {} is missing or damaged", .0.display())]
    Damaged(PathBuf),
    #[error("{} is now a folder; move it away first", .0.display())]
    InTheWay(PathBuf),
    #[error(transparent)]
    State(#[from] StateError),
    #[error(transparent)]
    File(#[from] FileError),
}

/// The files that one command put at risk.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Copy {
    pub id: String,
    pub time: Timestamp,
    pub command: String,
    pub files: Vec<SavedFile>,
}

impl Stored for Copy {
    const VERSION: u32 = 1;
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SavedFile {
    path: StoredPath,
    digest: String,
    pub size: u64,
    /// `None` for a symlink, whose content is where it points.
    mode: Option<u32>,
}

/// A file's name need not be text.
#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
enum StoredPath {
    Text(String),
    Bytes(Vec<u8>),
}

impl SavedFile {
    pub(crate) fn path(&self) -> &Path {
        match &self.path {
            StoredPath::Text(text) => Path::new(text),
            StoredPath::Bytes(bytes) => Path::new(OsStr::from_bytes(bytes)),
        }
    }

    /// Reads what is at `path` now.
    fn read(path: &Path) -> Result<(Self, Vec<u8>), FileError> {
        let metadata = path.symlink_metadata().at(path)?;
        let (content, mode) = if metadata.is_symlink() {
            (fs::read_link(path).at(path)?.into_os_string().into_encoded_bytes(), None)
        } else {
            let content = files::read_up_to(path, usize::MAX)?
                .ok_or(io::ErrorKind::NotFound.into())
                .at(path)?;
            (content, Some(metadata.permissions().mode() & 0o7777))
        };
        let path = path.to_str().map_or_else(
            || StoredPath::Bytes(path.as_os_str().as_bytes().into()),
            |text| StoredPath::Text(text.into()),
        );
        Ok((
            Self { path, digest: text::digest(&content), size: content.len() as u64, mode },
            content,
        ))
    }
}

pub(crate) struct Store(State);

/// Whether these files are within the limits for one copy.
pub(crate) fn fits(paths: &[&Path]) -> bool {
    let size = |path: &&Path| path.symlink_metadata().map_or(0, |file| file.len());
    paths.len() <= MAX_FILES && paths.iter().map(size).sum::<u64>() <= MAX_BYTES
}

impl Store {
    pub(crate) fn of(project: &Project) -> Result<Self, StoreError> {
        Ok(Self(project.state()?))
    }

    /// Copies files and symlinks, and returns the id. The same files with the same content get the
    /// same id, so saving them twice only makes the copy younger.
    pub(crate) fn save(&self, paths: &[&Path], command: &str) -> Result<String, StoreError> {
        if !fits(paths) {
            return Err(StoreError::TooLarge);
        }
        let _lock = self.0.lock(USAGE)?;
        let mut usage = self.usage()?;
        let copy = self.copy(paths, command, &mut usage);
        if usage.changed {
            self.0.write(USAGE, &usage)?;
        }
        copy
    }

    fn copy(
        &self,
        paths: &[&Path],
        command: &str,
        usage: &mut Usage,
    ) -> Result<String, StoreError> {
        let contents = self.0.folder(CONTENTS)?;
        let mut saved = Vec::new();
        for path in paths {
            let (file, content) = SavedFile::read(path)?;
            let stored = contents.join(&file.digest);
            if !matches!(files::read_up_to(&stored, usize::MAX), Ok(Some(kept)) if kept == content)
            {
                usage.add(file.size)?;
                files::replace(&stored, Some(0o600), |out| out.write_all(&content))?;
            }
            saved.push(file);
        }
        let id = text::digest(format!("{saved:?}"))[..10].to_owned();
        let name = copy_name(&id);
        if !self.0.path(&name).exists() {
            usage.add(saved.iter().map(|file| file.path().as_os_str().len() as u64 + 128).sum())?;
        }
        let command = log::redact(&text::clip(command, 300));
        self.0.write(
            &name,
            &Copy { id: id.clone(), time: Timestamp::now(), command, files: saved },
        )?;
        Ok(id)
    }

    /// Every copy that can be read, newest first, and what is wrong with the others.
    pub(crate) fn list(&self) -> (Vec<Copy>, Vec<StateError>) {
        let (mut copies, mut faults) = (Vec::<Copy>::new(), Vec::new());
        for entry in fs::read_dir(self.0.path(COPIES)).into_iter().flatten().flatten() {
            let Some(id) = entry
                .file_name()
                .to_str()
                .and_then(|name| Some(name.strip_suffix(".json")?.to_owned()))
            else {
                continue;
            };
            match self.0.read(&copy_name(&id)) {
                Ok(copy) => copies.extend(copy),
                Err(fault) => faults.push(fault),
            }
        }
        copies.sort_by_key(|copy| std::cmp::Reverse(copy.time));
        (copies, faults)
    }
}

fn copy_name(id: &str) -> String {
    format!("{COPIES}/{id}.json")
}
