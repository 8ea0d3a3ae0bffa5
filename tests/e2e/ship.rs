//! Each way of shipping the hooks works outside the checkout, and with the checkout gone.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs};

use assert_cmd::assert::OutputAssertExt;
use gatehouse_tests::{Scratch, binary};
use predicates::str::contains;

use crate::harness::{ALL_HOOKS, Claude, approve, claude_subcommand, write};

/// A copy of the checkout as it stands. It keeps its path and its target folder from run to run, so
/// that Cargo builds only what has changed; hence one test has it at a time.
struct Checkout {
    root: PathBuf,
    target: PathBuf,
    home: PathBuf,
    _turn: MutexGuard<'static, ()>,
}

impl Checkout {
    fn new(user: &Scratch) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("ship");
        let (root, target) = (folder.join("checkout"), folder.join("target"));
        let original = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
        let _ = fs::remove_dir_all(&root);
        fs::create_dir_all(&root).unwrap();

        let listed = Command::new("git")
            .args(["ls-files", "-z", "-co", "--exclude-standard"])
            .current_dir(original)
            .assert()
            .success();
        let names = str::from_utf8(&listed.get_output().stdout).unwrap().split_terminator('\0');
        for name in names.filter(|name| original.join(name).exists()) {
            fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            Command::new("cp")
                .arg("-pP")
                .args([original.join(name), root.join(name)])
                .assert()
                .success();
        }
        for args in [&["init", "-q"][..], &["add", "-A"], &["commit", "-qm", "Ship"]] {
            let dates = ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"]
                .map(|name| (name, "2020-01-01T00:00:00Z"));
            user.program("git").args(args).envs(dates).current_dir(&root).assert().success();
        }
        Self { root, target, home: user.home.clone(), _turn: turn }
    }

    /// But for the home folder Cargo keeps the real environment, which leads it to its registry.
    fn cargo(&self, cwd: impl AsRef<Path>, args: &[&str]) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(args).current_dir(self.root.join(cwd)).env("CARGO_TARGET_DIR", &self.target);
        let own = env::var_os("CARGO_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(env::home_dir()?.join(".cargo")));
        cargo
            .env("CARGO_HOME", own.unwrap())
            .env("HOME", &self.home)
            .env_remove("CLAUDE_CONFIG_DIR");
        cargo
    }
}

impl Drop for Checkout {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.root);
    }
}

fn built_binaries() -> PathBuf {
    binary("plan-gate").parent().unwrap().to_owned()
}

/// What `cargo xtask dist` makes, in a folder of the user's.
fn dist(user: &Scratch) -> PathBuf {
    let out = user.home.join("down loads");
    let checkout = Checkout::new(user);
    checkout
        .cargo(".", &["xtask", "dist", "--from"])
        .arg(built_binaries())
        .arg("--out")
        .arg(&out)
        .assert()
        .success();
    out
}

fn only_file_ending(folder: &Path, end: &str) -> PathBuf {
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let found: Vec<_> = files.filter(|file| file.to_string_lossy().ends_with(end)).collect();
    assert_eq!(found.len(), 1, "{found:?}");
    found[0].clone()
}

/// A program on a machine that has the system's tools and no Rust.
fn without_rust(user: &Scratch, program: impl AsRef<OsStr>) -> Command {
    let mut command = user.program(program);
    command.env_clear().env("HOME", &user.home).env("PATH", "/usr/bin:/bin:/sbin");
    command
}

/// An edit is refused and then goes through, and a stop runs the configured check.
fn assert_guarded(project: &Scratch, claude: Claude) {
    project.write(
        ".claude/gatehouse.local.toml",
        "[[stop-gate.check]]\nname = 'test'\nrun = 'touch \"$HOME/checked\"'\n",
    );
    let mut claude = claude.mode("bypassPermissions");
    claude.prompt("Greet", [write("hello.txt", "hello\n")]).assert_result(0, "plan-gate");
    assert!(!project.path("hello.txt").exists());

    approve(project);
    claude.prompt("Go ahead", [write("hello.txt", "hello\n")]);
    assert!(project.path("hello.txt").exists() && project.home.join("checked").exists());
}

