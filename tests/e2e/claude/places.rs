//! The registrations find their binaries, wherever the session runs.

use std::fs;

use gatehouse_tests::Scratch;
use serde_json::json;

use crate::harness::{ALL_HOOKS, Claude, install, tool, write};

fn set_up(project: &Scratch, args: &[&str]) {
    project.git(&["init", "-q"]);
    project.config("[[stop-gate.check]]\nname = 'lint'\nrun = '! grep -sn main main.rs'\n");
    install(project, ALL_HOOKS, args);
}

#[test]
fn a_clone_without_the_binaries_stays_locked_and_says_how_to_get_them() {
    let project = Scratch::new();
    set_up(&project, &[]);
    fs::remove_dir_all(project.path(".claude/hooks")).unwrap();
    project.write("notes.txt", "a first note\n");

    let read = tool("Read", json!({"file_path": "notes.txt"}));
    let turn =
        Claude::new(&project).mode("bypassPermissions").prompt("Go", [write("new.txt", ""), read]);
    turn.assert_result(1, "a first note").assert_shown("install");
    assert!(!project.path("new.txt").exists(), "{turn}");
}
