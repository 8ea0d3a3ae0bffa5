//! The command line that the four Gatehouse hooks share: `install`, `uninstall`, `doctor` and `log`.

mod cli;
mod spec;

pub use cli::{Program, main};
pub use spec::{Probe, Spec};
