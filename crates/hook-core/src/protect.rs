//! Keeps the agent from quietly switching a gate off. One list serves both guards.

use std::path::{Path, PathBuf};

use shell_effects::{Action, Analysis, Effect, Invocation, Place, Target, WriteMode};

use crate::host::{Host, WORKTREES_FOLDER};
use crate::{Context, Decision, HookName, Objection, config, gate, paths, state, text};

/// The rule that denies writes to the gate file and the state folder, and `plan-gate approve`.
pub const GATE_RULE: &str = "gate-tampering";
/// The rule that asks about changes to the hooks' settings, config and binaries.
pub const SETTINGS_RULE: &str = "hook-settings";

/// Subcommands that weaken a hook or undo work.
const WEAKENING: [&str; 7] =
    ["uninstall", "setup", "set", "disable", "reset", "rollback", "restore"];

/// Judges a file tool's writes.
pub fn files(cx: &Context, paths: &[PathBuf]) -> Decision {
    let guarded = guarded_paths(cx);
    let hit = |path: PathBuf| guarded.iter().find(|guarded| within(&path, &guarded.path));
    strictest(
        paths
            .iter()
            .filter_map(|path| hit(paths::resolve(path)))
            .map(|guarded| guarded.objection(cx)),
    )
}

/// Judges a shell command, given what it would do.
pub fn command(cx: &Context, command: &str, analysis: &Analysis) -> Decision {
    let guarded = std::cell::LazyCell::new(|| guarded_paths(cx));
    let judge = |effect: &Effect| {
        let (target, deletes) = match &effect.action {
            Action::Write { target: Target::Exact(path), mode: WriteMode::Add }
                if is_folder(path) =>
            {
                return Decision::Pass;
            }
            Action::Write { target, .. } => (target, false),
            Action::Delete { target, .. } => (target, true),
            // Whatever is not understood may write to the files that it names.
            Action::Unknown(_)
                if command.get(effect.span.start..effect.span.end).is_some_and(names_gate_file) =>
            {
                return ask(cx, "this command names the gate file, and may write to it");
            }
            _ => return Decision::Pass,
        };
        match target {
            Target::Temporary => Decision::Pass,
            Target::Unset(word) | Target::Unknown(word) if names_gate_file(word) => {
                deny(cx, &format!("a write to {}", gate::FILE))
            }
            _ => {
                let matches = match target {
                    Target::Glob { dir, pattern } => {
                        paths::expand(dir, pattern).unwrap_or_default()
                    }
                    _ => Vec::new(),
                };
                let matches: Vec<_> = matches.into_iter().map(Target::Exact).collect();
                let is_hit = |guarded: &&Guarded| {
                    matches.iter().chain([target]).any(|one| guarded.is_hit(one, deletes))
                };
                guarded.iter().find(is_hit).map_or(Decision::Pass, |guarded| guarded.objection(cx))
            }
        }
    };
    let effects = analysis.effects.iter().filter(|effect| effect.place == Place::Here).map(judge);
    strictest(
        analysis.invocations.iter().map(|invocation| subcommand(cx, invocation)).chain(effects),
    )
}

/// The hook and the subcommand that an invocation starts, if it is one of ours.
pub fn own_subcommand(invocation: &Invocation) -> Option<(HookName, &str)> {
    let hook = invocation.program.parse().ok().filter(|_| invocation.place == Place::Here)?;
    let helps = invocation
        .args
        .iter()
        .take(2)
        .any(|arg| matches!(arg.as_str(), "--help" | "-h" | "--version" | "-V"));
    Some((hook, if helps { "help" } else { invocation.args.first().map_or("", String::as_str) }))
}

fn subcommand(cx: &Context, invocation: &Invocation) -> Decision {
    match own_subcommand(invocation) {
        Some((HookName::PlanGate, "approve")) => deny(cx, "`plan-gate approve`"),
        // Started by hand with a made-up payload, the hook would take it for the user's prompt.
        Some((HookName::PlanGate, "")) => deny(cx, "running plan-gate as a hook"),
        Some((hook, word)) if WEAKENING.contains(&word) => {
            ask(cx, &format!("`{hook} {word}` weakens a check or undoes work"))
        }
        None if invocation.program == "cargo"
            && invocation.args.starts_with(&["xtask".into(), "uninstall".into()]) =>
        {
            ask(cx, "`cargo xtask uninstall` removes hooks")
        }
        _ => Decision::Pass,
    }
}

struct Guarded {
    path: PathBuf,
    /// The folder that it shares with its kind. A sweep from further up is not aimed at it.
    folder: PathBuf,
    /// Only the user and the hooks write it, so there is nothing to ask about.
    sealed: bool,
}

