//! Package managers.

use super::runners::{EXEC, script};
use crate::table::prelude::*;

pub(super) const PROGRAMS: &[Program] = &[
    program("npm").options("-w= --workspace= --prefix=").rules(&[
        on("exec|x", Sub(&EXEC)),
        on("run|run-script $", Reads),
        on("run|run-script *", With(script)),
        on("test|t|start|stop|restart", With(script)),
    ]),
    program("pnpm yarn bun").options("-C= -F= --dir= --cwd= --filter=").rules(&[
        on("exec|dlx|x", Sub(&EXEC)),
        on("run $", Reads),
        on("run *", With(script)),
        on("install|i|add|remove", Change(Domain::Packages)),
        on("*", With(script)),
    ]),
    program("uv poetry pipenv pdm hatch pipx").rules(&[on("run", Sub(&EXEC))]),
    program("bundle").rules(&[on("exec", Sub(&EXEC))]),
];
