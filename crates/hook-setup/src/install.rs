//! `install`: copies binaries, registers them, and shows them at work.

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use hook_core::Project;
use hook_core::files::At;
use hook_core::host::{Host, plugin};
use hook_core::trigger::Moment;

use crate::change::Changes;
use crate::settings::{Census, Settings};
use crate::target::{Options, Scope, Target};
use crate::{SetupError, Spec, doctor, lists, probe, starter};

/// A hook to install.
#[derive(Debug)]
pub struct Source {
    pub spec: &'static Spec,
    /// A dry run can do without.
    pub binary: Option<PathBuf>,
    /// Whether to switch it on in the config, if it is opt-in.
    pub turn_on: bool,
}

/// Fails if an installed binary does not answer.
pub fn install(sources: &[Source], options: &Options) -> Result<ExitCode, SetupError> {
    let target = options.target()?;
    let project = &target.project;
    let lock = target.lock();
    let is_first = Settings::open(&target)?.hooks().is_empty();
    let changes = plan(sources, &target)?;
    if options.dry_run {
        print!("{}", changes.diff(project));
        return Ok(ExitCode::SUCCESS);
    }
    changes.apply()?;
    drop(lock);

    let names = Vec::from_iter(sources.iter().map(|source| source.spec.name.as_str())).join(", ");
    let place = if target.scope == Scope::User {
        "every project".into()
    } else {
        project.root().to_string_lossy()
    };
    let done = if changes.is_empty() { "Already installed" } else { "Installed" };
    print!("{done} for {} in {place}: {names}\n{}", target.host, changes.summary(project));
    let all_answer = probe::show(sources, &target)?;

    let mut notes: Vec<_> =
        sources.iter().flat_map(|source| (source.spec.advice)(project)).collect();
    notes.extend(target.host.activation().map(str::to_owned));
    notes.extend((is_first && target.scope == Scope::Project).then(|| sharing(sources, &target)));
    notes.extend(doctor::warnings(sources, &target));
    if !notes.is_empty() {
        println!("\n{}", notes.join("\n"));
    }
    Ok(if all_answer { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Finds what would make [`install`] fail, before time is spent on building.
pub fn check_install(sources: &[Source], options: &Options) -> Result<(), SetupError> {
    plan(sources, &options.target()?).map(drop)
}

/// Installs the running binary in the project, unless some host already starts its hook there.
/// Returns a line for the user if it did.
pub fn ensure_registered(
    spec: &'static Spec,
    project: &Project,
) -> Result<Option<String>, SetupError> {
    let binary = running_binary()?;
    if plugin::holds(&binary) || doctor::is_registered(spec.name, project) {
        return Ok(None);
    }
    let target = Target::new(project, Scope::default(), Host::default())?;
    let _lock = target.lock();
    plan(&[Source { spec, binary: Some(binary), turn_on: true }], &target)?.apply()?;
    Ok(Some(format!("Registered {} in {}.", spec.name, project.show(&target.settings))))
}

pub(crate) fn running_binary() -> Result<PathBuf, SetupError> {
    Ok(env::current_exe().at(Path::new("this program"))?)
}

/// The settings come last: a running host reads them at once, and then needs the rest.
fn plan(sources: &[Source], target: &Target) -> Result<Changes, SetupError> {
    let settings = Settings::open(target)?;
    let registered = settings.hooks();
    settings.register(sources.iter().map(|source| source.spec))?;
    let mut changes = Changes::default();
    for source in sources {
        changes.install(&target.binary(source.spec.name), source.binary.as_deref());
    }
    starter::plan(sources, &registered, target, &mut changes)?;
    lists::update(target, &Census::after(&settings), &mut changes)?;
    settings.save(&mut changes)?;
    Ok(changes)
}

fn sharing(sources: &[Source], target: &Target) -> String {
    let private = if target.host.local_settings_file().is_some() { "local" } else { "user" };
    let guards = sources.iter().any(|source| source.spec.name.moment() == Moment::BeforeTool);
    format!(
        "Commit {} to share the hooks. The binaries are not committed: a fresh clone{}\n\
         tells its user how to install them. To keep the hooks to yourself, use --scope {private} instead.",
        target.project.show(&target.settings),
        if guards { " stays locked, and" } else { "" }
    )
}
