//! Power, services and processes.

use crate::table::prelude::*;

pub(super) const PROGRAMS: &[Program] = &[
    program("reboot shutdown halt poweroff")
        .rules(&[on("-c", Reads), on("", Destroy(Loss::Power))]),
    program("init").rules(&[on("0|6", Destroy(Loss::Power))]),
    program("killall pkill")
        .rules(&[on("-9|-f", Destroy(Loss::ProcessesByName)), on("", Change(Domain::System))]),
    program("kill").rules(&[
        on("$ -9 -1", Destroy(Loss::AllProcesses)),
        on("", Destroy(Loss::ProcessesByName)).fed_by("pgrep -f").eg("kill $(pgrep -f node)"),
        on("", Change(Domain::System)),
    ]),
];
