//! Finds the checks that a project defines. The knowledge is in [`table`].

mod folder;
mod jvm;
mod node;
mod python;
mod recipes;
mod script;
mod table;

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hook_core::git::Git;
use hook_core::{paths, text};
pub(crate) use table::NO_INSTALLS;

use self::folder::Folder;
use self::table::ECOSYSTEMS;
use crate::check::{self, Check, Origin};
use crate::config::Config;
use crate::output::Output;
use crate::run::{Excuse, NOT_FOUND};
use crate::tree::Tree;

/// A manifest under one of these is test data or someone else's project.
const NOT_PROJECTS: [&str; 9] = [
    "node_modules",
    "vendor",
    "third_party",
    "fixtures",
    "__fixtures__",
    "testdata",
    "target",
    "venv",
    "site-packages",
];
/// How far down projects are looked for without git.
const MAX_DEPTH: usize = 3;
const NO_TESTS: [&str; 5] = [
    "No test files found",
    "No tests found",
    "no tests ran",
    "no packages to ",
    "No test is available",
];

#[derive(Debug)]
pub(crate) struct Ecosystem {
    /// File names, or endings that start with `*`.
    manifests: &'static [&'static str],
    /// The folder of the workspace that a folder with a manifest belongs to.
    root: fn(&Folder) -> Option<PathBuf>,
    checks: fn(&Folder) -> Vec<Found>,
    /// The part of a manifest that defines checks.
    definitions: fn(&str) -> String,
    /// A task runner, which only adds the kinds of check that the language's own tools lack.
    fills_in: bool,
    /// What its tools print when one of them is not installed.
    no_tool: &'static [&'static str],
    /// What they print when they would have to download something.
    no_dependencies: fn(&Path) -> &'static [&'static str],
}

/// A check, as an ecosystem finds it.
#[derive(Debug)]
struct Found {
    name: &'static str,
    run: String,
    why: String,
    obstacle: Option<String>,
}

/// The checks of the projects that own these files or folders.
pub(crate) fn owning(
    paths: impl Iterator<Item = PathBuf>,
    tree: &Tree,
    config: &Config,
) -> Vec<Check> {
    let ceiling = tree.ceiling();
    let mut projects = BTreeMap::new();
    let mut owned = HashMap::new();
    for path in paths {
        for dir in path.ancestors().take_while(|dir| dir.starts_with(ceiling)) {
            let look = || {
                let roots = roots(dir, tree).into_iter();
                let checked = roots.filter(|root| {
                    let find = || checks(&Folder::open(root, ceiling), config);
                    !projects.entry(root.clone()).or_insert_with(find).is_empty()
                });
                checked.count() > 0
            };
            if *owned.entry(dir.to_owned()).or_insert_with(look) {
                break;
            }
        }
    }
    projects.into_values().flatten().collect()
}

/// The checks of every project in the tree.
pub(crate) fn everything(tree: &Tree, config: &Config) -> Vec<Check> {
    let git = tree.top.as_ref().and_then(|top| Git::holding(top, Duration::from_secs(20)));
    let listed = git.and_then(|git| {
        let names =
            git.run(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).ok()?;
        let names = names.split(|byte| *byte == 0).map(|name| Path::new(OsStr::from_bytes(name)));
        Some(names.filter(|name| is_manifest(name)).map(|name| git.root().join(name)).collect())
    });
    let holds_home =
        paths::home().is_some_and(|home| paths::resolve(&home).starts_with(&tree.base));
    let depth = if holds_home { 0 } else { MAX_DEPTH };
    let mut places: Vec<_> = listed.unwrap_or_else(|| folders(&tree.base, depth));
    places.retain(|place| place.starts_with(&tree.base));
    owning(places.into_iter().chain([tree.base.clone(), tree.wanted.clone()]), tree, config)
}

pub(crate) fn is_manifest(file: &Path) -> bool {
    ecosystem_of(file).is_some()
}

/// What a manifest with this text says about checks.
pub(crate) fn definitions(file: &Path, text: &str) -> String {
    ecosystem_of(file).map(|ecosystem| (ecosystem.definitions)(text)).unwrap_or_default()
}

