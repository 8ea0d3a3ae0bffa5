//! stop-gate with real tools, and in the real host.

mod host;
mod tools;
