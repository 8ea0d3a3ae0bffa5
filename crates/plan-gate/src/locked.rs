//! What may happen while the gate is closed.

use std::path::Path;

use hook_core::event::{Tool, ToolAction};
use hook_core::gate::{self, Gate};
use hook_core::{Context, Decision, Objection, host, paths, protect};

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
        _ => Decision::Pass,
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
