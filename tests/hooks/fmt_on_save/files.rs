//! What a rewritten file keeps.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::thread;

use gatehouse_tests::payload;

use super::*;

#[test]
fn mode_owner_and_links() {
    let project = project(&[("a/real.go", UNTIDY)]);
    let real = project.path("a/real.go");
    if rustix::process::geteuid().is_root() {
        chown(&real, Some(1234), Some(5678)).unwrap();
    }
    fs::set_permissions(&real, Permissions::from_mode(0o750)).unwrap();
    let facts = || fs::metadata(&real).map(|file| (file.mode(), file.uid(), file.gid())).unwrap();
    let before = facts();

    symlink("a/real.go", project.path("soft.go")).unwrap();
    project.create("soft.go", UNTIDY);
    assert!(project.path("soft.go").is_symlink());
    assert_eq!((project.read(&real), facts()), (TIDY.to_owned(), before));

    fs::hard_link(&real, project.path("hard.go")).unwrap();
    project.create("hard.go", UNTIDY);
    assert_eq!((project.read(&real), facts()), (TIDY.to_owned(), before));
    assert_eq!(fs::read_dir(project.path("a")).unwrap().count(), 1);
}

#[test]
fn a_file_with_hard_links_can_grow() {
    let project = project(&[("a.go", "")]);
    stand_in(&project, "gofmt", "sed 's/;/;\\n  /'");
    fs::hard_link(project.path("a.go"), project.path("b.go")).unwrap();
    project.create("a.go", "a;b\n");
    assert_eq!(project.read("b.go"), "a;\n  b\n");
}

#[test]
fn bom_and_line_endings() {
    let project = project(&[("old.go", "\u{feff}a  1\r\nb  2\nc  3\r\n")]);
    assert_eq!(project.created("a.go", "\u{feff}a  1\r\nb  2\r\n"), "\u{feff}a 1\r\nb 2\r\n");
    assert_eq!(project.created("a.go", "a  1\r\nb  2\nc\r\nd  4"), "a 1\r\nb 2\nc\r\nd 4");
    assert_eq!(project.edited("old.go", "c  3", "c  4"), "\u{feff}a  1\r\nb  2\nc 4\r\n");
}

#[test]
fn line_endings_change_where_the_project_asks() {
    let project = project(&[
        (".editorconfig", "[lf/**]\nend_of_line = lf\n[*.crlf.go]\nend_of_line = CRLF\n"),
        (".prettierrc", r#"{ "endOfLine": "lf" }"#),
    ]);
    stand_in(&project, "prettier", "cat");
    assert_eq!(project.created("lf/a.go", "a  1\r\nb\r\n"), "a 1\nb\n");
    assert_eq!(project.created("a.crlf.go", "a  1\nb\n"), "a 1\r\nb\r\n");
    assert_eq!(project.created("a.js", "a\r\n"), "a\n");
}

#[test]
fn an_edit_does_not_change_the_endings_of_other_lines() {
    let project =
        project(&[(".editorconfig", "[*]\nend_of_line = lf\n"), ("a.go", "a 1\r\nb 2\r\n")]);
    assert_eq!(project.edited("a.go", "b 2", "b  3"), "a 1\r\nb 3\r\n");
}

#[test]
fn odd_names_stay_names() {
    let project = project(&[(".prettierrc", "")]);
    stand_in(&project, "prettier", "[[ $# == 2 && $2 == /* && -f $2 ]] && tr -s ' '");
    for name in ["a b.js", "it's \"x\".js", "$(touch mark).js", "-w.js", "a\nb.js", "{file}.js"] {
        let answer = project.create(name, UNTIDY);
        assert_eq!((project.read(name), answer.to_agent().lines().count()), (TIDY.to_owned(), 1));
    }
    assert!(!project.path("mark").exists());
}

#[test]
fn an_edit_that_lands_while_the_formatter_runs_wins() {
    let project = project(&[]);
    stand_in(&project, "gofmt", "tr -s ' '; echo 'let  b = 2' > a.go");
    project.create("a/a.go", UNTIDY).assert_silent();
    assert_eq!(project.read("a/a.go"), "let  b = 2\n");
    assert_eq!(fs::read_dir(project.path("a")).unwrap().count(), 1);
}

#[test]
fn parallel_edits_end_with_the_last_one_formatted() {
    let project = project(&[]);
    thread::scope(|scope| {
        for round in 0..24 {
            let payload = payload::created(&project.write("a/a.go", format!("round  {round}\n")));
            let project = &project;
            for payload in [payload.clone(), payload] {
                scope.spawn(move || assert_eq!(project.send(HOOK, &payload).to_user(), ""));
            }
        }
    });
    assert_eq!(project.read("a/a.go"), "round 23\n");
    assert_eq!(fs::read_dir(project.path("a")).unwrap().count(), 1);
}
