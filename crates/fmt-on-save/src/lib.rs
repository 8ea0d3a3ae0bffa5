//! Formats what the agent edits, with the project's own formatter.

mod format;

use std::process::ExitCode;
use std::time::Duration;

use hook_core::config::{self, Loaded};
use hook_core::files::FileError;
use hook_core::trigger::{Moment, ToolKind, Trigger};
use hook_core::{Context, Event, Hook, HookName, Verdict};
use hook_setup::{Probe, Program, Spec};

#[derive(Debug)]
pub struct FmtOnSave;

#[derive(Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {}

#[derive(Debug, clap::Subcommand)]
pub enum Command {}

impl Hook for FmtOnSave {
    const NAME: HookName = HookName::FmtOnSave;
    type Config = Config;
    type Error = FileError;

    fn decide(event: &Event, _: &Config, cx: &Context) -> Result<Verdict, FileError> {
        if let Event::Edited(edits) = event {
            edits.iter().try_for_each(|edit| format::file(&edit.path, &cx.project))?;
        }
        Ok(Verdict::pass())
    }
}

impl Program for FmtOnSave {
    const SPEC: &'static Spec = &Spec {
        name: Self::NAME,
        about: "Formats a coding agent's edits with the project's own formatter",
        triggers: &[Trigger {
            moment: Moment::AfterTool,
            tools: &[ToolKind::Edit],
            timeout: Duration::from_secs(60),
        }],
        agent_commands: &[],
        starter: "[fmt-on-save]\nenabled = false  # formatting is opt-in\n",
        probe: Probe::Edited("example.rs"),
        advice: |_| Vec::new(),
        caveats: &[],
        faults: |project| config::faults::<Config>(Self::NAME, project),
    };
    type Command = Command;

    fn run(command: Command, _: &Loaded<Config>, _: &Context) -> Result<ExitCode, FileError> {
        match command {}
    }
}
