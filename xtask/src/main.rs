//! Builds, installs, packages and measures the hooks.

mod build;
mod e2e;
mod install;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::install::{Binaries, Selection};

/// Builds, installs, packages and measures the hooks
#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the hooks, copy them into a project and register them
    Install {
        #[command(flatten)]
        selection: Selection,
        /// Turn formatting on, as naming fmt-on-save does
        #[arg(long)]
        fmt: bool,
        #[command(flatten)]
        binaries: Binaries,
    },
    /// Remove the hooks' registrations and binaries, and keep the config
    Uninstall(Selection),
    /// Print the registrations, and change nothing
    Settings(Selection),
    /// Find what keeps the hooks from working, with the fix for each
    Doctor {
        /// The project [default: the one that holds the working directory]
        #[arg(long, value_name = "DIR")]
        project: Option<PathBuf>,
    },
    /// Test the hooks in the real hosts and with the real tools, which it installs
    E2e(e2e::Args),
}

fn main() -> ExitCode {
    hook_setup::until_stdout_closes(|| {
        run(Task::parse()).unwrap_or_else(|error| {
            eprintln!("xtask: {error:#}");
            ExitCode::FAILURE
        })
    })
}

fn run(task: Task) -> Result<ExitCode> {
    match task {
        Task::Install { selection, fmt, binaries } => {
            return install::install(&selection, &binaries, fmt);
        }
        Task::Doctor { project } => return install::doctor(project),
        Task::E2e(args) => e2e::run(&args)?,
        Task::Uninstall(selection) => {
            hook_setup::uninstall(&selection.specs(), &selection.options)?
        }
        Task::Settings(selection) => {
            print!("{}", hook_setup::registrations(&selection.specs(), &selection.options)?)
        }
    }
    Ok(ExitCode::SUCCESS)
}