/// Sealed paths come first.
fn guarded_paths(cx: &Context) -> Vec<Guarded> {
    let mut all = Vec::new();
    let mut add = |folder: &Path, names: &mut dyn Iterator<Item = &str>, sealed| {
        all.extend(names.map(|name| Guarded {
            path: paths::resolve_in(folder, name),
            folder: folder.to_owned(),
            sealed,
        }));
    };
    let file_name = |path: &'static str| path.rsplit('/').next().unwrap_or(path);
    let root = cx.project.root();
    let worktree = cx
        .cwd
        .ancestors()
        .find(|dir| dir.parent().is_some_and(|up| up.ends_with(WORKTREES_FOLDER)));
    let roots = [root].into_iter().chain(worktree.filter(|dir| *dir != root));

    if let Some(state) = state::root() {
        add(&paths::resolve(&state), &mut ["."].into_iter(), true);
    }
    for host in Host::ALL {
        let in_projects = roots.clone().map(|root| paths::resolve_in(root, host.folder()));
        for folder in in_projects.chain(host.user_folder().map(|folder| paths::resolve(&folder))) {
            if host == Host::Claude {
                add(&folder, &mut [file_name(gate::FILE)].into_iter(), true);
                add(
                    &folder,
                    &mut [config::PROJECT_FILE, config::LOCAL_FILE].into_iter().map(file_name),
                    false,
                );
                add(
                    &paths::resolve_in(&folder, "hooks"),
                    &mut HookName::ALL.into_iter().map(HookName::as_str),
                    false,
                );
            }
            add(&folder, &mut host.switch_files(), false);
        }
    }
    let elsewhere = Host::ALL
        .iter()
        .flat_map(|host| host.system_settings())
        .map(PathBuf::from)
        .chain(std::env::current_exe());
    all.extend(elsewhere.map(|path| Guarded { folder: path.clone(), path, sealed: false }));
    all.sort_by_key(|guarded| !guarded.sealed);
    all
}

impl Guarded {
    fn is_hit(&self, target: &Target, deletes: bool) -> bool {
        // A change to a folder reaches the file if it is aimed there, or if it removes the file.
        let reaches = |dir: &Path| {
            within(&self.path, dir)
                && if deletes { self.path.exists() } else { within(dir, &self.folder) }
        };
        match target {
            Target::Exact(path) => within(path, &self.path) || reaches(path),
            Target::Glob { dir, .. } => within(dir, &self.path),
            Target::Under { dir, filter } => {
                let name = self.path.file_name().unwrap_or_default().as_encoded_bytes();
                let named = filter.names.is_empty()
                    || filter.names.iter().any(|glob| fast_glob::glob_match(glob, name));
                within(dir, &self.path) || (named && reaches(dir) && within(dir, &self.folder))
            }
            _ => false,
        }
    }

    fn objection(&self, cx: &Context) -> Decision {
        let shown = cx.project.show(&self.path);
        if self.sealed {
            deny(cx, &format!("a change to {shown}"))
        } else {
            ask(cx, &format!("this changes {shown}"))
        }
    }
}

/// Letter case is ignored, as it is by the usual file system on macOS.
fn within(path: &Path, dir: &Path) -> bool {
    let mut parts = path.components();
    dir.components()
        .all(|part| parts.next().is_some_and(|own| own.as_os_str().eq_ignore_ascii_case(part)))
}

/// `mkdir -p .claude` and the like add nothing that a hook reads.
fn is_folder(path: &Path) -> bool {
    let host_folder = Host::ALL.iter().any(|host| path.ends_with(host.folder()));
    host_folder || path.ends_with("hooks") || path.is_dir()
}

fn names_gate_file(text: &str) -> bool {
    text.contains(gate::FILE.trim_start_matches(".claude/"))
}

fn strictest(decisions: impl Iterator<Item = Decision>) -> Decision {
    decisions.fold(Decision::Pass, Decision::or_stricter)
}

fn deny(cx: &Context, what: &str) -> Decision {
    let reason = format!(
        "{} stopped {} ({GATE_RULE}): only the user approves a plan or changes the hooks' records.\n\
         Tell the user what you need, and wait for them.",
        cx.hook,
        text::line(what, 300)
    );
    Decision::Deny(Objection { rule: GATE_RULE.into(), reason })
}

fn ask(cx: &Context, why: &str) -> Decision {
    let reason = format!(
        "{}: {why} ({SETTINGS_RULE}).\nIt bears on the hooks that guard this project, so it needs the user's yes.",
        cx.hook
    );
    Decision::Ask(Objection { rule: SETTINGS_RULE.into(), reason })
}
