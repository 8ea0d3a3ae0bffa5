//! Installs, removes and examines several hooks at once, through the code that each binary has.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use hook_core::{HookName, process};
use hook_setup::{Options, Program, Source, Spec};

use crate::build::{self, Profile};

pub(crate) const SPECS: [&Spec; 4] = [
    plan_gate::PlanGate::SPEC,
    bash_guard::BashGuard::SPEC,
    stop_gate::StopGate::SPEC,
    fmt_on_save::FmtOnSave::SPEC,
];

#[derive(Debug, clap::Args)]
pub(crate) struct Selection {
    /// plan-gate, bash-guard, stop-gate or fmt-on-save [default: all four]
    #[arg(value_name = "HOOK")]
    hooks: Vec<HookName>,
    #[command(flatten)]
    pub options: Options,
}

/// Where the binaries come from.
#[derive(Debug, clap::Args)]
pub(crate) struct Binaries {
    /// Use unoptimised binaries, which build quickly and start slowly
    #[arg(long)]
    debug: bool,
    /// Use the binaries in this folder, and build none
    #[arg(long, value_name = "DIR", conflicts_with = "debug")]
    from: Option<PathBuf>,
}

impl Selection {
    pub(crate) fn specs(&self) -> Vec<&'static Spec> {
        SPECS
            .into_iter()
            .filter(|spec| self.hooks.is_empty() || self.hooks.contains(&spec.name))
            .collect()
    }
}

impl Binaries {
    pub(crate) fn folder(&self) -> Result<PathBuf> {
        match &self.from {
            Some(folder) => Ok(folder.clone()),
            None => build::hooks(if self.debug { Profile::Debug } else { Profile::Dist }),
        }
    }
}

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Switch formatting on, as naming fmt-on-save does
    #[arg(long)]
    fmt: bool,
    /// Do not switch formatting on, even if fmt-on-save is named
    #[arg(long, conflicts_with = "fmt")]
    keep_off: bool,
    #[command(flatten)]
    binaries: Binaries,
}

pub(crate) fn install(args: &Args) -> Result<ExitCode> {
    let Args { selection: Selection { hooks, options }, fmt, keep_off, binaries } = args;
    let is_asked_for =
        |spec: &Spec| hooks.contains(&spec.name) || (*fmt && spec.name == HookName::FmtOnSave);
    let mut sources: Vec<_> = SPECS
        .into_iter()
        .filter(|spec| hooks.is_empty() || is_asked_for(spec))
        .map(|spec| Source { spec, binary: None, turn_on: is_asked_for(spec) && !keep_off })
        .collect();
    if !options.dry_run || binaries.from.is_some() {
        hook_setup::check_install(&sources, options)?;
        let folder = binaries.folder()?;
        for source in &mut sources {
            let binary = folder.join(source.spec.name.as_str());
            ensure!(process::is_executable(&binary), "{} is not a program", binary.display());
            source.binary = Some(binary);
        }
    }
    Ok(hook_setup::install(&sources, options)?)
}

pub(crate) fn doctor(project: Option<PathBuf>) -> Result<ExitCode> {
    let known = SPECS.map(|spec| Source { spec, binary: None, turn_on: false });
    Ok(hook_setup::doctor(&known, project.as_deref())?)
}
