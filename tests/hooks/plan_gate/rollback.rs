//! Rollback never loses anything.

use std::fs;
use std::os::unix::fs::symlink;

use super::random_trees::picture;
use super::*;

fn approve(project: &Scratch) {
    project.run(&["approve", "--force"]).success().stderr("");
}

/// Asserts that rollback takes `attempt` back, and that undo brings it again.
#[track_caller]
pub(super) fn assert_round_trip(project: &Scratch, attempt: impl FnOnce()) -> String {
    let before = picture(project);
    approve(project);
    attempt();
    let after = picture(project);
    project.git(&["gc", "-q", "--prune=now"]);
    let said = printed(project.run(&["rollback"]));
    assert_eq!(picture(project), before, "{said}");
    project.git(&["reflog", "expire", "--expire=now", "--all"]);
    project.git(&["gc", "-q", "--prune=now"]);
    project.git(&["fsck"]);
    project.run(&["rollback", "--undo"]).success();
    assert_eq!(picture(project), after);
    said
}

#[test]
fn the_users_earlier_work_comes_back_and_the_attempt_is_kept() {
    let project = planned();
    project.write("a.txt", "staged\n");
    project.git(&["add", "a.txt"]);
    project.write("a.txt", "unstaged\n");
    let said = assert_round_trip(&project, || {
        project.write("a.txt", "the agent's\n");
        project.commit();
        project.write("src/new.txt", "new\n");
        fs::remove_file(project.path("PLAN.md")).unwrap();
    });
    assert_holds(
        &said,
        &["revert   a.txt", "remove   src/new.txt", "restore  PLAN.md", "HEAD from"],
    );
    let saved = said.split_whitespace().find(|word| word.starts_with("refs/")).unwrap();
    assert_eq!(project.git(&["show", &format!("{saved}:src/new.txt")]), "new");
    assert_eq!(project.git(&["show", &format!("{saved}^:a.txt")]), "the agent's");
    project.edit("s1").assert(Deny, "IN_REVIEW");
}

#[test]
fn the_gate_closes_and_the_reason_reaches_the_next_review() {
    let project = reviewed();
    project.type_in("PLAN APPROVED");
    project.write("a.txt", "first\n");
    project.write("PLAN.md", format!("{PLAN}More.\n"));
    project.type_in("PLAN APPROVED");
    project.run(&["rollback", "--reason", "it broke $(the) cache"]).success();
    assert_eq!([project.read("a.txt"), project.read(GATE)], ["a\n", "ROLLED_BACK\n"]);
    project.run(&["rollback"]).failure().stderr(contains("rolled back already"));

    project.type_in("PLAN APPROVED");
    project.edit("s1").assert(Deny, "ROLLED_BACK: the user took the last attempt back (it broke");
    project.outside_round(CLEAN).success().stdout(contains("Round 1"));
    assert_holds(&project.read(project.temp.join("prompt")), &["it broke $(the) cache"]);
    assert_eq!(project.read(GATE), "IN_REVIEW\n");
}

#[test]
fn a_hand_written_approval_is_recorded_before_its_first_change() {
    let project = Scratch::repository(&[("a.txt", "a\n")]);
    for mine in ["Monday\n", "Friday\n"] {
        project.write(GATE, "APPROVED\n");
        project.judge(HOOK, "cat a.txt").assert_silent();
        project.write("a.txt", mine);
        for agents in ["one\n", "two\n"] {
            project.judge(HOOK, "echo x > a.txt").assert_silent();
            project.write("a.txt", agents);
        }
        project.write(GATE, "IN_REVIEW\n");
        assert_eq!(project.edit("session-1").verdict(), Deny);
    }
    project.run(&["rollback"]).success();
    assert_eq!([project.read("a.txt"), project.read(GATE)], ["Friday\n", "ROLLED_BACK\n"]);
}

