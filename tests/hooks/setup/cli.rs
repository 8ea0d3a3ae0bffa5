//! `log`, and how every subcommand behaves as a command.

use std::io;

use gatehouse_tests::payload;

use super::*;

#[test]
fn the_log_shows_the_latest_decisions_of_its_hook() {
    let project = Scratch::new();
    assert_holds(&run(&project, "plan-gate log"), &["No decisions"]);
    assert_eq!(run(&project, "plan-gate log --json"), "");

    for file in ["first.txt", "second.txt", "third\u{1b}[2J.txt"] {
        project.send("plan-gate", &payload::write(&project.path(file)));
    }
    let shown = run(&project, "plan-gate log -n 2");
    assert_holds(&shown, &["plan-gate  denied", "second.txt", "third"]);
    assert!(!shown.contains("first.txt") && !shown.contains('\u{1b}'), "{shown}");

    let lines = run(&project, "bash-guard log --all --json");
    let outcomes =
        lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["outcome"].clone());
    assert_eq!(Vec::from_iter(outcomes), ["denied"; 3]);
    assert_eq!(run(&project, "bash-guard log --json"), "");
}

#[test]
fn a_reader_that_leaves_is_no_error() {
    let project = Scratch::new();
    for (program, command, code) in [
        ("plan-gate", "log", 0),
        ("plan-gate", "status", 0),
        ("plan-gate", "doctor", 1),
        ("plan-gate", "install", 0),
        ("xtask", "settings", 0),
    ] {
        let (_, closed) = io::pipe().unwrap();
        let output = project.program(binary(program)).arg(command).stdout(closed).output().unwrap();
        assert_eq!(
            (output.status.code(), String::from_utf8_lossy(&output.stderr)),
            (Some(code), "".into()),
            "{command}"
        );
    }
    run(&project, "plan-gate doctor");
}

#[test]
fn on_a_terminal_a_hook_prints_its_help() {
    let terminal = fs::File::open("/dev/ptmx").unwrap();
    let project = Scratch::new();
    let output = project.program(binary("bash-guard")).stdin(terminal).output().unwrap();
    assert_holds(
        &String::from_utf8_lossy(&output.stderr),
        &["Usage: bash-guard", "install", "doctor"],
    );
}

#[test]
fn a_command_that_the_agent_runs_belongs_to_its_session() {
    for variable in ["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "GEMINI_SESSION_ID"] {
        let project = Scratch::new();
        project.write(".claude/plan-gate.txt", "APPROVED\n");
        project.command("plan-gate").env(variable, "session-7").arg("reset").assert().success();
        assert_holds(&run(&project, "plan-gate log --json"), &[r#""session":"session-7""#]);
    }
}
