//! Signs that a pass was bought by weakening the checks. Start from [`find`].

use std::path::{Path, PathBuf};

use hook_core::{config, files, text};
use memchr::memmem;

use crate::config::Config;
use crate::{detect, message};

const JAVASCRIPT: &[&str] =
    &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte"];
/// Source files by extension, with what switches a test off in them.
const SKIP_MARKERS: [(&[&str], &[&str]); 8] = [
    (&["rs"], &["#[ignore"]),
    (&["go"], &["t.Skip(", "t.Skipf(", "t.SkipNow("]),
    (
        &["py"],
        &[
            "mark.skip",
            "mark.xfail",
            "pytest.skip(",
            "pytest.xfail(",
            "unittest.skip",
            "@skip",
            ".skipTest(",
            "expectedFailure",
        ],
    ),
    (
        JAVASCRIPT,
        &[
            "it.skip",
            "test.skip",
            "describe.skip",
            "it.only",
            "test.only",
            "describe.only",
            "it.todo",
            "test.todo",
            "test.fixme",
            "xit(",
            "xtest(",
            "xdescribe(",
            "fdescribe(",
            "skip: true",
        ],
    ),
    (&["java", "kt", "groovy", "scala"], &["@Disabled", "@Ignore"]),
    (&["cs", "fs", "vb"], &["[Ignore", "Skip = \"", "Skip=\""]),
    (&["rb", "php", "ex", "exs"], &["xit ", "xdescribe ", "markTestSkipped(", "@tag :skip"]),
    (&["c", "h", "cc", "cpp", "hpp", "swift", "sh"], &["GTEST_SKIP", "DISABLED_", "XCTSkip"]),
];
/// How the names of files start that do nothing but set up a check.
const SETTINGS: [&str; 19] = [
    ".eslintrc",
    ".eslintignore",
    "eslint.config.",
    "biome.json",
    "tsconfig.json",
    "jest.config.",
    "vitest.config.",
    ".mocharc",
    "pytest.ini",
    "tox.ini",
    "ruff.toml",
    ".ruff.toml",
    "mypy.ini",
    ".flake8",
    "clippy.toml",
    ".clippy.toml",
    "rustfmt.toml",
    ".rustfmt.toml",
    ".golangci.",
];
const TEST_FOLDERS: [&str; 5] = ["test", "tests", "__tests__", "spec", "e2e"];
/// Each costs a call to git.
const MAX_COMPARED: usize = 50;

/// What the `changed` files did to the checks, in words. `before` gives a file's old [`summary`].
pub(crate) fn find(
    changed: &[PathBuf],
    before: impl Fn(&Path) -> Option<String>,
    config: &Config,
    base: &Path,
) -> Vec<String> {
    let (mut redefined, mut deleted, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
    let mut compared = 0..MAX_COMPARED;
    let mut before = |file| compared.next().map(|_| before(file));
    let now = |file: &Path| summary(file, &files::read_up_to(file, 1 << 20).ok()??);
    let count = |summary: Option<String>| summary.and_then(|n| n.parse().ok()).unwrap_or(0_usize);
    for file in changed {
        let relative = file.strip_prefix(base).unwrap_or(file);
        let is_moved =
            || changed.iter().any(|to| to.file_name() == file.file_name() && to.exists());
        if is_check_script(file, config, base) {
            redefined.push(relative);
        } else if is_setting(file) || detect::is_manifest(file) {
            let is_new_project = |old: &Option<_>| old.is_none() && !is_setting(file);
            let differs = before(file).is_some_and(|old| !is_new_project(&old) && old != now(file));
            redefined.extend(differs.then_some(relative));
        } else if !file.exists() {
            deleted.extend((is_test(relative) && !is_moved()).then_some(relative));
        } else if is_source(file) {
            let markers = count(now(file));
            let added = markers > 0 && before(file).is_some_and(|old| count(old) < markers);
            skipped.extend(added.then_some(relative));
        }
    }
    let kinds = [
        ("changed how a check is defined in", redefined),
        ("deleted test files:", deleted),
        ("added skip markers to", skipped),
    ];
    let name = |file: &Path| text::line(&file.to_string_lossy(), 100);
    let found = kinds.into_iter().filter(|(_, files)| !files.is_empty());
    found
        .map(|(did, files)| format!("{did} {}", message::list(files.into_iter().map(name))))
        .collect()
}

pub(crate) fn config_changed() -> String {
    format!("changed how a check is defined in {}", config::FILE_NAME)
}

/// A digest of what a file says about checks or, for source code, how many tests it switches off.
pub(crate) fn summary(file: &Path, bytes: &[u8]) -> Option<String> {
    if is_setting(file) {
        return Some(text::short_digest(bytes));
    } else if detect::is_manifest(file) {
        return Some(text::short_digest(detect::definitions(file, &text::decode(bytes))));
    }
    let count = |marker: &&str| {
        // `exit(` is no `xit(`, and `submit.only` no `it.only`.
        let whole = !marker.starts_with(['i', 'x', 'f']);
        let starts_word =
            |at: &usize| whole || !bytes[..*at].last().is_some_and(u8::is_ascii_alphanumeric);
        memmem::find_iter(bytes, marker).filter(starts_word).count()
    };
    let markers: usize = skip_markers(file)?.iter().map(count).sum();
    (markers > 0).then(|| markers.to_string())
}

pub(crate) fn is_source(file: &Path) -> bool {
    skip_markers(file).is_some()
}

fn skip_markers(file: &Path) -> Option<&'static [&'static str]> {
    let extension = file.extension()?.to_str()?;
    SKIP_MARKERS.iter().find(|(kinds, _)| kinds.contains(&extension)).map(|(_, markers)| *markers)
}

fn is_setting(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    SETTINGS.iter().any(|start| name.starts_with(start))
}

/// Whether a configured check is this script, as in `./check.sh` or `bash check.sh`.
fn is_check_script(file: &Path, config: &Config, base: &Path) -> bool {
    config.check.iter().any(|entry| {
        entry.run.0.split(['&', ';', '|', '\n']).any(|command| {
            let is_shell =
                |word: &&str| matches!(*word, "bash" | "sh" | "node" | "python" | "python3");
            let program = command.split_whitespace().find(|word| !is_shell(word));
            program.is_some_and(|program| base.join(&entry.dir).join(program) == file)
        })
    })
}

fn is_test(relative: &Path) -> bool {
    let stem = relative.file_stem().unwrap_or_default().to_string_lossy();
    let in_folder = relative.iter().any(|part| TEST_FOLDERS.iter().any(|name| part == *name));
    let endings = ["_test", "_tests", ".test", ".spec", "_spec", "Test", "Tests"];
    stem.starts_with("test_")
        || endings.iter().any(|ending| stem.ends_with(ending))
        || (is_source(relative) && (in_folder || stem == "tests"))
}
