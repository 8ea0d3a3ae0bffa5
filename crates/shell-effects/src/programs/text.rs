//! Text and inspection tools.

use crate::table::prelude::*;

pub(super) const PROGRAMS: &[Program] = &[
    program("head tail").options("-n= -c=").rules(&[on("$", Filters), on("", Reads)]),
    reads("wc date man"),
    program("ffmpeg").single_dash().rules(&[on("", Write(LastOperand, WriteMode::Overwrite))]),
];
