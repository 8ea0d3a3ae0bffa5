//! Interpreters: their inline code, and the scripts and modules that they start.

use crate::table::prelude::*;

pub(super) const PROGRAMS: &[Program] =
    &[program("sed gsed").options("-e= -f= -i? --expression= --file= --in-place?").rules(&[
        on("-i|--in-place -e|-f|--expression|--file", Write(Operands, WriteMode::Edit)),
        on("-i|--in-place", Write(OperandsFrom(1), WriteMode::Edit)),
        on("", Reads),
    ])];

/// `python -m`.
pub(super) fn run_module(shell: &mut Shell, argv: &[String]) {
    shell.exec(argv);
}
