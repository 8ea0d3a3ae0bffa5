//! `uninstall` takes away what is ours, and nothing that is still needed.

use serde_json::json;

use super::*;

#[test]
fn only_the_config_stays() {
    let project = Scratch::repository(&[(".gitignore", "target\n")]);
    run(&project, "xtask install");
    project.write(".claude/plan-gate.txt", "APPROVED\n");
    let before = snapshot(&project);
    assert_holds(
        &run(&project, "xtask uninstall --dry-run"),
        &["Would remove .claude/hooks/plan-gate", "-# Gatehouse"],
    );
    assert_eq!(snapshot(&project), before);

    run(&project, "xtask uninstall");
    assert_eq!(
        project.git(&["status", "--porcelain", "-uall", "--ignored"]),
        "?? .claude/gatehouse.toml"
    );

    let before = snapshot(&project);
    assert_holds(&run(&project, "xtask uninstall"), &["Nothing to remove"]);
    assert_eq!(snapshot(&project), before);
}

#[test]
fn an_installed_binary_removes_itself_and_leaves_the_others() {
    let (project, expected) = (Scratch::new(), Scratch::new());
    run(&project, "xtask install");
    run(&expected, "xtask install bash-guard stop-gate fmt-on-save");

    let installed = project.path(".claude/hooks/plan-gate");
    assert!(project.program(&installed).arg("uninstall").output().unwrap().status.success());

    assert!(!installed.exists());
    assert_eq!(json(&project, SETTINGS), json(&expected, SETTINGS));
    for list in [".gitignore", ".worktreeinclude"] {
        assert_eq!(project.read(list), expected.read(list));
    }
    run(&project, "bash-guard doctor");
}

#[test]
fn a_binary_stays_ignored_and_in_place_while_anything_starts_it() {
    for other in ["--host codex", "--host gemini", "--scope local"] {
        let project = Scratch::repository(&[]);
        run(&project, "plan-gate install");
        run(&project, &format!("plan-gate install {other}"));
        project.write(".claude/plan-gate.txt", "APPROVED\n");

        assert_holds(
            &run(&project, "plan-gate uninstall"),
            &[&format!("plan-gate uninstall {other}")],
        );
        assert!(
            project.path(".claude/hooks/plan-gate").exists()
                && project.path(".claude/plan-gate.txt").exists()
        );
        assert!(!status(&project).contains("plan-gate"), "{other}");

        run(&project, &format!("plan-gate uninstall {other}"));
        let mut left = snapshot(&project)
            .into_keys()
            .filter(|path| path.starts_with(project.path(".claude")) && path.is_file());
        assert!(left.all(|file| file.extension().is_some_and(|kind| kind == "toml")), "{other}");
    }
}

#[test]
fn settings_that_do_not_parse_keep_their_binary() {
    let project = Scratch::new();
    run(&project, "stop-gate install");
    run(&project, "stop-gate install --host codex");
    project.write(".codex/hooks.json", project.read(".codex/hooks.json") + ",");

    attempt(&project, "stop-gate uninstall --host codex").code(1);
    run(&project, "stop-gate uninstall");
    assert!(project.path(".claude/hooks/stop-gate").exists());
}

#[test]
fn the_users_own_lines_and_scripts_stay() {
    let project = Scratch::new();
    let own =
        [".claude/hooks/stop-gate run", ".claude/hooks/plan-gate.sh", "/usr/local/bin/plan-gate"];
    let handlers = own.map(|command| json!({ "type": "command", "command": command }));
    project.write(
        SETTINGS,
        json!({ "hooks": { "SubagentStop": [{ "hooks": handlers }] } }).to_string(),
    );
    let script = project.script(".claude/hooks/bash-guard", "exit 0");
    run(&project, "xtask install plan-gate stop-gate");

    run(&project, "xtask uninstall");

    assert_eq!(commands(&json(&project, SETTINGS), "SubagentStop"), own);
    assert!(script.exists() && project.path(".claude/hooks/stop-gate").exists());
    assert!(!project.path(".claude/hooks/plan-gate").exists());
}
