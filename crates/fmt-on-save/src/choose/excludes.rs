//! The exclusions that formatters honour when given a folder, but not on stdin.

use regex::bytes::RegexBuilder;

use super::signs::{TREEFMT, treefmt_matches};
use crate::left::Left;
use crate::tree::{Document, Tree};
use crate::{editorconfig, ignore};

/// The names of a config file, and a JSON pointer to a list in it.
type Names = &'static [&'static str];
type Pointer = &'static str;

pub(super) enum Excludes {
    /// An ignore file.
    File(&'static str),
    /// Lines as in `.gitignore`.
    Lines(Names, Pointer),
    /// The same, between commas.
    Commas(Names, Pointer),
    /// Globs that start at the config's folder.
    Globs(Names, Pointer),
    /// If there are such globs, all that they do not match.
    AllBut(Names, Pointer),
    Editorconfig,
    Black,
    Treefmt,
}

impl Excludes {
    pub(super) fn check(&self, tree: &Tree) -> Result<(), Left> {
        let ask = |names: Names, excludes: &dyn Fn(&Document) -> bool| match tree.nearest(names) {
            Some(config) if excludes(&config) => {
                Err(Left::Excluded(tree.project.show(&config.path)))
            }
            _ => Ok(()),
        };
        let covers = |config: &Document, lines: &[&str]| {
            ignore::covers(lines.iter().copied(), config.dir(), &tree.file)
        };
        match *self {
            Self::File(name) => ignore::check(tree, name),
            Self::Lines(names, at) => ask(names, &|config| covers(config, &config.strings(at))),
            Self::Commas(names, at) => ask(names, &|config| {
                let lines = config.strings(at).into_iter().flat_map(|list| list.split(','));
                covers(
                    config,
                    &Vec::from_iter(lines.map(|line| line.trim().trim_start_matches("./"))),
                )
            }),
            Self::Globs(names, at) => ask(names, &|config| globs(tree, config, at) == Some(true)),
            Self::AllBut(names, at) => ask(names, &|config| globs(tree, config, at) == Some(false)),
            Self::Editorconfig => ask(&[editorconfig::FILE], &|_| {
                editorconfig::value(tree, "ignore").is_some_and(|value| value == "true")
            }),
            Self::Treefmt => ask(TREEFMT, &|config| {
                let lists = ["/excludes", "/global/excludes"].map(|at| config.strings(at));
                treefmt_matches(lists.into_iter().flatten(), tree.below(config.dir()))
            }),
            Self::Black => black(tree),
        }
    }
}

/// Whether the list covers the file, if there is a list. The last glob that matches decides.
fn globs(tree: &Tree, config: &Document, pointer: &str) -> Option<bool> {
    let list = Some(config.strings(pointer)).filter(|list| !list.is_empty())?;
    let matches = |glob: &&&str| {
        let glob = glob.trim_start_matches('!').trim_start_matches("./").trim_end_matches('/');
        let mut paths = tree.below(config.dir()).ancestors();
        glob == "."
            || paths.any(|path| fast_glob::glob_match(glob, path.as_os_str().as_encoded_bytes()))
    };
    Some(list.iter().rfind(matches).is_some_and(|glob| !glob.starts_with('!')))
}

/// Black's patterns are regexes over `/path/` for each folder and `/path` for the file.
fn black(tree: &Tree) -> Result<(), Left> {
    let mut configs = tree.folders.iter().filter_map(|folder| folder.read("pyproject.toml"));
    let Some(config) = configs.find(|config| config.get("/tool/black").is_some()) else {
        return Ok(());
    };
    let shown = tree.project.show(&config.path);
    let path = format!("/{}", tree.below(config.dir()).display());
    let ends = || path.match_indices('/').skip(1).map(|(at, _)| at + 1).chain([path.len()]);
    for key in ["exclude", "extend-exclude", "extend_exclude", "force-exclude", "force_exclude"] {
        let patterns = config.strings(&format!("/tool/black/{key}"));
        for pattern in patterns.into_iter().filter(|pattern| !pattern.is_empty()) {
            let mut builder = RegexBuilder::new(pattern);
            let built = builder.unicode(false).ignore_whitespace(pattern.contains('\n')).build();
            let Ok(regex) = built else {
                let cause = format!("`{key}` is not a regex that fmt-on-save can read");
                return Err(Left::BadConfig { file: shown, cause });
            };
            if ends().any(|end| regex.is_match(&path.as_bytes()[..end])) {
                return Err(Left::Excluded(format!("`{key}` in {shown}")));
            }
        }
    }
    Ok(())
}
