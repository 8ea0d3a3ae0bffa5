//! Keeps the agent working until the checks pass.

mod checks;

use std::process::ExitCode;
use std::time::Duration;

use hook_core::config::{self, EditError, Editor, Loaded};
use hook_core::trigger::{Moment, Trigger};
use hook_core::{Context, Event, Hook, HookName, Verdict};
use hook_setup::{Probe, Program, Spec};

use crate::checks::Check;

#[derive(Debug)]
pub struct StopGate;

#[derive(Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    check: Vec<Check>,
}

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Save a check in the project's config
    Set { name: String, command: String },
}

impl Hook for StopGate {
    const NAME: HookName = HookName::StopGate;
    type Config = Config;
    type Error = EditError;

    fn decide(event: &Event, config: &Config, cx: &Context) -> Result<Verdict, EditError> {
        let Event::Stop(stop) = event else { return Ok(Verdict::pass()) };
        let root = cx.project.root();
        let checks =
            if config.check.is_empty() { checks::detect(root) } else { config.check.clone() };
        let failure =
            checks.iter().filter(|_| !stop.after_block).find_map(|check| check.failure(root));
        Ok(failure.map_or_else(Verdict::pass, |report| Verdict::deny("check-failed", report)))
    }
}

impl Program for StopGate {
    const SPEC: &'static Spec = &Spec {
        name: Self::NAME,
        about: "Keeps a coding agent working until lint, build and tests pass",
        triggers: &[
            Trigger { moment: Moment::Stop, tools: &[], timeout: Duration::from_secs(1800) },
            Trigger { moment: Moment::SessionStart, tools: &[], timeout: Duration::from_secs(30) },
            Trigger { moment: Moment::Prompt, tools: &[], timeout: Duration::from_secs(30) },
        ],
        agent_commands: &[],
        starter: "[stop-gate]\n# With no checks here, they are detected. Add one with: stop-gate set lint 'COMMAND'\n",
        probe: Probe::Stop,
        advice: |_| Vec::new(),
        caveats: &[],
        faults: |project| config::faults::<Config>(Self::NAME, project),
    };
    type Command = Command;

    fn run(
        Command::Set { name, command }: Command,
        config: &Loaded<Config>,
        cx: &Context,
    ) -> Result<ExitCode, EditError> {
        let others = config.section.check.iter().filter(|check| check.name != name).cloned();
        let tables = others
            .chain([Check { name: name.clone(), run: command }])
            .map(|check| toml_edit::Table::from_iter([("name", check.name), ("run", check.run)]));
        let mut editor = Editor::open(&cx.project.root().join(config::PROJECT_FILE))?;
        editor
            .section(Self::NAME)?
            .insert("check", toml_edit::Item::ArrayOfTables(tables.collect()));
        editor.save()?;
        println!("Saved the check `{name}` in {}.", config::PROJECT_FILE);
        Ok(ExitCode::SUCCESS)
    }
}
