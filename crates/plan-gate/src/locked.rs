//! What may happen while the gate is closed.

use std::path::Path;

use hook_core::event::{Tool, ToolAction};
use hook_core::gate::{self, Gate};
use hook_core::{Context, Decision, Objection, ThisMachine, host, paths, protect, text};
use shell_effects::{Action, GitAction, Place, Target, Task};

use crate::Config;

pub(crate) fn judge(tool: &Tool, gate: Gate, config: &Config, cx: &Context) -> Decision {
    let refusal = |what: String| {
        let reason =
            format!("plan-gate stopped {what} (plan-required).\n{}", next_step(gate, config));
        Decision::Deny(Objection { rule: "plan-required".into(), reason })
    };
    match &tool.action {
        ToolAction::Files(files) => {
            let mut resolved = files.iter().map(|file| paths::resolve(file));
            let held = resolved.find(|file| gate != Gate::Approved && !is_open(file, config, cx));
            let held = held.map_or(Decision::Pass, |file| {
                refusal(format!("a change to {}", cx.project.show(&file)))
            });
            protect::files(cx, files).or_stricter(held)
        }
        ToolAction::Shell(command) => {
            let analysis = shell_effects::analyze(command, &cx.cwd, &ThisMachine);
            let held = analysis.effects.iter().filter(|_| gate != Gate::Approved).map(|effect| {
                let part = text::line(
                    command.get(effect.span.start..effect.span.end).unwrap_or(command),
                    160,
                );
                match &effect.action {
                    Action::Write { target, .. } | Action::Delete { target, .. }
                        if effect.place == Place::Here && is_open_target(target, config, cx) =>
                    {
                        Decision::Pass
                    }
                    Action::Run(Task::Check) | Action::Git { action: GitAction::Fetch, .. } => {
                        Decision::Pass
                    }
                    Action::Run(_) | Action::Unknown(_) => {
                        let reason = format!(
                            "plan-gate cannot tell whether `{part}` only reads.\n{}",
                            next_step(gate, config)
                        );
                        Decision::Ask(Objection { rule: "unknown-command".into(), reason })
                    }
                    _ => refusal(format!("`{part}`")),
                }
            });
            held.fold(protect::command(cx, command, &analysis), Decision::or_stricter)
        }
        _ => Decision::Pass,
    }
}

fn is_open_target(target: &Target, config: &Config, cx: &Context) -> bool {
    match target {
        Target::Exact(path) | Target::Glob { dir: path, .. } | Target::Under { dir: path, .. } => {
            is_open(path, config, cx)
        }
        other => *other == Target::Temporary,
    }
}

pub(crate) fn next_step(gate: Gate, config: &Config) -> String {
    let (state, plan, file) = (gate.word(), &config.plan, gate::FILE);
    format!(
        "The gate is {state}. Write a plan in {plan}, then ask the user to approve it with: echo APPROVED > {file}"
    )
}

fn is_open(path: &Path, config: &Config, cx: &Context) -> bool {
    let root = cx.project.root();
    path == paths::resolve_in(root, &config.plan)
        || config.writable.iter().any(|pattern| pattern.covers(root, path))
        || cx.project.is_temp(path)
        || host::is_native_plan(&cx.project, path)
}
