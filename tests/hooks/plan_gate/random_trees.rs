//! Rollback, then undo, restore random trees exactly.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use gatehouse_tests::Scratch;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

/// Few, so that files, folders and links often take each other's place.
const NAMES: [&[u8]; 6] = [
    b"a",
    b"a.b",
    b"-r *",
    b"\"q\\\n\t",
    ":(é)".as_bytes(),
    if cfg!(target_os = "linux") { b"\xff" } else { b"z" },
];

#[derive(Clone, Debug)]
enum Act {
    File(PathBuf, Vec<u8>, u32),
    Folder(PathBuf),
    Link(PathBuf, PathBuf),
    Remove(PathBuf),
    Git(&'static [&'static str]),
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn rollback_then_undo_restore_random_trees(user in vec(act(), 0..14), agent in vec(act(), 1..14)) {
        let project = Scratch::new();
        project.git(&["init", "-q"]);
        project.git(&["config", "core.autocrlf", "input"]);
        project.write(".git/info/exclude", ".claude\n");
        user.iter().for_each(|act| perform(&project, act));
        super::rollback::assert_round_trip(&project, || agent.iter().for_each(|act| perform(&project, act)));
    }
}

fn act() -> impl Strategy<Value = Act> {
    let path = || {
        vec(select(&NAMES), 1..4)
            .prop_map(|names| names.into_iter().map(OsStr::from_bytes).collect::<PathBuf>())
    };
    let (bytes, mode) = (vec(select(b"a\r\n\0\xff"), 0..6), select(&[0o644, 0o755, 0o600, 0o444]));
    let git: &[&[&str]] =
        &[&["add", "-A"], &["add", "-AN"], &["commit", "-qam", "work", "--allow-empty"]];
    prop_oneof![
        5 => (path(), bytes, mode).prop_map(|(path, bytes, mode)| Act::File(path, bytes, mode)),
        1 => path().prop_map(Act::Folder),
        2 => (path(), path()).prop_map(|(path, target)| Act::Link(path, target)),
        2 => path().prop_map(Act::Remove),
        3 => select(git).prop_map(Act::Git),
    ]
}

fn perform(project: &Scratch, act: &Act) {
    let cleared = |path: &Path| {
        let mut at = project.project.clone();
        for name in path {
            if !at.symlink_metadata().is_ok_and(|parent| parent.is_dir()) {
                let _ = fs::remove_file(&at);
                fs::create_dir(&at).unwrap();
            }
            at.push(name);
        }
        let _ = fs::remove_file(&at).or_else(|_| fs::remove_dir_all(&at));
        at
    };
    match act {
        Act::File(path, bytes, mode) => {
            let file = project.write(cleared(path), bytes);
            fs::set_permissions(file, Permissions::from_mode(*mode)).unwrap();
        }
        Act::Folder(path) => fs::create_dir(cleared(path)).unwrap(),
        Act::Link(path, target) => symlink(target, cleared(path)).unwrap(),
        Act::Remove(path) => drop(cleared(path)),
        // Git may refuse in some states, and that is a state like any other.
        Act::Git(args) => drop(project.program("git").args(*args).output().unwrap()),
    }
}

/// Every path with its mode and content, then the index and HEAD as git reports them.
pub(super) fn picture(project: &Scratch) -> BTreeMap<PathBuf, String> {
    let (mut picture, mut folders) = (BTreeMap::new(), vec![project.project.clone()]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.ends_with(".git") || path.ends_with(".claude") {
                continue;
            }
            let metadata = path.symlink_metadata().unwrap();
            let content =
                metadata.is_file().then(|| fs::read(&path).unwrap().escape_ascii().to_string());
            let seen = format!(
                "{:o} {content:?} {:?}",
                metadata.permissions().mode(),
                path.read_link().ok()
            );
            folders.extend(metadata.is_dir().then(|| path.clone()));
            picture.insert(path, seen);
        }
    }
    for question in
        ["ls-files --stage -v", "--no-optional-locks status --porcelain=v2 --branch -uall"]
    {
        picture.insert(question.into(), project.git(&Vec::from_iter(question.split(' '))));
    }
    picture
}
