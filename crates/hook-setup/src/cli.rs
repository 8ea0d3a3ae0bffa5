//! The entry point of every hook binary.

use std::fmt::Display;
use std::process::ExitCode;

use clap::{FromArgMatches, Subcommand};
use hook_core::config::{self, Loaded};
use hook_core::host::Session;
use hook_core::{Context, Hook, Project, paths};

use crate::Spec;

/// A hook with its registration and its own subcommands.
pub trait Program: Hook {
    const SPEC: &'static Spec;
    type Command: Subcommand;

    /// An error is printed, and the exit code is then 1.
    fn run(
        command: Self::Command,
        config: &Loaded<Self::Config>,
        cx: &Context,
    ) -> Result<ExitCode, Self::Error>;
}

/// With no arguments, acts as the hook. That path never builds the argument parser.
pub fn main<P: Program>() -> ExitCode {
    if std::env::args_os().len() <= 1 {
        return hook_core::run::<P>();
    }
    let cli = clap::Command::new(P::NAME.as_str()).version(env!("CARGO_PKG_VERSION"));
    let matches =
        P::Command::augment_subcommands(cli).about(P::SPEC.about).long_about(None).get_matches();
    let command = P::Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());

    let cwd = paths::current_dir();
    let project = Project::find(&cwd);
    let config = config::load(P::NAME, &project);
    for problem in &config.problems {
        eprintln!("{}: {problem}", P::NAME);
    }
    let cx = Context {
        hook: P::NAME,
        project,
        cwd,
        session: Session::default(),
        logging: config.log,
        payload: "",
    };
    finish::<P>(P::run(command, &config, &cx))
}

fn finish<P: Program>(result: Result<ExitCode, impl Display>) -> ExitCode {
    result.unwrap_or_else(|error| {
        eprintln!("{}: {error}", P::NAME);
        ExitCode::FAILURE
    })
}