#[test]
fn a_later_task_gets_a_record_of_its_own() {
    let project = planned();
    for (session, text) in [("s1", "yesterday\n"), ("s2", "today\n")] {
        project.write("PLAN.md", text);
        project.in_session(session, payload::prompt("SKIP PLAN"));
        project.write("a.txt", text);
    }
    project.run(&["rollback"]).success();
    assert_eq!(project.read("a.txt"), "yesterday\n");
}

#[test]
fn what_was_ignored_then_or_is_now_stays() {
    let project = planned();
    project.write("old.log", "before\n");
    project.write("notes.txt", "before\n");
    approve(&project);
    project.write(".gitignore", "notes.txt\nout/\n");
    let later = ["old.log", "notes.txt", "out/new"];
    later.iter().for_each(|file| drop(project.write(file, "after\n")));
    for args in [&["rollback"][..], &["rollback", "--undo"], &["rollback"]] {
        project.run(args).success();
        assert_eq!(later.map(|file| project.read(file)), ["after\n"; 3]);
    }
    assert_eq!(project.read(".gitignore"), ".claude/\n*.log\n");
}

#[test]
fn filters_line_endings_and_index_flags_hide_nothing() {
    let attributes = (".gitattributes", "* text=auto\n*.up filter=upper\n");
    let project = Scratch::repository(&[attributes, ("assumed", "a\n"), ("skipped", "a\n")]);
    project.write(".git/info/exclude", ".claude\n");
    project.git(&["config", "core.autocrlf", "true"]);
    project.git(&["config", "filter.upper.clean", "tr a-z A-Z"]);
    project.git(&["config", "filter.upper.smudge", "rev"]);
    let files = ["a.up", "mixed.txt", "intended", "assumed", "skipped"];
    files.iter().for_each(|file| drop(project.write(file, "mine\r\nand mine\n")));
    project.git(&["add", "a.up"]);
    project.git(&["add", "-N", "intended"]);
    project.git(&["update-index", "--assume-unchanged", "assumed"]);
    project.git(&["update-index", "--split-index", "--skip-worktree", "skipped"]);
    assert_round_trip(&project, || {
        files.iter().for_each(|file| drop(project.write(file, "MINE\nAND MINE\n")));
        project.commit();
    });
}

#[test]
fn an_unborn_or_detached_head_comes_back() {
    let project = Scratch::new();
    project.git(&["init", "-q"]);
    project.write("a.txt", "a\n");
    project.write(".git/info/exclude", ".claude\n");
    assert_round_trip(&project, || project.commit());
    project.git(&["switch", "-q", "--detach"]);
    assert_round_trip(&project, || project.commit());
}

#[test]
fn other_repositories_and_what_a_link_leads_to_are_left_alone() {
    let project = Scratch::repository(&[("dir/a.txt", "a\n")]);
    project.git(&["init", "-q", "empty"]);
    let outside = project.write(project.home.join("outside/a.txt"), "outside\n");
    approve(&project);
    project.git(&["init", "-q", "later"]);
    let nested = ["empty/a", "later/a"].map(|file| project.write(file, "nested\n"));
    fs::remove_dir_all(project.path("dir")).unwrap();
    symlink("../outside", project.path("dir")).unwrap();

    project.run(&["rollback"]).success().stdout(contains("leave    later"));
    assert_eq!(nested.map(|file| project.read(file)), ["nested\n"; 2]);
    assert_eq!([project.read("dir/a.txt"), project.read(outside)], ["a\n", "outside\n"]);
}

#[test]
fn a_project_in_a_subfolder_takes_back_its_whole_repository() {
    let project = Scratch::repository(&[("app/.claude/gatehouse.toml", ""), ("lib/a.txt", "a\n")]);
    let in_app =
        |args: &[&str]| project.command(HOOK).current_dir(project.path("app")).args(args).assert();
    in_app(&["approve", "--force"]).success();
    project.write("lib/a.txt", "changed\n");
    in_app(&["rollback"]).success();
    assert_eq!(
        [project.read("lib/a.txt"), project.read(format!("app/{GATE}"))],
        ["a\n", "ROLLED_BACK\n"]
    );
}

