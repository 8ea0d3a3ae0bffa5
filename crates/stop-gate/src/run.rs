//! Runs checks: projects side by side, and each project's in order until one fails.

use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};
use std::{panic, thread};

use hook_core::process::{self, ProcessError};
use hook_core::text;

use crate::Error;
use crate::check::{Check, Origin};
use crate::output::{Capture, Output, Signature};
use crate::store::Store;

/// How many projects are checked at once.
const WIDTH: usize = 4;
/// The shell's exit code for a command that it cannot find.
pub(crate) const NOT_FOUND: i32 = 127;

pub(crate) struct Runner<'a> {
    /// For all checks together.
    pub deadline: Instant,
    /// Whether a check has yet to finish in time.
    pub is_cold: &'a (dyn Fn(&Check) -> bool + Sync),
    /// Whether the user knows of this failure. The checks after it then still run.
    pub is_known: &'a (dyn Fn(&Check, &Failure) -> bool + Sync),
    /// Called before each check, and after it with the result.
    pub watch: &'a (dyn Fn(&Check, Option<&Ran>) + Sync),
}

#[derive(Debug)]
pub(crate) struct Ran<'a> {
    pub check: &'a Check,
    pub outcome: Outcome,
    pub elapsed: Duration,
}

#[derive(Debug)]
pub(crate) enum Outcome {
    Passed,
    Failed(Failure),
    /// Says nothing about the work, and so blocks nothing.
    Unchecked(Excuse),
    /// An earlier check of its project failed.
    NotReached,
}

#[derive(Debug)]
pub(crate) struct Failure {
    /// `exit code 1`, `timed out after 60 s`.
    pub ending: String,
    pub timed_out: bool,
    pub not_found: bool,
    pub is_known: bool,
    pub output: Output,
    pub signature: Signature,
    pub log: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Excuse {
    /// Found before running it.
    Obstacle(String),
    /// With the line that says so.
    ToolMissing(String),
    DependenciesMissing(String),
    NoTests,
    Cold,
    OutOfTime,
}

impl Runner<'_> {
    pub(crate) fn run_all<'c>(&self, checks: &'c [Check]) -> Result<Vec<Ran<'c>>, Error> {
        let mut projects: Vec<Vec<&Check>> = Vec::new();
        for check in checks {
            match projects.iter_mut().find(|project| project[0].dir == check.dir) {
                Some(project) => project.push(check),
                None => projects.push(vec![check]),
            }
        }
        let queue = Mutex::new(projects.iter().enumerate());
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = || -> Result<Vec<_>, Error> {
            let run = |(place, project): (_, &Vec<_>)| Ok((place, self.run_project(project)?));
            std::iter::from_fn(next).map(run).collect()
        };
        let mut done = thread::scope(|scope| {
            let others: Vec<_> =
                (1..projects.len().min(WIDTH)).map(|_| scope.spawn(work)).collect();
            let mut done = work()?;
            for other in others {
                done.extend(other.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?);
            }
            Ok::<_, Error>(done)
        })?;
        done.sort_by_key(|(place, _)| *place);
        Ok(done.into_iter().flat_map(|(_, runs)| runs).collect())
    }

    fn run_project<'c>(&self, checks: &[&'c Check]) -> Result<Vec<Ran<'c>>, Error> {
        let mut runs: Vec<Ran> = Vec::new();
        for check in checks {
            let started = Instant::now();
            let outcome = match runs.iter().find_map(|earlier| earlier.forestalls(check)) {
                Some(outcome) => outcome,
                None => {
                    (self.watch)(check, None);
                    self.run(check)?
                }
            };
            let ran = runs.push_mut(Ran { check, outcome, elapsed: started.elapsed() });
            (self.watch)(check, Some(ran));
        }
        Ok(runs)
    }

    fn run(&self, check: &Check) -> Result<Outcome, Error> {
        let timeout = check.timeout.min(self.deadline.saturating_duration_since(Instant::now()));
        if let Origin::Detected { obstacle: Some(obstacle), .. } = &check.origin {
            return Ok(Outcome::Unchecked(Excuse::Obstacle(obstacle.clone())));
        } else if timeout < Duration::from_secs(1) {
            return Ok(Outcome::Unchecked(Excuse::OutOfTime));
        }
        let mut capture = Capture::default();
        let end = process::stream(command(check), timeout, |chunk| capture.add(chunk));
        let timed_out = matches!(end, Err(ProcessError::TimedOut { .. }));
        let code = end.as_ref().ok().and_then(ExitStatus::code);
        let ending = match (end, code) {
            (_, Some(0)) => return Ok(Outcome::Passed),
            (_, Some(code)) => format!("exit code {code}"),
            (Err(ProcessError::Interrupted { .. }), _) => return Err(Error::Interrupted),
            _ if timed_out && check.is_detected() && (self.is_cold)(check) => {
                return Ok(Outcome::Unchecked(Excuse::Cold));
            }
            _ if timed_out => format!("timed out after {} s", timeout.as_secs()),
            _ if !check.dir.is_dir() => "its `dir` does not exist".to_owned(),
            (Ok(status), _) => status.to_string(),
            (Err(error), _) => error.to_string(),
        };
        let output = capture.finish();
        if let Origin::Detected { ecosystem, .. } = &check.origin
            && let Some(excuse) = code.and_then(|code| ecosystem.excuse(check, code, &output))
        {
            return Ok(Outcome::Unchecked(excuse));
        }
        let signature = output.signature(&ending, code.is_none());
        let not_found = code == Some(NOT_FOUND);
        let mut failure =
            Failure { ending, timed_out, not_found, is_known: false, output, signature, log: None };
        failure.is_known = (self.is_known)(check, &failure);
        Ok(Outcome::Failed(failure))
    }
}

fn command(check: &Check) -> Command {
    let mut command = Command::new(process::find("bash").unwrap_or_else(|| "/bin/bash".into()));
    command.args(["-c", "--", &check.run]).current_dir(&check.dir);
    command.envs([("CI", "1"), ("NO_COLOR", "1")]).env_remove("FORCE_COLOR");
    if check.is_detected() {
        command.envs(crate::detect::NO_INSTALLS);
    }
    command
}

impl Ran<'_> {
    /// A failure that the user has not heard of.
    pub(crate) fn new_failure(&self) -> Option<(&Check, &Failure)> {
        match &self.outcome {
            Outcome::Failed(failure) if !failure.is_known => Some((self.check, failure)),
            _ => None,
        }
    }

    pub(crate) fn save_log(&mut self, store: &Store) {
        let Outcome::Failed(failure) = &mut self.outcome else { return };
        let name: String =
            self.check.name.chars().filter(char::is_ascii_alphanumeric).take(20).collect();
        let unique = text::short_digest(format!("{} {:?}", self.check.key, SystemTime::now()));
        let log = failure.output.log(&self.check.run);
        failure.log = store.write_log(&format!("{name}-{}.log", &unique[..8]), &log);
    }

    /// What comes of a later check of the same project, if this result leaves no point in running it.
    fn forestalls(&self, later: &Check) -> Option<Outcome> {
        let same_tool = self.check.run.split(' ').next() == later.run.split(' ').next();
        match &self.outcome {
            Outcome::Failed(failure) if !failure.is_known => Some(Outcome::NotReached),
            // `dotnet test` would pass without building anything.
            Outcome::Unchecked(excuse @ Excuse::DependenciesMissing(_)) if same_tool => {
                Some(Outcome::Unchecked(excuse.clone()))
            }
            _ => None,
        }
    }
}
