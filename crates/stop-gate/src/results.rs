//! What is known of each check in one work tree, across sessions.

use hook_core::state::Stored;
use serde::{Deserialize, Serialize};

use crate::output::Signature;

const MAX_CHECKS: usize = 256;
const MAX_PASSES: usize = 16;

/// The most recently run check comes last.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Results(Vec<Record>);

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Record {
    key: String,
    /// It has come to an end in time, so a timeout is no cold build.
    pub finished: bool,
    pub has_passed: bool,
    /// The snapshots that it passed on, the latest last.
    pub passes: Vec<String>,
    pub told: Option<Told>,
}

/// A failure that the user knows of.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Told {
    pub signature: Signature,
    /// The session and turn in which they heard of it.
    pub turn: (String, u64),
}

impl Stored for Results {
    const VERSION: u32 = 1;
}

impl Results {
    pub(crate) fn get(&self, key: &str) -> Option<&Record> {
        self.0.iter().find(|record| record.key == key)
    }

    pub(crate) fn edit(&mut self, key: &str) -> &mut Record {
        let record = match self.0.iter().position(|record| record.key == key) {
            Some(place) => self.0.remove(place),
            None => Record { key: key.to_owned(), ..Record::default() },
        };
        self.0.drain(..self.0.len().saturating_sub(MAX_CHECKS));
        self.0.push_mut(record)
    }
}

impl Record {
    pub(crate) fn pass(&mut self, snapshots: &[String]) {
        (self.finished, self.has_passed, self.told) = (true, true, None);
        self.passes.retain(|id| !snapshots.contains(id));
        self.passes.extend_from_slice(snapshots);
        self.passes.dedup();
        self.passes.drain(..self.passes.len().saturating_sub(MAX_PASSES));
    }
}
