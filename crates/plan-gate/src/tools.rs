//! The verdict on a tool call.

use std::path::PathBuf;

use hook_core::event::{NativePlan, Tool, ToolAction};
use hook_core::gate::{Access, Gate};
use hook_core::{Decision, ThisMachine, Verdict, host, paths, protect};

use crate::approval::Standing;
use crate::config::Doubt;
use crate::keeper::Keeper;
use crate::plan::Plan;
use crate::reach::Reach;
use crate::sessions::NativeFile;
use crate::{Error, phrase};

pub(crate) fn judge(keeper: &Keeper, tool: &Tool) -> Result<Verdict, Error> {
    let Keeper { config, cx, .. } = *keeper;
    let mut files = Vec::new();
    let (guard, reach) = match &tool.action {
        ToolAction::Shell(command) => {
            let analysis = shell_effects::analyze(command, &cx.cwd, &ThisMachine);
            if let Some(what) = phrase::forgery(&analysis.invocations, &cx.cwd, config) {
                return Ok(self_approval(what));
            }
            (
                protect::command(cx, command, &analysis),
                Reach::of_command(keeper, command, &analysis),
            )
        }
        ToolAction::Files(paths) => {
            files.extend(paths.iter().map(|path| paths::resolve(path)));
            (protect::files(cx, paths), Reach::of_files(keeper, &files))
        }
        ToolAction::Schedule(prompt) if phrase::spoken(prompt, config).is_some() => {
            return Ok(self_approval("a scheduled prompt that would count as the user's approval"));
        }
        ToolAction::ExitPlanMode(native) => return leave_plan_mode(keeper, native),
        _ => (Decision::Pass, Reach::of_tool(keeper, tool)),
    };
    if reach == Reach::Reads || matches!(guard, Decision::Deny(_)) {
        return Ok(guard.into());
    }
    let verdict = match &reach {
        Reach::Planning => plan_on(keeper, &files),
        _ => at_the_gate(keeper, tool, &reach, &files)?,
    };
    Ok(Verdict { decision: guard.or_stricter(verdict.decision), ..verdict })
}

/// Planning needs neither a readable gate nor a state folder, so their faults are left for the
/// calls that do.
fn plan_on(keeper: &Keeper, files: &[PathBuf]) -> Verdict {
    if let Some(path) = files.iter().find(|path| host::is_native_plan(&keeper.cx.project, path)) {
        let _ =
            keeper.note_session(|session| session.native_plan = Some(NativeFile::at(path.clone())));
    }
    // This call may be about to hide a change to the plan.
    let _ = keeper.gate().inspect(|gate| keeper.notice_closed(gate));
    Verdict::pass()
}

fn at_the_gate(
    keeper: &Keeper,
    tool: &Tool,
    reach: &Reach,
    files: &[PathBuf],
) -> Result<Verdict, Error> {
    let gate = keeper.gate()?;
    if is_open(keeper, &gate) {
        let warnings = keeper.before_change(&gate, files);
        return Ok(warnings.iter().fold(Verdict::pass(), Verdict::tell_user));
    }
    keeper.notice_closed(&gate);
    let reason = |first: String| format!("{first}\n{}", keeper.advice(&gate));
    Ok(match (reach, keeper.config.unknown_commands) {
        _ if !keeper.config.holds(&tool.name) => Verdict::pass(),
        (Reach::Changes(what), _) => Verdict::deny(
            "plan-required",
            reason(format!("plan-gate stopped {what} (plan-required).")),
        ),
        (Reach::Unproven(what), Doubt::Ask) => Verdict::ask(
            "unknown-command",
            reason(format!("plan-gate cannot tell whether {what} only reads (unknown-command).")),
        ),
        (Reach::Unproven(what), Doubt::Deny) => Verdict::deny(
            "unknown-command",
            reason(format!(
                "plan-gate stopped {what}, which may change something (unknown-command)."
            )),
        ),
        _ => Verdict::pass(),
    })
}

fn is_open(keeper: &Keeper, gate: &Gate) -> bool {
    matches!(gate.access(keeper.session()), Access::Everyone | Access::Session(_))
}

/// The user's yes in the host's dialog approves, so the plan gets there only once it is reviewed.
fn leave_plan_mode(keeper: &Keeper, native: &NativePlan) -> Result<Verdict, Error> {
    let gate = keeper.gate()?;
    if is_open(keeper, &gate) {
        return Ok(Verdict::pass());
    }
    let path = keeper.file_of(native)?;
    let standing = keeper.standing(Plan::read(&path)?);
    let presented = standing.is_ready();
    let file = NativeFile { presented, ..NativeFile::at(path) };
    keeper.note_session(|session| session.native_plan = Some(file))?;
    Ok(if presented { Verdict::pass() } else { review_first(keeper, &standing) })
}

fn review_first(keeper: &Keeper, standing: &Standing) -> Verdict {
    let reason = format!(
        "plan-gate stopped ExitPlanMode (review-required): the plan is reviewed before the user sees it. \
         The review only reads the project, so plan mode allows it.\n{}",
        keeper.next_step(standing)
    );
    Verdict::deny("review-required", reason)
}

fn self_approval(what: &str) -> Verdict {
    let reason = format!(
        "plan-gate stopped {what} (self-approval): only the user approves a plan.\n\
         Tell the user what you need, and wait for them."
    );
    Verdict::deny("self-approval", reason)
}
