//! Brings a saved copy back.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use hook_core::files::{self, At};
use hook_core::text;

use super::{CONTENTS, Copy, SavedFile, Store, StoreError, copy_name};

pub(crate) struct Restored {
    pub copy: Copy,
    /// The id of a new copy, of the files that stood in the way.
    pub displaced: Option<String>,
}

impl Store {
    /// Changes nothing unless the whole copy is intact and all that it would replace is saved.
    pub(crate) fn restore(&self, id: &str) -> Result<Restored, StoreError> {
        let stored = if id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            self.0.read(&copy_name(id))?
        } else {
            None
        };
        let copy: Copy = stored.ok_or_else(|| StoreError::NoSuchCopy(text::line(id, 40)))?;
        let contents =
            copy.files.iter().map(|file| self.content(file)).collect::<Result<Vec<_>, _>>()?;

        let mut newer = Vec::new();
        for file in &copy.files {
            match file.path().symlink_metadata() {
                Ok(now) if now.is_dir() => {
                    return Err(StoreError::InTheWay(file.path().to_owned()));
                }
                Ok(_) if SavedFile::read(file.path())?.0.digest != file.digest => {
                    newer.push(file.path())
                }
                _ => {}
            }
        }
        let displaced = (!newer.is_empty())
            .then(|| self.save(&newer, &format!("bash-guard restore {id}")))
            .transpose()?;
        for (file, content) in copy.files.iter().zip(&contents) {
            put_back(file.path(), file.mode, content)?;
        }
        Ok(Restored { copy, displaced })
    }

    fn content(&self, file: &SavedFile) -> Result<Vec<u8>, StoreError> {
        let content = files::read_up_to(&self.0.path(CONTENTS).join(&file.digest), usize::MAX)?;
        content
            .filter(|content| text::digest(content) == file.digest)
            .ok_or_else(|| StoreError::Damaged(file.path().to_owned()))
    }
}

fn put_back(path: &Path, mode: Option<u32>, content: &[u8]) -> Result<(), StoreError> {
    if let Some(dir) = path.parent() {
        fs::create_dir_all(dir).at(dir)?;
    }
    if mode.is_some() {
        return Ok(files::replace(path, mode, |out| out.write_all(content))?);
    }
    files::remove(path)?;
    Ok(std::os::unix::fs::symlink(OsStr::from_bytes(content), path).at(path)?)
}
