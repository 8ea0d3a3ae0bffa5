//! The scripts of a `package.json`, run by the project's package manager.

use std::path::Path;

use fast_glob::glob_match;
use hook_core::files;
use serde_json::Value;

use super::Found;
use super::folder::Folder;
use super::script;

/// Each check with the scripts that may be it, the best first.
const SCRIPTS: [(&str, &[&str]); 4] = [
    ("lint", &["lint", "lint:check", "lint:ci"]),
    ("typecheck", &["typecheck", "type-check", "check-types", "check:types", "types:check", "tsc"]),
    ("build", &["build"]),
    ("test", &["test:ci", "test", "test:run", "test:unit"]),
];
const LOCKFILES: [(&str, &str); 6] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("pnpm-workspace.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
    ("package-lock.json", "npm"),
];
/// Words after which a script names other scripts.
const RUNNERS: [&str; 8] =
    ["npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all", "concurrently"];

pub(super) fn checks(folder: &Folder) -> Vec<Found> {
    let manager = manager(folder);
    let Ok(package) = serde_json::from_str::<Value>(&folder.text("package.json")) else {
        // The manager will say what is wrong with it, and that is a failure like any other.
        return vec![Found::new(
            "test",
            format!("{manager} run test"),
            "package.json, which does not parse",
        )];
    };
    let scripts = &package["scripts"];
    let check = |(name, candidates): (&'static str, &[&str])| {
        let defined = candidates.iter().filter(|script| is_real(&scripts[**script]));
        let found = defined.map(|script| {
            let why = format!("the `{script}` script of package.json");
            let obstacle = script::obstacle(&reach(scripts, script));
            Found::new(name, format!("{manager} run {script}"), why).unless(obstacle)
        });
        found.min_by_key(|found| found.obstacle.is_some())
    };
    SCRIPTS.into_iter().filter_map(check).collect()
}

pub(super) fn definitions(text: &str) -> String {
    let package: Value = serde_json::from_str(text).unwrap_or_default();
    let names = SCRIPTS.iter().flat_map(|(_, names)| *names);
    let scripts = names.filter(|name| is_real(&package["scripts"][**name]));
    let scripts: Vec<_> = scripts.map(|name| (name, reach(&package["scripts"], name))).collect();
    format!("{scripts:?} {} {}", package["jest"], package["eslintConfig"])
}

/// A module that is not found is the agent's mistake, unless nothing has been installed at all.
pub(super) fn no_dependencies(dir: &Path) -> &'static [&'static str] {
    let is_installed =
        |dir: &Path| dir.join("node_modules").exists() || dir.join(".pnp.cjs").exists();
    let package = files::read_text(&dir.join("package.json")).ok().flatten().unwrap_or_default();
    if !package.contains("ependencies\"") || dir.ancestors().any(is_installed) {
        return &[];
    }
    &[
        "Cannot find module",
        "Cannot find package",
        "node_modules missing",
        "running an install",
        "run \"yarn install\"",
    ]
}

/// `npm init` writes a test script that only fails.
fn is_real(script: &Value) -> bool {
    script
        .as_str()
        .is_some_and(|text| !text.trim().is_empty() && !text.contains("no test specified"))
}

fn manager(folder: &Folder) -> &'static str {
    let named = |above: Folder| {
        let package: Value = serde_json::from_str(&above.text("package.json")).unwrap_or_default();
        let declared = package["packageManager"].as_str().and_then(|it| it.split('@').next());
        let known = || LOCKFILES.into_iter();
        let by_name = known().find(|(_, manager)| Some(*manager) == declared);
        by_name.or_else(|| known().find(|(file, _)| above.has(file)))
    };
    folder.upward().find_map(named).map_or("npm", |(_, manager)| manager)
}

/// The text of a script, and of all that it sets off.
fn reach(scripts: &Value, name: &str) -> String {
    let all = || scripts.as_object().into_iter().flatten().map(|(name, _)| name);
    script::reach(name, |name| {
        let text = scripts[name].as_str()?;
        let mut next = vec![format!("pre{name}"), format!("post{name}")];
        for words in script::commands(text) {
            for word in words.iter().skip_while(|word| !RUNNERS.contains(word)).skip(1) {
                let pattern = word.trim_start_matches("npm:").trim_start_matches('!');
                next.extend(all().filter(|name| glob_match(pattern, name)).cloned());
            }
        }
        Some((text.to_owned(), next))
    })
}
