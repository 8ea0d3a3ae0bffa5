//! The subcommands that are stop-gate's own.

mod save;
mod setup;

use std::num::NonZeroU32;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use hook_core::config::Loaded;
use hook_core::{Context, text};

use self::save::Choice;
use crate::check::{self, Check, Origin};
use crate::config::Config;
use crate::run::{Excuse, Outcome, Ran, Runner};
use crate::store::Store;
use crate::tree::Tree;
use crate::{Error, detect, message};

const NO_CHECKS: &str =
    "No checks are configured, and none were detected. Add one with `stop-gate setup`.";
/// How much of a failure `run` prints.
const ROOM: usize = 8000;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Choose the checks from a menu
    Setup,
    /// Save a check in the project's config, in place of one of the same name
    Set {
        /// Such as lint, build or test
        name: String,
        /// The command, as one quoted argument
        command: String,
        /// How long it may run [default: 60 for lint, else 120]
        #[arg(long, value_name = "SECONDS")]
        timeout: Option<NonZeroU32>,
    },
    /// Switch stop-gate off in this project, until the next `setup` or `set`
    Disable,
    /// Show the checks, and where each comes from
    List,
    /// Run all checks now, and exit with 1 if one fails or cannot run
    Run,
}

impl Command {
    pub(crate) fn run(self, config: &Loaded<Config>, cx: &Context) -> Result<ExitCode, Error> {
        match self {
            Self::Setup => setup::run(&config.section, cx)?,
            Self::Set { name, command, timeout } => {
                save::checks(
                    &[Choice { name, run: command, dir: None, timeout }],
                    &config.section,
                    cx,
                )?;
            }
            Self::Disable => save::disable(cx)?,
            Self::List => list(config, &Tree::of(cx)),
            Self::Run => return run(&config.section, cx),
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn all_checks(config: &Config, tree: &Tree) -> Vec<Check> {
    if config.check.is_empty() {
        detect::everything(tree, config)
    } else {
        check::configured(config, &tree.base)
    }
}

fn list(config: &Loaded<Config>, tree: &Tree) {
    if !config.enabled {
        println!(
            "stop-gate is disabled, so nothing runs at a stop. `stop-gate setup` turns it on."
        );
    }
    let checks = all_checks(&config.section, tree);
    if checks.is_empty() {
        println!("{NO_CHECKS}");
    }
    for check in checks {
        let why = match &check.origin {
            Origin::Configured { paths } if paths.is_empty() => "configured".to_owned(),
            Origin::Configured { paths } => {
                let paths = message::list(paths.iter().map(|path| path.as_str().to_owned()));
                format!("configured, for changes to {paths}")
            }
            Origin::Detected { why, obstacle: None, .. } => format!("detected from {why}"),
            Origin::Detected { why, obstacle: Some(obstacle), .. } => {
                format!("detected from {why}, but not run: {obstacle}")
            }
        };
        let (label, command) = (check.label(&tree.base), text::line(&check.run, 2000));
        println!(
            "{label}: {command}\n    {}; timeout {} s",
            text::line(&why, 400),
            check.timeout.as_secs()
        );
    }
}

fn run(config: &Config, cx: &Context) -> Result<ExitCode, Error> {
    let (tree, store) = (Tree::of(cx), Store::of(&cx.project));
    let (checks, base) = (all_checks(config, &tree), &tree.base);
    if checks.is_empty() {
        println!("{NO_CHECKS}");
    }
    let watch = |check: &Check, ran: Option<&Ran>| {
        let progress = match ran.map(|ran| (&ran.outcome, message::seconds(ran.elapsed))) {
            None => format!("running {}", check.command()),
            Some((Outcome::Passed, time)) => format!("passed in {time}"),
            Some((Outcome::Failed(_), time)) => format!("failed in {time}"),
            Some((Outcome::Unchecked(_) | Outcome::NotReached, _)) => "skipped".to_owned(),
        };
        println!("{}: {progress}", check.label(base));
    };
    // No host is waiting, so each check gets all of its time.
    let deadline = Instant::now() + checks.iter().map(|check| check.timeout * 2).sum::<Duration>();
    let runner = Runner { deadline, is_cold: &|_| false, is_known: &|_, _| false, watch: &watch };
    let mut code = ExitCode::SUCCESS;
    for mut ran in runner.run_all(&checks)? {
        ran.save_log(&store);
        match &ran.outcome {
            Outcome::Failed(failure) => {
                eprint!("\n{}", message::report(ran.check, failure, base, ROOM))
            }
            Outcome::Unchecked(excuse) => {
                eprintln!("{}", message::unchecked(ran.check, excuse, base))
            }
            Outcome::Passed | Outcome::NotReached => {}
        }
        if !matches!(ran.outcome, Outcome::Passed | Outcome::Unchecked(Excuse::NoTests)) {
            code = ExitCode::FAILURE;
        }
    }
    Ok(code)
}
