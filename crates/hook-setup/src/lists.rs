//! Our lines in the lists of paths that git ignores, and that the host copies into its worktrees.

use std::path::Path;
use std::time::Duration;

use hook_core::git::Git;
use hook_core::host::Host;
use hook_core::{HookName, Project, config, files, gate};

use crate::SetupError;
use crate::change::Changes;
use crate::settings::Census;
use crate::target::{self, Scope, Target};

const HEADER: &str = "# Gatehouse";
const GIT_TIME: Duration = Duration::from_secs(30);

/// Brings the lists into line with what will be registered.
pub(crate) fn update(
    target: &Target,
    census: &Census,
    changes: &mut Changes,
) -> Result<(), SetupError> {
    let root = target.project.root();
    let hooks = census.hooks(|place| place.scope == target.scope);
    // The user's local config outlives the hooks, and must stay out of git.
    let has_config = !hooks.is_empty() || root.join(config::LOCAL_FILE).exists();
    let local_config = has_config.then(|| config::LOCAL_FILE.to_owned());
    let mut ignored: Vec<_> =
        hooks.iter().copied().map(target::shared_path).chain(local_config).collect();
    let gated = census.places(HookName::PlanGate).next().is_some();
    if hooks.contains(&HookName::PlanGate) || (gated && root.join(gate::FILE).exists()) {
        ignored.push(gate::FILE.to_owned());
    }

    // A worktree gets the binaries that are found relative to it, and the local config.
    let shared = census.hooks(|place| place.scope == Scope::Project && place.host == target.host);
    let mut carried: Vec<_> = shared.into_iter().map(target::shared_path).collect();
    if !census.hooks(|place| place.scope != Scope::User && place.host == target.host).is_empty() {
        carried.push(config::LOCAL_FILE.to_owned());
    }
    let carry =
        |list: &str, changes: &mut Changes| set_block(&root.join(list), "", &carried, changes);

    match (target.scope, repository(&target.project)) {
        (Scope::Project, _) => {
            set_block(&root.join(".gitignore"), "", &ignored, changes)?;
            target.host.worktree_list().map_or(Ok(()), |list| carry(list, changes))
        }
        (Scope::Local, Some(git)) => {
            if !hooks.is_empty() {
                let settings = target.settings.strip_prefix(root).unwrap_or(&target.settings);
                ignored.push(settings.to_string_lossy().into_owned());
            }
            // A list that holds others' lines is the project's, and no place for one person's.
            let is_private =
                |list: &&str| !is_tracked(&target.project, list) && is_ours(&root.join(list));
            if let Some(list) = target.host.worktree_list().filter(is_private) {
                carry(list, changes)?;
                let is_shared = carried.len() > 1;
                ignored.extend((!hooks.is_empty() && !is_shared).then(|| list.to_owned()));
            }
            // Where git is broken or absent, nothing needs hiding from it.
            let Ok(exclude) = git.line(["rev-parse", "--git-path", "info/exclude"]) else {
                return Ok(());
            };
            set_block(&git.root().join(exclude), &prefix(git.root(), root), &ignored, changes)
        }
        _ => Ok(()),
    }
}

fn repository(project: &Project) -> Option<Git> {
    Git::holding(project.root(), GIT_TIME)
}

/// Whether git tracks this file of the project.
pub(crate) fn is_tracked(project: &Project, file: &str) -> bool {
    let path = project.root().join(file);
    let args =
        ["--literal-pathspecs".as_ref(), "ls-files".as_ref(), "--".as_ref(), path.as_os_str()];
    repository(project).is_some_and(|git| git.run(args).is_ok_and(|listed| !listed.is_empty()))
}

/// The pattern for the folder of a project inside its repository.
fn prefix(repository: &Path, project: &Path) -> String {
    let folders = project.strip_prefix(repository).into_iter().flatten();
    let name: String = folders.map(|folder| format!("/{}", folder.to_string_lossy())).collect();
    let escape = |c: char| match c {
        '*' | '?' | '[' | '\\' => format!("\\{c}"),
        '\n' => "?".to_owned(),
        _ => c.to_string(),
    };
    name.chars().map(escape).collect()
}

/// Whether a list is missing, or holds nothing but our block.
fn is_ours(list: &Path) -> bool {
    let text = files::read_up_to(list, usize::MAX).map(Option::unwrap_or_default);
    text.is_ok_and(|text| with_block(&text, "", &[]).is_empty())
}

fn set_block(
    list: &Path,
    prefix: &str,
    paths: &[String],
    changes: &mut Changes,
) -> Result<(), SetupError> {
    let old = files::read_up_to(list, usize::MAX)?.unwrap_or_default();
    if old.contains(&0) {
        return Err(SetupError::Encoding(list.to_owned()));
    }
    match with_block(&old, prefix, paths) {
        new if new == old => {}
        new if new.is_empty() && !list.is_symlink() => changes.remove(list),
        new => changes.write(list, new)?,
    }
    Ok(())
}

/// A list with `paths` under our header, in place of what stood there. Git reads bytes, so this does.
fn with_block(old: &[u8], prefix: &str, paths: &[String]) -> Vec<u8> {
    let lines: Vec<_> = old.split_inclusive(|byte| *byte == b'\n').collect();
    let is = |line: &[u8], text: &str| line.trim_ascii_end() == text.as_bytes();
    let header = format!("{HEADER} {prefix}").trim_end().to_owned();
    let start = lines.iter().position(|line| is(line, &header)).unwrap_or(lines.len());
    let known: Vec<_> = known_paths().map(|path| format!("{prefix}/{path}")).collect();
    let (before, rest) = lines.split_at(start);
    let own =
        rest.iter().skip(1).take_while(|line| known.iter().any(|path| is(line, path))).count();
    let after = rest.get(own + 1..).unwrap_or_default();

    let listed = |path: &String| {
        before.iter().chain(after).any(|line| is(line, path) || is(line, &path[1..]))
    };
    let wanted: Vec<_> =
        paths.iter().map(|path| format!("{prefix}/{path}")).filter(|path| !listed(path)).collect();
    if wanted.len() == own
        && wanted.iter().zip(rest.iter().skip(1)).all(|(path, line)| is(line, path))
    {
        return old.to_owned();
    }
    let newline =
        if lines.first().is_some_and(|line| line.ends_with(b"\r\n")) { "\r\n" } else { "\n" };
    let mut new = before.concat();
    if !wanted.is_empty() {
        let unfinished = new.last().is_some_and(|byte| *byte != b'\n').then(String::new);
        let block = unfinished.into_iter().chain([header]).chain(wanted);
        new.extend(block.flat_map(|line| (line + newline).into_bytes()));
    }
    new.extend(after.concat());
    new
}

/// All that our block can hold. A line below it that is none of these is the user's.
fn known_paths() -> impl Iterator<Item = String> {
    let of_host = |host: Host| {
        let local = host.local_settings_file().map(|file| format!("{}/{file}", host.folder()));
        local.into_iter().chain(host.worktree_list().map(str::to_owned))
    };
    let fixed = [config::LOCAL_FILE, gate::FILE].map(str::to_owned);
    HookName::ALL
        .map(target::shared_path)
        .into_iter()
        .chain(fixed)
        .chain(Host::ALL.into_iter().flat_map(of_host))
}
