//! `doctor`: finds what keeps the hooks from working in a project, each with its fix.

mod hook;
mod host;

use std::fmt;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use hook_core::host::Host;
use hook_core::{HookName, Project, config, gate, text};
use serde::{Deserialize, Serialize};

pub(crate) use self::hook::print_own_faults;
pub(crate) use self::host::obstacles;
use crate::{SetupError, Source, lists, target};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fault {
    what: String,
    fix: String,
}

impl Fault {
    fn new(what: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { what: what.into(), fix: fix.into() }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n       fix: {}", text::line(&self.what, 1000), text::line(&self.fix, 1000))
    }
}

#[derive(Debug, Default)]
struct Report {
    /// What is in order.
    found: Vec<String>,
    notes: Vec<String>,
    faults: Vec<Fault>,
}

/// Fails if it finds a fault. The hooks in `known` must be registered; of the others, those that are
/// registered are examined too, with the help of their own binaries.
pub fn doctor(known: &[Source], project: Option<&Path>) -> Result<ExitCode, SetupError> {
    let project = target::project(project)?;
    let files = host::read_all(&project);
    let mut report = Report::default();
    for name in HookName::ALL {
        let source = known.iter().find(|source| source.spec.name == name);
        hook::examine(name, source, &project, &files, &mut report);
    }
    // With all four known, some may be left out on purpose.
    let missing = |source: &&Source| !files.iter().any(|file| file.starts(source.spec.name));
    if known.iter().all(|source| missing(&source)) && !hook::runs_from_plugin(known) {
        let fault = |name| {
            Fault::new(format!("{name} is not registered with any host"), format!("{name} install"))
        };
        report.faults.extend(known.iter().map(|source| fault(source.spec.name)));
    }
    for host in Host::ALL {
        let is_used = files.iter().any(|file| file.host == host && file.starts_any());
        if is_used || host == Host::default() && !files.iter().any(host::File::starts_any) {
            report.faults.extend(obstacles(&project, host));
        } else {
            // Settings that do not parse may be hiding a registration.
            report.faults.extend(
                files.iter().filter(|file| file.host == host).filter_map(host::File::hides_hooks),
            );
        }
        report.notes.extend(host.activation().filter(|_| is_used).map(str::to_owned));
    }
    report.faults.extend(tracked_files(&project));

    // The exit code must tell the truth even to a reader that has left.
    let _ = io::stdout().write_all(report.text(&project).as_bytes());
    Ok(if report.faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn tracked_files(project: &Project) -> impl Iterator<Item = Fault> {
    let private = [
        (gate::FILE, "one person's approval would open the gate in every clone"),
        (config::LOCAL_FILE, "one person's config would override everyone's"),
    ];
    private.into_iter().filter(|(file, _)| lists::is_tracked(project, file)).map(|(file, harm)| {
        Fault::new(
            format!("git tracks {file}: {harm}"),
            format!("git rm --cached {file}, and list it in .gitignore"),
        )
    })
}

impl Report {
    fn text(&mut self, project: &Project) -> String {
        // Each hook reports a fault in what they share, such as a config that does not parse.
        let mut distinct = Vec::new();
        for fault in self.faults.drain(..) {
            if !distinct.contains(&fault) {
                distinct.push(fault);
            }
        }
        self.faults = distinct;
        let lines = (self.found.iter().map(|line| format!("found  {line}\n")))
            .chain(self.notes.iter().map(|line| format!("note   {line}\n")))
            .chain(self.faults.iter().map(|fault| format!("FAULT  {fault}\n")));
        let total = match self.faults.len() {
            0 => "No faults".to_owned(),
            number => text::count(number, "fault"),
        };
        format!("{}{total} in {}.\n", lines.collect::<String>(), project.root().display())
    }
}
