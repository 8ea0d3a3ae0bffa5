//! Holds edits until a reviewed plan is approved.

mod locked;

use std::process::ExitCode;
use std::time::Duration;

use hook_core::config::{self, Loaded};
use hook_core::files::FileError;
use hook_core::gate::{self, Gate};
use hook_core::paths::Pattern;
use hook_core::trigger::{Moment, ToolKind, Trigger};
use hook_core::{Context, Event, Hook, HookName, Verdict};
use hook_setup::{Probe, Program, Spec};

#[derive(Debug)]
pub struct PlanGate;

#[derive(Debug, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    plan: String,
    writable: Vec<Pattern>,
}

impl Default for Config {
    fn default() -> Self {
        Self { plan: "PLAN.md".to_owned(), writable: Vec::new() }
    }
}

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Show the state of the gate
    Status,
}

impl Hook for PlanGate {
    const NAME: HookName = HookName::PlanGate;
    type Config = Config;
    type Error = FileError;

    fn decide(event: &Event, config: &Config, cx: &Context) -> Result<Verdict, FileError> {
        let gate = Gate::read(&cx.project)?;
        Ok(match event {
            Event::BeforeTool(tool) => locked::judge(tool, gate, config, cx).into(),
            Event::SessionStart(_) if gate != Gate::Approved => {
                Verdict::pass().tell_agent(locked::next_step(gate, config))
            }
            _ => Verdict::pass(),
        })
    }
}

const TIMEOUT: Duration = Duration::from_secs(60);

impl Program for PlanGate {
    const SPEC: &'static Spec = &Spec {
        name: Self::NAME,
        about: "Holds a coding agent's edits until a reviewed plan is approved",
        triggers: &[
            Trigger {
                moment: Moment::BeforeTool,
                tools: &[
                    ToolKind::Edit,
                    ToolKind::Notebook,
                    ToolKind::Shell,
                    ToolKind::PowerShell,
                    ToolKind::Schedule,
                    ToolKind::ExitPlanMode,
                    ToolKind::Mcp,
                ],
                timeout: TIMEOUT,
            },
            Trigger {
                moment: Moment::AfterTool,
                tools: &[ToolKind::ExitPlanMode],
                timeout: TIMEOUT,
            },
            Trigger { moment: Moment::SessionStart, tools: &[], timeout: TIMEOUT },
            Trigger { moment: Moment::Prompt, tools: &[], timeout: TIMEOUT },
        ],
        agent_commands: &["review", "status"],
        starter: "[plan-gate]\n# plan = \"PLAN.md\"\n# writable = [\"docs/\"]  # more paths that stay open while planning\n",
        probe: Probe::Edit("example.txt"),
        advice: |project| match Gate::read(project) {
            Ok(Gate::Approved) => Vec::new(),
            _ => {
                vec![format!("Edits are now locked. To open them: echo APPROVED > {}", gate::FILE)]
            }
        },
        caveats: &[],
        faults: |project| config::faults::<Config>(Self::NAME, project),
    };
    type Command = Command;

    fn run(
        Command::Status: Command,
        _: &Loaded<Config>,
        cx: &Context,
    ) -> Result<ExitCode, FileError> {
        println!("{}", Gate::read(&cx.project)?.word());
        Ok(ExitCode::SUCCESS)
    }
}