#[test]
fn the_archive_installs_all_four_where_there_is_no_rust() {
    let project = Scratch::repository(&[]);
    let out = dist(&project);
    let verify = |sums: &Path| {
        let mut check = without_rust(&project, "sha256sum");
        check.arg("-c").arg(sums).current_dir(sums.parent().unwrap()).assert().success()
    };
    verify(&only_file_ending(&out, ".sha256"));
    let archive = only_file_ending(&out, ".tar.gz");
    without_rust(&project, "tar").arg("-xzf").arg(&archive).current_dir(&out).assert().success();
    let unpacked = archive.with_extension("").with_extension("");
    verify(&unpacked.join("SHA256SUMS"))
        .stdout(contains("LICENSE: OK"))
        .stdout(contains("fmt-on-save: OK"));

    let is_static = cfg!(target_os = "linux") && built_binaries().ends_with("release");
    for hook in ALL_HOOKS {
        let start =
            String::from_utf8_lossy(&fs::read(unpacked.join(hook)).unwrap()[..4096]).into_owned();
        assert_eq!(!start.contains("/ld-") && !start.contains("/dyld"), is_static, "{hook}");
    }

    let script = |name: &str| without_rust(&project, unpacked.join(name));
    script("install").assert().success().stdout(contains("fmt-on-save is off"));
    script("install").args(["--fmt", "--scope", "project"]).assert().success();
    assert!(project.read(".claude/gatehouse.toml").contains("\nenabled = true"));
    script("bash-guard").arg("doctor").assert().success().stdout(contains("found  fmt-on-save"));
    assert_guarded(&project, Claude::new(&project));
    script("uninstall").assert().success();
    assert!(
        !project.path(".claude/hooks").exists() && !project.path(".claude/settings.json").exists()
    );

    // Managed settings have the form of any others, so the user's stand in for the machine's.
    let managed = project.read(unpacked.join("managed-settings.json"));
    let other = Scratch::repository(&[]);
    other.write(
        "../.claude/settings.json",
        managed.replace("/opt/gatehouse", unpacked.to_str().unwrap()),
    );
    assert_guarded(&other, Claude::new(&other));
}

#[test]
fn the_plugin_validates_and_guards_a_session() {
    let project = Scratch::repository(&[]);
    let plugin = dist(&project).join("gatehouse-plugin");
    let plugin = plugin.to_str().unwrap();

    claude_subcommand(&project, &["plugin", "validate", "--strict", plugin])
        .success()
        .stdout(contains("passed"));
    assert_guarded(&project, Claude::new(&project).args(["--plugin-dir", plugin]));
}

#[test]
fn xtask_installs_from_a_subfolder_and_another_target_folder() {
    let project = Scratch::repository(&[]);
    let checkout = Checkout::new(&project);
    let mut install =
        checkout.cargo("crates/hook-core/src", &["xtask", "install", "--debug", "--project"]);
    install.arg(&project.project).assert().success();
    assert!(!checkout.root.join("target").exists());
    drop(checkout);

    project.program(project.path(".claude/hooks/stop-gate")).arg("doctor").assert().success();
}

#[test]
fn cargo_installs_each_hook_from_git() {
    let project = Scratch::repository(&[]);
    let checkout = Checkout::new(&project);
    let url = format!("file://{}", checkout.root.display());
    let mut install =
        checkout.cargo(&project.home, &["install", "--debug", "--locked", "--git", &url]);
    install.args(ALL_HOOKS).arg("--root").arg(project.bin.parent().unwrap()).assert().success();
    drop(checkout);

    for hook in ALL_HOOKS {
        project.program(project.bin.join(hook)).arg("install").assert().success();
        fs::remove_file(project.bin.join(hook)).unwrap();
    }
    assert_guarded(&project, Claude::new(&project));
}

#[test]
fn the_crates_package_and_build_from_their_packages() {
    let user = Scratch::new();
    let checkout = Checkout::new(&user);
    let packages = checkout.target.join("package");
    let _ = fs::remove_dir_all(&packages);
    checkout.cargo(".", &["package", "--workspace", "--locked"]).assert().success();

    for name in
        fs::read_dir(checkout.root.join("crates")).unwrap().map(|entry| entry.unwrap().file_name())
    {
        let package = packages.join(format!("{}-{}", name.display(), env!("CARGO_PKG_VERSION")));
        assert!(user.read(package.join("LICENSE")).starts_with("MIT License"));
        let manifest = user.read(package.join("Cargo.toml"));
        for key in [
            "description",
            "license",
            "readme",
            "authors",
            "keywords",
            "categories",
            "rust-version",
        ] {
            assert!(manifest.contains(&format!("\n{key} = ")), "{name:?} has no {key}");
        }
        assert_self_contained(&package, &package);
    }
}

/// Packaging builds no tests, so it would miss one that reads a file of the workspace.
fn assert_self_contained(package: &Path, folder: &Path) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            assert_self_contained(package, &path);
        } else if path.extension() == Some("rs".as_ref()) {
            let text = fs::read_to_string(&path).unwrap();
            for (marker, base) in [
                ("include_str!(", folder),
                ("include_bytes!(", folder),
                ("CARGO_MANIFEST_DIR\")", package),
            ] {
                let literals = text
                    .split(marker)
                    .skip(1)
                    .filter_map(|rest| rest.split(';').next()?.split('"').nth(1));
                for literal in literals.filter(|literal| literal.contains("..")) {
                    let file = base.join(literal.trim_start_matches('/')).canonicalize();
                    let inside =
                        file.is_ok_and(|file| file.starts_with(package.canonicalize().unwrap()));
                    assert!(
                        inside,
                        "{} reads {literal}, which is not in its package",
                        path.display()
                    );
                }
            }
        }
    }
}
