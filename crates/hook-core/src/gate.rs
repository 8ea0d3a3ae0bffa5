//! The gate file, whose first line says whether edits may go ahead.

use crate::Project;
use crate::files::{self, FileError};

/// Relative to the project.
pub const FILE: &str = ".claude/plan-gate.txt";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    /// The file is absent, or says anything else.
    Locked,
    InReview,
    Approved,
    RolledBack,
}

impl Gate {
    pub fn read(project: &Project) -> Result<Self, FileError> {
        Ok(files::read_text(&project.root().join(FILE))?
            .map_or(Self::Locked, |text| Self::parse(&text)))
    }

    pub fn parse(text: &str) -> Self {
        let word = text.trim_start().lines().next().unwrap_or_default().trim();
        let mut states = [Self::InReview, Self::Approved, Self::RolledBack].into_iter();
        states.find(|state| state.word().eq_ignore_ascii_case(word)).unwrap_or(Self::Locked)
    }

    pub const fn word(self) -> &'static str {
        match self {
            Self::Locked => "LOCKED",
            Self::InReview => "IN_REVIEW",
            Self::Approved => "APPROVED",
            Self::RolledBack => "ROLLED_BACK",
        }
    }
}
