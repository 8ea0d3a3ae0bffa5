//! Programs that talk to other machines.

use crate::table::prelude::*;

pub(super) const PROGRAMS: &[Program] = &[program("curl")
    .options("-o= --output=")
    .rules(&[on("-o|--output", DownloadsTo(Value("-o|--output"))), on("", Downloads)])];
