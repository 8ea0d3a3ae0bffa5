//! Test, build and lint runners.

use crate::table::prelude::*;

pub(super) const PROGRAMS: &[Program] = &[
    program("pytest jest tsc").rules(&[on("", Check)]),
    program("gradle gradlew").local().rules(&[on("test|build|check", Check).eg("./gradlew test")]),
];
