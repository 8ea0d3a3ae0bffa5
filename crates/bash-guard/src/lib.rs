//! Stops commands that would destroy what cannot be got back.

use std::convert::Infallible;
use std::process::ExitCode;
use std::time::Duration;

use hook_core::config::{self, Loaded};
use hook_core::event::{Tool, ToolAction};
use hook_core::trigger::{Moment, ToolKind, Trigger};
use hook_core::{Context, Event, Hook, HookName, Verdict, protect};
use hook_setup::{Probe, Program, Spec};

#[derive(Debug)]
pub struct BashGuard;

#[derive(Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {}

#[derive(Debug, clap::Subcommand)]
pub enum Command {}

impl Hook for BashGuard {
    const NAME: HookName = HookName::BashGuard;
    type Config = Config;
    type Error = Infallible;

    fn decide(event: &Event, _: &Config, cx: &Context) -> Result<Verdict, Infallible> {
        Ok(match event {
            Event::BeforeTool(Tool { action: ToolAction::Files(files), .. }) => {
                protect::files(cx, files).into()
            }
            _ => Verdict::pass(),
        })
    }
}

impl Program for BashGuard {
    const SPEC: &'static Spec = &Spec {
        name: Self::NAME,
        about: "Stops a coding agent's commands that would destroy what you cannot get back",
        triggers: &[Trigger {
            moment: Moment::BeforeTool,
            tools: &[ToolKind::Shell, ToolKind::Edit, ToolKind::Notebook, ToolKind::ExitWorktree],
            timeout: Duration::from_secs(30),
        }],
        agent_commands: &[],
        starter: "[bash-guard]\n",
        probe: Probe::Command("git reset --hard"),
        advice: |_| Vec::new(),
        caveats: &["PowerShell commands are not analysed."],
        faults: |project| config::faults::<Config>(Self::NAME, project),
    };
    type Command = Command;

    fn run(command: Command, _: &Loaded<Config>, _: &Context) -> Result<ExitCode, Infallible> {
        match command {}
    }
}
