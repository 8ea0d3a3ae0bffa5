//! `install`: copies binaries, registers them, and shows them at work.

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use hook_core::Project;
use hook_core::config::Editor;
use hook_core::files::{self, At};
use hook_core::host::settings::HOOKS;
use hook_core::host::{Host, plugin};
use hook_core::trigger::Location;
use serde_json::{Value, json};

use crate::change::Changes;
use crate::json::Document;
use crate::settings::{self, Census, Settings};
use crate::target::{self, Options, Scope, Target};
use crate::{SetupError, Spec, doctor, lists, probe};

const STARTER: &str = "# Gatehouse. Every key is optional; `enabled = false` switches off one section, or here all.\n";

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
    notes.extend((is_first && target.scope == Scope::Project).then(|| sharing(&target)));
    notes.extend(
        doctor::obstacles(project, target.host).iter().map(|fault| format!("Warning: {fault}")),
    );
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
    let own = Target::all(project).map(|target| (target.host, target.settings));
    let managed = Host::ALL
        .into_iter()
        .flat_map(|host| host.managed_settings().into_iter().map(move |file| (host, file)));
    let registers = |(host, file): (Host, PathBuf)| {
        let settings = Document::open(&file, host.allows_comments())
            .map(|found| found.value())
            .unwrap_or_default();
        plugin::is_enabled(&settings)
            || settings::entries(&settings).any(|entry| settings::starts(entry.handler, spec.name))
    };
    if plugin::holds(&binary) || own.chain(managed).any(registers) {
        return Ok(None);
    }
    let target = Target::new(project, Scope::default(), Host::default())?;
    let _lock = target.lock();
    plan(&[Source { spec, binary: Some(binary), turn_on: true }], &target)?.apply()?;
    Ok(Some(format!("Registered {} in {}.", spec.name, project.show(&target.settings))))
}

/// The settings that [`install`] would write where there are none.
pub fn registrations(specs: &[&Spec], options: &Options) -> Result<String, SetupError> {
    let target = options.target()?;
    let settings = Settings::blank(&target)?;
    settings.register(specs.iter().copied())?;
    Ok(settings.text())
}

/// The same registrations, for binaries that lie in a plugin.
pub fn plugin_registrations(specs: &[&Spec]) -> Value {
    let mut all = json!({ HOOKS: {} });
    for spec in specs {
        let binary = format!("{}/{}", plugin::BINARIES, spec.name);
        for (event, group) in target::groups(plugin::HOST, spec, Location::Plugin(&binary)) {
            match &mut all[HOOKS][event] {
                Value::Array(groups) => groups.push(group),
                none => *none = json!([group]),
            }
        }
    }
    all
}

pub(crate) fn running_binary() -> Result<PathBuf, SetupError> {
    Ok(env::current_exe().at(Path::new("this program"))?)
}

/// The settings come last: a running host reads them at once, and then needs the rest.
fn plan(sources: &[Source], target: &Target) -> Result<Changes, SetupError> {
    let settings = Settings::open(target)?;
    settings.register(sources.iter().map(|source| source.spec))?;
    let mut changes = Changes::default();
    for source in sources {
        changes.install(&target.binary(source.spec.name), source.binary.as_deref())?;
    }
    plan_config(sources, target, &mut changes)?;
    lists::update(target, &Census::after(&settings), &mut changes)?;
    settings.save(&mut changes)?;
    Ok(changes)
}

fn plan_config(
    sources: &[Source],
    target: &Target,
    changes: &mut Changes,
) -> Result<(), SetupError> {
    let old = files::read_text(&target.config)?;
    let mut text = old.clone().unwrap_or_else(|| starter(sources, target.scope));
    for source in sources.iter().filter(|source| source.turn_on && source.spec.name.is_opt_in()) {
        let mut editor = Editor::from_text(&target.config, &text)?;
        let section = editor.section(source.spec.name)?;
        if section.get("enabled").and_then(|on| on.as_bool()) != Some(true) {
            editor.set(Some(source.spec.name), "enabled", true)?;
            text = editor.text();
        }
    }
    if old.as_ref() == Some(&text) { Ok(()) } else { changes.write(&target.config, text.into()) }
}

/// A local starter sets no key, since it would override what the project's config says.
fn starter(sources: &[Source], scope: Scope) -> String {
    let line = |line: &str| {
        let sets_key = !line.is_empty() && !line.starts_with(['#', '[']);
        format!("{}{line}\n", if sets_key && scope == Scope::Local { "# " } else { "" })
    };
    let sections =
        sources.iter().flat_map(|source| [""].into_iter().chain(source.spec.starter.lines()));
    STARTER.to_owned() + &sections.map(line).collect::<String>()
}

fn sharing(target: &Target) -> String {
    let private = if target.host.local_settings_file().is_some() { "local" } else { "user" };
    format!(
        "Commit {} to share the hooks. The binaries are not committed: a fresh clone stays locked,\n\
         and tells its user how to install them. To keep the hooks to yourself, use --scope {private} instead.",
        target.project.show(&target.settings)
    )
}
