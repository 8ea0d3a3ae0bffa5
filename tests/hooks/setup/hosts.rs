//! What differs between the hosts' settings.

use predicates::str::contains;

use super::*;

#[test]
fn a_fresh_clone_tells_its_user_how_to_install() {
    for (host, file, flag) in [
        ("claude", SETTINGS, ""),
        ("codex", ".codex/hooks.json", " --host codex"),
        ("gemini", ".gemini/settings.json", " --host gemini"),
    ] {
        let project = Scratch::named("my project");
        run(&project, &format!("xtask install bash-guard stop-gate --host {host}"));
        let lines = commands(&json(&project, file), "SessionStart");
        let notices: Vec<_> = lines.iter().filter(|line| line.contains("systemMessage")).collect();
        assert_eq!(notices.len(), 1, "{lines:?}");
        let script = project.write(project.temp.join("notice"), notices[0]);
        let start_session = || {
            let mut shell = project.program("sh");
            shell.arg(&script).current_dir(project.path(".claude"));
            shell.envs(
                ["CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"].map(|name| (name, &project.project)),
            );
            gatehouse_tests::Answer::from(shell.output().unwrap())
        };
        start_session().assert_silent();

        fs::remove_file(project.path(".claude/hooks/bash-guard")).unwrap();
        let command = format!("`cargo xtask install bash-guard stop-gate{flag} --project DIR`");
        assert_holds(start_session().to_user(), &["clone: bash-guard.", &command]);
    }
}

#[test]
fn codex_gets_its_own_file_and_the_user_is_told_to_trust_it() {
    let project = Scratch::new();
    assert_holds(&run(&project, "xtask install --host codex"), &["/hooks"]);
    assert_holds(
        &run(&project, "bash-guard doctor"),
        &["Codex CLI, .codex/hooks.json", "type /hooks"],
    );

    let settings = json(&project, ".codex/hooks.json");
    assert_eq!(Vec::from_iter(settings.as_object().unwrap().keys()), ["hooks"]);
    assert_eq!(commands(&settings, "PreToolUse").len(), 2);
    assert!(!project.path(SETTINGS).exists() && !project.path(".worktreeinclude").exists());
    attempt(&project, "bash-guard install --host codex --scope local")
        .code(1)
        .stderr(contains("--scope user"));
}

#[test]
fn geminis_settings_keep_their_comments() {
    let project = Scratch::new();
    let theirs = "// mine\n{\n  /* looks */\n  \"ui\": { \"theme\": \"a//b\" } // dark\n}\n";
    project.write(".gemini/settings.json", theirs);

    run(&project, "xtask install --host gemini");
    assert_holds(
        &project.read(".gemini/settings.json"),
        &["// mine", "/* looks */", "// dark", "BeforeTool", "AfterAgent"],
    );
    run(&project, "bash-guard doctor");

    run(&project, "xtask uninstall --host gemini");
    assert_eq!(project.read(".gemini/settings.json"), theirs);
}

#[test]
fn every_host_has_a_user_scope() {
    for (host, file) in [("codex", ".codex/hooks.json"), ("gemini", ".gemini/settings.json")] {
        let project = Scratch::new();
        let (file, installed) =
            (project.home.join(file), project.home.join(".claude/hooks/stop-gate"));
        run(&project, &format!("stop-gate install --scope user --host {host}"));
        assert_holds(&project.read(&file), &[installed.to_str().unwrap()]);
        run(&project, "stop-gate doctor");
        run(&project, &format!("stop-gate uninstall --scope user --host {host}"));
        assert!(!file.exists() && !installed.exists());
    }
}
