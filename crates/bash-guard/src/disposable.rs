//! Names that mark a file as one that tools make again.

use std::path::Path;

use hook_core::files;

/// Never anyone's work, wherever they lie.
const CACHES: &[&str] = &[
    ".DS_Store",
    ".angular",
    ".dart_tool",
    ".docusaurus",
    ".eggs",
    ".hypothesis",
    ".ipynb_checkpoints",
    ".next",
    ".nox",
    ".nuxt",
    ".nyc_output",
    ".pnpm-store",
    ".pytype",
    ".svelte-kit",
    ".tox",
    ".turbo",
    ".venv",
    ".vite",
    "CMakeCache.txt",
    "CMakeFiles",
    "DerivedData",
    "Thumbs.db",
    "__MACOSX",
    "__pycache__",
    "bower_components",
    "node_modules",
    "zig-cache",
];
const CACHE_ENDINGS: &[&str] = &[".egg-info", ".pyc", ".pyo", ".tsbuildinfo"];

/// Build output, if git ignores it. Some projects keep sources under the same names.
const OUTPUT: &[&str] = &[
    ".astro",
    ".build",
    ".bundle",
    ".coverage",
    ".expo",
    ".gradle",
    ".output",
    ".serverless",
    ".stack-work",
    ".temp",
    ".terraform",
    ".tmp",
    ".webpack",
    "Debug",
    "Pods",
    "Release",
    "TestResults",
    "_build",
    "_site",
    "bin",
    "build",
    "cache",
    "cjs",
    "coverage",
    "coverage.out",
    "coverage.xml",
    "deps",
    "dist",
    "dist-newstyle",
    "elm-stuff",
    "esm",
    "gen",
    "generated",
    "htmlcov",
    "lcov.info",
    "lib",
    "log",
    "logs",
    "obj",
    "out",
    "playwright-report",
    "site",
    "storybook-static",
    "target",
    "temp",
    "test-results",
    "tmp",
    "vendor",
    "venv",
    "zig-out",
];
const OUTPUT_STARTS: &[&str] =
    &["bazel-", "build-", "cmake-build-", "dist-", ".coverage.", ".venv"];
const OUTPUT_ENDINGS: &[&str] = &[
    ".a", ".dSYM", ".dll", ".dylib", ".exe", ".jar", ".map", ".rlib", ".so", ".test", ".wasm",
    ".whl",
];

/// What compilers and test runners leave among the sources, ignored or not.
const BYPRODUCT_ENDINGS: &[&str] =
    &[".class", ".gcda", ".gcno", ".o", ".pid", ".profraw", ".snap.new"];
/// What editors, patch tools and runs leave there. No tool makes these again.
const DRAFT_ENDINGS: &[&str] =
    &[".bak", ".log", ".orig", ".rej", ".swo", ".swp", ".temp", ".tmp", "~"];

/// Caches and downloads that their tools fetch again, relative to home.
const IN_HOME: &[&str] = &[
    ".bun/install/cache",
    ".cargo/git",
    ".cargo/registry",
    ".ccache",
    ".composer/cache",
    ".conda/pkgs",
    ".cocoapods/repos",
    ".deno/gen",
    ".electron-gyp",
    ".gradle/caches",
    ".gradle/daemon",
    ".gradle/wrapper",
    ".ivy2/cache",
    ".local/share/pnpm/store",
    ".local/share/virtualenvs",
    ".m2/repository",
    ".node-gyp",
    ".npm",
    ".nuget/packages",
    ".pub-cache",
    ".rustup/downloads",
    ".rustup/tmp",
    ".terraform.d/plugin-cache",
    ".yarn/berry/cache",
    ".yarn/cache",
    "Library/Caches",
    "Library/Logs",
    "Library/pnpm/store",
    "go/pkg",
];
const IN_SYSTEM: &[&str] = &["/var/cache", "/var/lib/apt/lists"];

/// Whether a name, or every name that a glob matches, is a cache.
pub(crate) fn is_cache_name(name: &str) -> bool {
    let hidden_cache = name.starts_with('.') && name.ends_with("cache");
    hidden_cache
        || CACHES.contains(&name)
        || CACHE_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// The same for names that are worth neither a question nor a copy inside the project.
pub(crate) fn is_byproduct_name(name: &str) -> bool {
    is_cache_name(name) || BYPRODUCT_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// The same for names that are not worth a question, though some are worth a copy.
pub(crate) fn is_litter_name(name: &str) -> bool {
    is_byproduct_name(name) || DRAFT_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

fn is_output_name(name: &str) -> bool {
    OUTPUT.contains(&name)
        || OUTPUT_STARTS.iter().any(|start| name.starts_with(start))
        || OUTPUT_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

fn any_name(path: &Path, test: fn(&str) -> bool) -> bool {
    path.iter().any(|name| name.to_str().is_some_and(test))
}

/// Whether any part of a relative path is a cache.
pub(crate) fn in_cache(relative: &Path) -> bool {
    any_name(relative, is_cache_name)
}

pub(crate) fn in_home_cache(relative: &Path) -> bool {
    let of_a_program = relative.starts_with("Library")
        || relative.as_os_str().as_encoded_bytes().starts_with(b".");
    let is_cache =
        |name: &str| matches!(name, "cache" | "Cache" | "Caches" | "CachedData" | ".tmp");
    IN_HOME.iter().any(|cache| relative.starts_with(cache))
        || (of_a_program && any_name(relative, is_cache))
}

/// What a process that has died leaves behind.
pub(crate) fn is_process_leftover(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "pid" || ending == "sock")
}

/// What a git that was interrupted leaves in `.git`.
pub(crate) fn is_git_leftover(name: &str) -> bool {
    name.ends_with(".lock") || name.starts_with("tmp_")
}

pub(crate) fn in_system_cache(path: &Path) -> bool {
    IN_SYSTEM.iter().any(|cache| path.starts_with(cache))
}

/// For a path on another machine, where no git can say that it is ignored.
pub(crate) fn looks_built(path: &Path) -> bool {
    any_name(path, |name| matches!(name, "build" | "cache" | "dist" | "target"))
        || path.parent().is_some_and(|folder| any_name(folder, |name| name == "tmp"))
}

/// Whether a path that git ignores is build output. Ignored alone is not enough: `.env` is too.
pub(crate) fn is_ignored_output(root: &Path, relative: &Path) -> bool {
    let mut within = relative.ancestors().filter(|path| !path.as_os_str().is_empty());
    any_name(relative, is_output_name)
        || within.any(|path| is_marked(&root.join(path)))
        || is_compiled(&root.join(relative))
}

/// A folder that says of itself that it is a cache, a virtual environment or a build tree.
pub(crate) fn is_marked(dir: &Path) -> bool {
    ["CACHEDIR.TAG", "pyvenv.cfg"].iter().any(|marker| dir.join(marker).is_file())
}

/// An ELF or Mach-O program.
fn is_compiled(file: &Path) -> bool {
    matches!(files::read_up_to(file, 4), Ok(Some(magic)) if magic == b"\x7fELF" || magic == b"\xcf\xfa\xed\xfe")
}
