//! Keeps the store within its bound, without dropping anything that is still young.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;

use hook_core::files;
use hook_core::state::{StateError, Stored};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{CONTENTS, COPIES, MAX_STORE, Store, StoreError, USAGE, copy_name};

const KEPT_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);
const PRUNED_EVERY: SignedDuration = SignedDuration::from_hours(6);
/// What even the smallest file takes on disk.
const BLOCK: u64 = 4096;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Usage {
    bytes: u64,
    pruned: Timestamp,
    #[serde(skip)]
    pub changed: bool,
}

impl Stored for Usage {
    const VERSION: u32 = 1;
}

impl Usage {
    /// Books the room for one more file.
    pub(super) fn add(&mut self, size: u64) -> Result<(), StoreError> {
        let bytes = self.bytes.saturating_add(size.next_multiple_of(BLOCK));
        if bytes > MAX_STORE {
            return Err(StoreError::Full);
        }
        (self.bytes, self.changed) = (bytes, true);
        Ok(())
    }
}

impl Store {
    /// The store's size, after pruning it if that is due. The caller holds the lock.
    pub(super) fn usage(&self) -> Result<Usage, StoreError> {
        let now = Timestamp::now();
        match self.0.read::<Usage>(USAGE) {
            Ok(Some(usage)) if now.duration_since(usage.pruned).abs() < PRUNED_EVERY => Ok(usage),
            Ok(_) | Err(StateError::Damaged { .. }) => {
                Ok(Usage { bytes: self.prune(now)?, pruned: now, changed: true })
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Drops old copies and the contents that only they held, and returns the size of the rest.
    fn prune(&self, now: Timestamp) -> Result<u64, StoreError> {
        let (copies, unreadable) = self.list();
        let mut held = HashSet::new();
        for copy in copies {
            if now.duration_since(copy.time) > KEPT_FOR {
                files::remove(&self.0.path(copy_name(&copy.id)))?;
            } else {
                held.extend(copy.files.into_iter().map(|file| OsString::from(file.digest)));
            }
        }
        let entries = |folder| fs::read_dir(self.0.path(folder)).into_iter().flatten().flatten();
        // A copy that cannot be read, such as a newer version's, may hold any of them.
        if unreadable.is_empty() {
            entries(CONTENTS)
                .filter(|entry| !held.contains(&entry.file_name()))
                .try_for_each(|entry| files::remove(&entry.path()))?;
        }
        let sizes =
            entries(CONTENTS).chain(entries(COPIES)).filter_map(|entry| entry.metadata().ok());
        Ok(sizes.map(|file| file.len().next_multiple_of(BLOCK)).sum())
    }
}
