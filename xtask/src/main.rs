//! Builds, installs, packages and measures the hooks.

fn main() {}
