//! How a project shows that it uses a formatter.

use std::path::Path;

use serde_json::Value;

use super::Language;
use crate::editorconfig;
use crate::tree::{Folder, Tree};

pub(super) const TREEFMT: &[&str] = &["treefmt.toml", ".treefmt.toml"];
const DPRINT: &[&str] = &["dprint.json", "dprint.jsonc", ".dprint.json", ".dprint.jsonc"];
const BIOME: &[&str] = &["biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc"];
#[rustfmt::skip]
const REQUIREMENTS: &[&str] = &[
    "requirements.txt", "requirements.in", "requirements-dev.txt", "requirements_dev.txt",
    "requirements-dev.in", "dev-requirements.txt", "requirements-test.txt", "test-requirements.txt",
    "requirements-lint.txt", "Pipfile", "setup.cfg", "tox.ini",
];
const SHFMT_KEYS: &[&str] =
    &["shell_variant", "binary_next_line", "switch_case_indent", "space_redirects", "keep_padding"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Weight {
    /// The tool is there, but perhaps for another job.
    Hint,
    Declared,
    /// Its formatting is configured.
    Set,
}

pub(super) enum Sign {
    /// One of these files exists.
    File(&'static [&'static str], Weight),
    /// One of these files has a value at this JSON pointer.
    Key(&'static [&'static str], &'static str, Weight),
    Npm(&'static str),
    Pypi(&'static str, Weight),
    /// The id of a hook in pre-commit's config.
    PreCommit(&'static str),
    /// An `.editorconfig` that is about shell scripts, and not only about all files.
    ShellStyle,
    Biome,
    Dprint,
    Treefmt,
}

/// A sign's weight, and the name of the file that shows it.
pub(super) type Found = (Weight, &'static str);

impl Sign {
    pub(super) fn find(
        &self,
        folder: &Folder,
        tree: &Tree,
        language: Option<Language>,
    ) -> Option<Found> {
        match *self {
            Self::File(names, weight) => Some((weight, first(folder, names)?)),
            Self::Key(names, pointer, weight) => {
                let name = first(folder, names)?;
                // Most files never name the tool, and need not be parsed.
                let word = pointer.rsplit('/').next()?;
                let document = folder.read(name).filter(|document| document.text.contains(word))?;
                document.get(pointer).map(|_| (weight, name))
            }
            Self::Npm(package) => npm(folder, package),
            Self::Pypi(package, weight) => Some((weight, pypi(folder, package)?)),
            Self::PreCommit(id) => pre_commit(folder, id),
            Self::ShellStyle => shell_style(folder, tree),
            Self::Biome => biome(folder, tree, language?),
            Self::Dprint => dprint(folder, language?),
            Self::Treefmt => treefmt(folder, tree),
        }
    }
}

fn first(folder: &Folder, names: &[&'static str]) -> Option<&'static str> {
    names.iter().copied().find(|name| folder.has(name))
}

fn npm(folder: &Folder, package: &str) -> Option<Found> {
    let manifest = folder.read("package.json").filter(|file| file.text.contains(package))?;
    let lists = ["/devDependencies", "/dependencies", "/optionalDependencies"];
    let declared =
        lists.iter().any(|list| manifest.get(list).and_then(|l| l.get(package)).is_some());
    declared.then_some((Weight::Declared, "package.json"))
}

fn pypi(folder: &Folder, package: &str) -> Option<&'static str> {
    let mentions = |name: &str| {
        folder.read(name).filter(|file| file.text.to_ascii_lowercase().contains(package))
    };
    if mentions("pyproject.toml")
        .is_some_and(|file| file.get("").is_some_and(|data| depends(data, package, false)))
    {
        return Some("pyproject.toml");
    }
    REQUIREMENTS.iter().copied().find(|name| {
        mentions(name).is_some_and(|file| file.settings().any(|line| requires(line, package)))
    })
}

/// Each packaging tool has its own table, and all have "dependencies" or the like in its name.
fn depends(value: &Value, package: &str, is_listed: bool) -> bool {
    match value {
        Value::String(requirement) => is_listed && requires(requirement, package),
        Value::Array(items) => items.iter().any(|item| depends(item, package, is_listed)),
        Value::Object(table) => table.iter().any(|(key, value)| {
            (is_listed && key.eq_ignore_ascii_case(package))
                || depends(value, package, is_listed || key.contains("dependenc"))
        }),
        _ => false,
    }
}

fn requires(requirement: &str, package: &str) -> bool {
    let mut words = requirement.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
    words.next().is_some_and(|name| name.eq_ignore_ascii_case(package))
}

fn pre_commit(folder: &Folder, id: &str) -> Option<Found> {
    let name = ".pre-commit-config.yaml";
    let names_it = |line: &str| {
        let value = line.trim_start_matches(['-', ' ']).strip_prefix("id:").unwrap_or_default();
        value.split_whitespace().next().is_some_and(|word| word.trim_matches(['"', '\'']) == id)
    };
    folder.read(name)?.settings().any(names_it).then_some((Weight::Declared, name))
}

fn shell_style(folder: &Folder, tree: &Tree) -> Option<Found> {
    let document = folder.read(editorconfig::FILE)?;
    let is_sign = |setting: &editorconfig::Setting| {
        let mut words = setting.section.split(|c: char| !c.is_alphanumeric());
        let names_shell = words.any(|word| ["sh", "bash", "bats", "shell"].contains(&word));
        SHFMT_KEYS.contains(&&*setting.key) || (names_shell && setting.key.starts_with("indent_"))
    };
    let found = editorconfig::settings(tree, &document).iter().any(is_sign);
    found.then_some((Weight::Set, editorconfig::FILE))
}

/// Biome is often only the linter, and only its later versions read YAML and Markdown.
fn biome(folder: &Folder, tree: &Tree, language: Language) -> Option<Found> {
    let (_, name) = Sign::File(BIOME, Weight::Declared)
        .find(folder, tree, None)
        .or_else(|| npm(folder, "@biomejs/biome"))?;
    let config = tree.nearest(BIOME);
    let get = |pointer: &str| config.as_ref()?.get(pointer);
    let section = match language {
        Language::Script => "javascript",
        Language::Json => "json",
        Language::Css => "css",
        Language::Yaml => "yaml",
        _ => "markdown",
    };
    let own = get(&format!("/{section}/formatter"));
    let enabled = own.and_then(|own| own.get("enabled")).or(get("/formatter/enabled"));
    let weight = match language {
        _ if enabled == Some(&Value::Bool(false)) => return None,
        _ if own.is_some() => Weight::Set,
        Language::Yaml | Language::Markdown => Weight::Hint,
        _ if get("/formatter").is_some() => Weight::Set,
        _ => Weight::Declared,
    };
    Some((weight, name))
}

/// dprint formats only what it has a plugin for.
fn dprint(folder: &Folder, language: Language) -> Option<Found> {
    let name = first(folder, DPRINT)?;
    let config = folder.read(name)?;
    let wanted: &[&str] = match language {
        Language::Script => &["typescript", "biome", "oxc", "prettier"],
        Language::Json => &["json", "biome", "prettier"],
        Language::Css => &["malva", "prettier"],
        Language::Markup => &["malva", "markup", "graphql", "prettier"],
        Language::Yaml => &["yaml", "prettier"],
        Language::Markdown => &["markdown", "prettier"],
        Language::Toml => &["toml"],
        _ => &["ruff"],
    };
    let plugins = config.strings("/plugins");
    if plugins.iter().any(|plugin| wanted.iter().any(|word| plugin.contains(word))) {
        return Some((Weight::Set, name));
    }
    // The plugins may be named in a config that this one extends.
    let is_web = !matches!(language, Language::Toml | Language::Python);
    (is_web && (plugins.is_empty() || config.get("/extends").is_some()))
        .then_some((Weight::Hint, name))
}

fn treefmt(folder: &Folder, tree: &Tree) -> Option<Found> {
    let name = first(folder, TREEFMT)?;
    let config = folder.read(name)?;
    let takes = |formatter: &Value| {
        let lists = |key: &str| {
            let globs = formatter[key].as_array().into_iter().flatten().filter_map(Value::as_str);
            treefmt_matches(globs, tree.below(&folder.path))
        };
        lists("includes") && !lists("excludes")
    };
    config.get("/formatter")?.as_object()?.values().any(takes).then_some((Weight::Set, name))
}

/// In treefmt's globs `*` matches a slash too.
pub(super) fn treefmt_matches<'a>(mut globs: impl Iterator<Item = &'a str>, path: &Path) -> bool {
    let flat = |text: &str| text.replace('/', "\0");
    let path = flat(&path.to_string_lossy());
    globs.any(|glob| fast_glob::glob_match(flat(glob), &path))
}
