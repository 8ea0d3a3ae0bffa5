//! Hooks installed the way a user installs them.

use gatehouse_tests::Scratch;

/// Runs `HOOK install ARGS` in the project for each hook, and commits what that adds.
pub(crate) fn install(project: &Scratch, hooks: &[&str], args: &[&str]) {
    for hook in hooks {
        project.command(hook).arg("install").args(args).assert().success();
    }
    project.commit();
}

pub(crate) const ALL_HOOKS: &[&str] = &["plan-gate", "bash-guard", "stop-gate", "fmt-on-save"];

/// Opens the gate for every session, as `echo APPROVED` does.
pub(crate) fn approve(project: &Scratch) {
    project.write(".claude/plan-gate.txt", "APPROVED\n");
}
