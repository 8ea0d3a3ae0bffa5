//! Database clients.

use crate::table::prelude::*;

pub(super) const PROGRAMS: &[Program] = &[
    program("psql").options("-c= -f= -d= -h= -p= -U= --command= --file=").rules(&[
        on("-c|--command", Sql(Value("-c|--command"), SqlDialect::Postgres)),
        on("-f|--file", SqlFile(Value("-f|--file"), SqlDialect::Postgres)),
        on("", Sql(Stdin, SqlDialect::Postgres)),
    ]),
    program("sqlite3").single_dash().rules(&[on("-readonly", Reads), on("", With(sqlite))]),
];

fn sqlite(shell: &mut Shell, args: &Args) {
    let Some((file, texts)) = args.operands.split_first() else { return };
    texts.iter().for_each(|text| shell.sql(text, SqlDialect::Sqlite, Some(file)));
}
