//! Database clients.

use crate::table::prelude::*;

pub(super) const PROGRAMS: &[Program] = &[
    program("psql").options("-c= -f= -d= -h= -p= -U= --command= --file=").rules(&[
        on("-c|--command", Sql(Value("-c|--command"), SqlDialect::Postgres)),
        on("-f|--file", SqlFile(Value("-f|--file"), SqlDialect::Postgres)),
        on("", Sql(Stdin, SqlDialect::Postgres)),
    ]),
    program("sqlite3")
        .single_dash()
        .rules(&[on("-readonly", Reads), on("", Sql(OperandsFrom(1), SqlDialect::Sqlite))]),
];
