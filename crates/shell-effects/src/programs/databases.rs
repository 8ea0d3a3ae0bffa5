//! Database clients.

use crate::table::prelude::*;

pub(super) const PROGRAMS: &[Program] = &[
    program("psql").options("-c= -f= -d= -h= -p= -U= --command= --file=").rules(&[
        on("-c|--command", Sql(Value("-c|--command"))),
        on("-f|--file", SqlFile(Value("-f|--file"))),
        on("", Sql(Stdin)),
    ]),
    program("sqlite3").single_dash().rules(&[on("-readonly", Reads), on("", Sql(OperandsFrom(1)))]),
];
