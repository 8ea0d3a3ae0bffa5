//! What the command has run so far: [`Shell::earlier`].

use super::Shell;
use crate::Invocation;

/// Looking further back would make long scripts take quadratic time.
const WINDOW: usize = 64;

impl Shell<'_> {
    /// The programs that were started last, the latest first.
    pub(crate) fn earlier(&self) -> impl Iterator<Item = &Invocation> {
        self.analysis.invocations.iter().rev().take(WINDOW)
    }
}