fn ecosystem_of(file: &Path) -> Option<&'static Ecosystem> {
    let name = file.file_name()?.to_str()?;
    ECOSYSTEMS.iter().find(|known| known.manifests.iter().any(|it| folder::matches(it, name)))
}

/// Leaves repositories out: a folder of them is no project.
fn folders(dir: &Path, depth: usize) -> Vec<PathBuf> {
    let mut found = vec![dir.to_owned()];
    for entry in dir.read_dir().into_iter().flatten().flatten().filter(|_| depth > 0) {
        if entry.file_type().is_ok_and(|kind| kind.is_dir())
            && !is_foreign(&entry.file_name())
            && !entry.path().join(".git").exists()
        {
            found.extend(folders(&entry.path(), depth - 1));
        }
    }
    found
}

fn is_foreign(name: &OsStr) -> bool {
    name.as_bytes().starts_with(b".") || NOT_PROJECTS.iter().any(|known| name == *known)
}

/// The projects that the manifests in a folder belong to.
fn roots(dir: &Path, tree: &Tree) -> Vec<PathBuf> {
    let ceiling = tree.ceiling();
    let below = dir.strip_prefix(&tree.base).or(dir.strip_prefix(ceiling));
    if below.is_ok_and(|below| below.iter().any(is_foreign)) {
        return Vec::new();
    }
    let folder = Folder::open(dir, ceiling);
    let present = ECOSYSTEMS.iter().filter(|ecosystem| folder.first(ecosystem.manifests).is_some());
    present.map(|ecosystem| (ecosystem.root)(&folder).unwrap_or_else(|| dir.to_owned())).collect()
}

fn checks(folder: &Folder, config: &Config) -> Vec<Check> {
    let mut checks: Vec<Check> = Vec::new();
    for ecosystem in &ECOSYSTEMS {
        let is_root = || (ecosystem.root)(folder).is_none_or(|root| root == folder.path);
        if folder.first(ecosystem.manifests).is_none() || !is_root() {
            continue;
        }
        let earlier = checks.len();
        for Found { name, run, why, obstacle } in (ecosystem.checks)(folder) {
            // Tests build what they need, and `make check` is as a rule the tests.
            let covers = |other: &Check| {
                other.name == name || (other.name == "test" && matches!(name, "build" | "check"))
            };
            if ecosystem.fills_in && checks[..earlier].iter().any(covers) {
                continue;
            }
            checks.push(Check {
                name: name.to_owned(),
                key: text::short_digest(format!("{:?}", (&run, &folder.path))),
                run,
                dir: folder.path.clone(),
                timeout: check::timeout(name, config.timeout),
                origin: Origin::Detected { ecosystem, why, obstacle },
            });
        }
    }
    check::cheap_first(checks)
}

impl Found {
    fn new(name: &'static str, run: impl Into<String>, why: impl Into<String>) -> Self {
        Self { name, run: run.into(), why: why.into(), obstacle: None }
    }

    fn unless(self, obstacle: Option<String>) -> Self {
        Self { obstacle, ..self }
    }
}

impl Ecosystem {
    /// Why a check's failure is no fault of the work, if it is not.
    pub(crate) fn excuse(&self, check: &Check, code: i32, output: &Output) -> Option<Excuse> {
        let not_found = || {
            let passed_on = ["] Error 127", "ELIFECYCLE", "exit code 127"];
            let line = output.line_with(&[": not found", "command not found", "No such file"]);
            let by_shell =
                line.as_ref().is_some_and(|line| line.contains("sh: ") || line.starts_with("make"));
            (code == NOT_FOUND || (by_shell && output.line_with(&passed_on).is_some()))
                .then(|| line.unwrap_or_else(|| format!("exit code {code}")))
        };
        let no_tests = (code == 5 && check.run.contains("pytest")) || output.says_only(&NO_TESTS);
        let excuse = (not_found()
            .or_else(|| output.line_with(self.no_tool))
            .map(Excuse::ToolMissing))
        .or_else(|| {
            output.line_with((self.no_dependencies)(&check.dir)).map(Excuse::DependenciesMissing)
        })
        .or(no_tests.then_some(Excuse::NoTests));
        excuse.filter(|_| !output.has_failed_tests())
    }
}
