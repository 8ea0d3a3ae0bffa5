//! Whether a project's own script is fit to run unasked.

use std::collections::BTreeSet;

const REWRITES: &str = "rewrite sources";
const WATCHES: &str = "never end";
const INSTALLS: &str = "install packages";

/// A program, or any if that is empty; words that make it unfit; and what it would then do.
const UNFIT: [(&[&str], &[&str], &str); 17] = [
    (
        &[],
        &[
            "--fix",
            "--fix=true",
            "--fix-only",
            "--write",
            "--apply",
            "--apply-unsafe",
            "--autocorrect",
            "--in-place",
            "--updateSnapshot",
            "--update-snapshots",
            "--snapshot-update",
        ],
        REWRITES,
    ),
    (&["prettier", "gofmt", "goimports", "gofumpt", "shfmt"], &["-w"], REWRITES),
    (&["jest", "vitest"], &["-u", "--update"], REWRITES),
    (&["rubocop"], &["-a", "-A"], REWRITES),
    (&["clang-format"], &["-i"], REWRITES),
    (&["go"], &["fmt", "fix", "tidy"], REWRITES),
    (&["pre-commit"], &["run"], REWRITES),
    (&[], &["--watch", "--watch=true", "--watchAll", "--watchAll=true"], WATCHES),
    (&["tsc", "vitest", "mocha", "rollup", "webpack", "ava"], &["-w"], WATCHES),
    (&["vitest", "cargo", "dotnet", "tsx"], &["watch"], WATCHES),
    (&["nodemon", "watchexec", "ptw"], &[], WATCHES),
    (&["npm", "pnpm", "yarn", "bun"], &["install", "ci", "i", "add", "dlx"], INSTALLS),
    (&["npx"], &["-y", "--yes"], INSTALLS),
    (
        &[
            "pip",
            "pip3",
            "pipx",
            "poetry",
            "pipenv",
            "uv",
            "cargo",
            "go",
            "gem",
            "bundle",
            "brew",
            "apt",
            "apt-get",
            "playwright",
        ],
        &["install", "sync", "get"],
        INSTALLS,
    ),
    (&["docker", "podman"], &["build", "buildx", "pull", "push"], INSTALLS),
    (&["rustup"], &["add", "install"], INSTALLS),
    (&["uvx", "pnpx", "tox", "nox"], &[], INSTALLS),
];
/// These rewrite sources unless they are told only to look.
const FORMATTERS: [&[&str]; 7] = [
    &["black"],
    &["isort"],
    &["rustfmt"],
    &["ruff", "format"],
    &["cargo", "fmt"],
    &["deno", "fmt"],
    &["dotnet", "format"],
];
const ONLY_LOOKS: [&str; 5] = ["--check", "--check-only", "--diff", "-c", "--verify-no-changes"];

/// Why a script must not be run, if it must not.
pub(super) fn obstacle(script: &str) -> Option<String> {
    commands(script).find_map(|words| {
        let by_table = UNFIT.iter().find_map(|(programs, unfit, effect)| {
            let is_program = |word: &&str| programs.contains(&program(word));
            let start = if programs.is_empty() { 0 } else { words.iter().position(is_program)? };
            // What follows `run` is another program's business.
            let mut own = words[start..].iter().take_while(|word| {
                programs.is_empty()
                    || unfit.contains(word)
                    || !matches!(**word, "run" | "exec")
                    || *effect != INSTALLS
            });
            Some((*own.find(|word| unfit.is_empty() || unfit.contains(word))?, *effect))
        });
        let formats = |name: &&[&str]| {
            let is_it = |run: &[&str]| program(run[0]) == name[0] && run[1..] == name[1..];
            words.windows(name.len()).any(is_it) && !words.iter().any(|it| ONLY_LOOKS.contains(it))
        };
        let (word, effect) =
            by_table.or_else(|| Some((FORMATTERS.into_iter().find(formats)?[0], REWRITES)))?;
        Some(format!("with `{word}` it would {effect}"))
    })
}

/// The words of each command, roughly: enough to spot a flag.
pub(super) fn commands(script: &str) -> impl Iterator<Item = Vec<&str>> {
    let commands = script.split(['\n', ';', '&', '|']).map(|command| {
        let words = command.split([' ', '\t', '"', '\'']).filter(|word| !word.is_empty());
        words.take_while(|word| !word.starts_with('#')).collect::<Vec<_>>()
    });
    commands
        .filter(|words| words.first().is_some_and(|it| !matches!(program(it), "echo" | "printf")))
}

/// The text of the script `name` and of those that it leads to. `look_up` gives both for one script.
pub(super) fn reach(name: &str, look_up: impl Fn(&str) -> Option<(String, Vec<String>)>) -> String {
    let (mut all, mut seen, mut queue) = (String::new(), BTreeSet::new(), vec![name.to_owned()]);
    while let Some(name) = queue.pop() {
        if let Some((text, next)) = look_up(&name).filter(|_| seen.insert(name.clone())) {
            all.extend([&text, "\n"]);
            queue.extend(next);
        }
    }
    all
}

/// Without its folder, or the marks that a recipe line may start with.
pub(super) fn program(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word).trim_start_matches(['@', '+'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unfit_scripts_are_told_from_their_look_alikes() {
        for (unfit, fit) in [
            ("eslint --fix .", "eslint --fix-dry-run ."),
            ("prettier -w .", "npm run lint -w web"),
            ("jest --watchAll", "jest --watchAll=false"),
            ("vitest run -u", "python -u test.py"),
            ("npm ci && jest", "npm run ci"),
            ("@.venv/bin/black .", "black --check ."),
            ("cargo fmt; cargo test", "cargo fmt -- --check"),
            ("python -m pip install -e .", "echo 'pip install -e .' # or --fix"),
            ("uv sync", "uv run pytest -k sync"),
        ] {
            assert!(obstacle(unfit).is_some(), "{unfit}");
            assert_eq!(obstacle(fit), None, "{fit}");
        }
    }
}
