//! The installed hooks in the real Claude Code.

mod basics;
mod places;
mod plan;
