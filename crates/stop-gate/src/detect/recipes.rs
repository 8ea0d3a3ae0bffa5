//! The targets of a Makefile and the recipes of a justfile. Both are read, because asking the tool
//! would run the shell commands in them.

use std::collections::BTreeMap;

use super::folder::Folder;
use super::{Found, script};

pub(super) const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
pub(super) const JUSTFILES: [&str; 4] = ["justfile", "Justfile", ".justfile", "JUSTFILE"];
const TARGETS: [&str; 5] = ["lint", "typecheck", "build", "check", "test"];
/// A longer value is no command, and variables that double each other would never end.
const MAX_VALUE: usize = 500;

#[derive(Clone, Copy, PartialEq)]
enum Tool {
    Make,
    Just,
}

#[derive(Default)]
struct Recipe {
    body: String,
    needs: Vec<String>,
    /// It wants an argument or a confirmation.
    asks: bool,
}

struct Recipes(BTreeMap<String, Recipe>);

pub(super) fn make(folder: &Folder) -> Vec<Found> {
    checks(folder, Tool::Make, "make", &MAKEFILES)
}

pub(super) fn just(folder: &Folder) -> Vec<Found> {
    checks(folder, Tool::Just, "just", &JUSTFILES)
}

pub(super) fn make_definitions(text: &str) -> String {
    Recipes::parse(text, Tool::Make).definitions()
}

pub(super) fn just_definitions(text: &str) -> String {
    Recipes::parse(text, Tool::Just).definitions()
}

fn checks(folder: &Folder, tool: Tool, program: &str, files: &[&str]) -> Vec<Found> {
    let Some(file) = folder.first(files) else { return Vec::new() };
    let recipes = Recipes::parse(&folder.text(file), tool);
    let runs = |name: &&str| recipes.0.get(*name).is_some_and(|recipe| !recipe.asks);
    let defined: Vec<_> = TARGETS.into_iter().filter(runs).collect();
    let obstacle = |name: &str| script::obstacle(&recipes.reach(name));
    // Where `check` is `lint test`, or `test` is `check`, nothing need run twice.
    let only_gathers = |name: &&str| {
        let Recipe { body, needs, .. } = &recipes.0[*name];
        body.trim().is_empty()
            && !needs.is_empty()
            && needs.iter().all(|it| defined.contains(&&**it))
    };
    let check = |name: &'static str| {
        let why = format!("`{name}` in {file}");
        Found::new(name, format!("{program} {name}"), why).unless(obstacle(name))
    };
    defined.iter().copied().filter(|name| !only_gathers(name)).map(check).collect()
}

impl Recipes {
    fn parse(text: &str, tool: Tool) -> Self {
        let mut recipes = BTreeMap::<String, Recipe>::new();
        let (mut current, mut confirms, mut in_define) = (Vec::new(), false, false);
        let indents: &[char] = if tool == Tool::Make { &['\t'] } else { &['\t', ' '] };
        let text = text.replace("\r\n", "\n").replace("\\\n", " ");
        for line in expanded(&text).lines() {
            if tool == Tool::Make && (in_define || line.starts_with("define ")) {
                in_define = !line.starts_with("endef");
            } else if line.starts_with(indents) {
                for name in &current {
                    recipes.entry(String::clone(name)).or_default().body.extend([line, "\n"]);
                }
            } else if line.starts_with('[') {
                confirms |= line.contains("confirm");
            } else if let Some((names, rest)) = header(line) {
                let (needs, inline) = rest.split_once(';').unwrap_or((rest, ""));
                let mut words =
                    names.split_whitespace().map(|it| it.trim_start_matches('@').to_owned());
                current = if tool == Tool::Make {
                    words.by_ref().collect()
                } else {
                    Vec::from_iter(words.next())
                };
                let asks = confirms || words.any(|it| !it.contains(['=', '*', '"', '\'']));
                for name in &current {
                    let recipe = recipes.entry(name.clone()).or_default();
                    let needs =
                        needs.split([' ', '\t', '(', ')', '|', '&']).filter(|it| !it.is_empty());
                    recipe.needs.extend(needs.map(str::to_owned));
                    recipe.body.extend([inline, "\n"]);
                    recipe.asks |= asks;
                }
                confirms = false;
            }
        }
        Self(recipes)
    }

    fn reach(&self, name: &str) -> String {
        script::reach(name, |name| {
            let Recipe { body, needs, .. } = self.0.get(name)?;
            let is_runner =
                |word: &str| matches!(script::program(word), "$(MAKE)" | "make" | "just");
            let called = script::commands(body).filter(|words| is_runner(words[0])).flatten();
            Some((body.clone(), needs.iter().cloned().chain(called.map(str::to_owned)).collect()))
        })
    }

    fn definitions(&self) -> String {
        format!("{:?}", TARGETS.map(|name| self.reach(name).split_whitespace().collect::<String>()))
    }
}

/// `text` with the variables that it sets filled in, so that `$(PIP) install` is seen for what it is.
fn expanded(text: &str) -> String {
    let mut values = BTreeMap::<&str, String>::new();
    for (name, value) in text.lines().filter_map(assignment) {
        let value = filled(value, &values);
        values.entry(name).and_modify(|old| old.extend([" ", &value])).or_insert(value);
    }
    filled(text, &values)
}

fn assignment(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split('#').next()?.split_once('=')?;
    let name = name.trim_start_matches("export ").trim_end_matches([':', '?', '+', ' ', '\t']);
    name.chars().all(|c| c.is_alphanumeric() || c == '_').then_some((name, value.trim()))
}

/// Replaces make's `$(NAME)` and `${NAME}`, and just's `{{NAME}}`.
fn filled(text: &str, values: &BTreeMap<&str, String>) -> String {
    let (mut done, mut rest) = (String::new(), text);
    while let Some(start) = rest.find(['$', '{']) {
        let known = [("$(", ")"), ("${", "}"), ("{{", "}}")].iter().find_map(|(open, close)| {
            let (name, after) = rest[start..].strip_prefix(open)?.split_once(close)?;
            Some((values.get(name.trim()).filter(|it| it.len() < MAX_VALUE)?.as_str(), after))
        });
        let (value, after) = known.unwrap_or((&rest[start..=start], &rest[start + 1..]));
        done.extend([&rest[..start], value]);
        rest = after;
    }
    done + rest
}

/// What stands before and after the colon of a rule. An assignment is none.
fn header(line: &str) -> Option<(&str, &str)> {
    let (names, rest) = line.split('#').next()?.split_once(':')?;
    let rest = rest.trim_start_matches(':');
    let assigns = names.split_whitespace().take(2).enumerate().any(|(place, word)| match place {
        0 => word.contains('='),
        _ => word.trim_start_matches(['?', '+', '!']).starts_with('='),
    });
    (!assigns && !rest.split(';').next()?.contains('=')).then_some((names, rest))
}