#[test]
fn an_approval_in_a_worktree_takes_back_that_worktree() {
    let project = planned();
    project.git(&["worktree", "add", "-q", ".claude/worktrees/w"]);
    let tree = project.path(".claude/worktrees/w");
    project.send(HOOK, &at(&tree, payload::prompt("SKIP PLAN")));
    let files =
        [tree.join("a.txt"), project.path("a.txt")].map(|file| project.write(file, "changed\n"));
    project.run(&["rollback"]).success();
    assert_eq!(files.map(|file| project.read(file)), ["a\n", "changed\n"]);
}

#[test]
fn sessions_in_different_trees_keep_their_records() {
    let project = planned();
    project.git(&["worktree", "add", "-q", ".claude/worktrees/w"]);
    let tree = project.path(".claude/worktrees/w");
    project.type_in("SKIP PLAN");
    project.write("a.txt", "changed\n");
    project.in_session("s2", at(&tree, payload::prompt("SKIP PLAN")));
    project.edit("s1").assert_silent();
    project.run(&["rollback"]).success().stdout(contains("worktrees/w has a record of its own"));
    assert_eq!(project.read("a.txt"), "a\n");
}

#[test]
fn it_refuses_and_changes_nothing() {
    let refuses = |project: &Scratch, args: &[&str], why: &str| {
        let state = || {
            (picture(project), project.git(&["for-each-ref"]), fs::read(project.path(GATE)).ok())
        };
        let before = state();
        project.run(args).failure().stderr(contains(why));
        assert_eq!(state(), before);
    };
    let project = planned();
    refuses(&project, &["rollback"], "nothing to roll back");
    approve(&project);
    refuses(&project, &["rollback", "--undo"], "no rollback to undo");
    project.git(&["switch", "-qc", "other"]);
    project.commit();
    refuses(&project, &["rollback"], "branch main");
    project.git(&["switch", "-q", "main"]);
    project.git(&["merge", "-q", "--no-ff", "--no-commit", "other"]);
    refuses(&project, &["rollback"], "merge is in progress");

    project.run(&["reset"]).success();
    project
        .run(&["approve", "--force"])
        .success()
        .stderr(contains("rollback will not be possible"));
    project.edit("s1").assert_silent();

    let plain = Scratch::new();
    approve(&plain);
    plain.run(&["rollback"]).failure().stderr(contains("needs git"));
    assert_eq!(plain.read(GATE), "APPROVED\n");
}

#[test]
fn a_rollback_that_is_killed_at_any_call_to_git_can_be_finished_and_undone() {
    let project = planned();
    let before = picture(&project);
    approve(&project);
    project.write("a.txt", "changed\n");
    project.commit();
    project.write("new.txt", "new\n");
    let after = picture(&project);
    let stand_in = project.script(
        project.temp.join("killer/git"),
        r#"echo >> "$TMPDIR/calls"; [ "$(wc -l < "$TMPDIR/calls")" -eq "$FATAL" ] && kill -9 $PPID && exit
           PATH=${PATH#*:} exec git "$@""#,
    );
    let path =
        format!("{}:{}", stand_in.parent().unwrap().display(), std::env::var("PATH").unwrap());
    for fatal in 1.. {
        project.write(project.temp.join("calls"), "");
        let mut rollback = project.command(HOOK);
        rollback.arg("rollback").env("PATH", &path).env("FATAL", fatal.to_string());
        if rollback.output().unwrap().status.code() == Some(0) {
            return assert!(fatal > 10 && picture(&project) == before);
        }
        project.run(&["rollback"]).success();
        assert_eq!(picture(&project), before);
        project.run(&["rollback", "--undo"]).success();
        assert_eq!(picture(&project), after);
    }
}
