//! A subprocess and everything that it starts.

use std::os::unix::process::CommandExt;
use std::process::{self, Child, Command};
use std::sync::atomic::{AtomicU32, Ordering};
use std::{fs, io};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

/// Inherited by every descendant, even one that leaves the process group and loses its parent.
const MARK: &str = "GATEHOUSE_JOB";

pub(super) struct Tree {
    group: Pid,
    mark: String,
}

impl Tree {
    /// Takes the command, so that our copies of its pipes close as soon as it has started.
    pub(super) fn spawn(mut command: Command) -> io::Result<(Child, Self)> {
        static STARTED: AtomicU32 = AtomicU32::new(0);
        let job = format!("{}-{}", process::id(), STARTED.fetch_add(1, Ordering::Relaxed));
        let child = command.env(MARK, &job).process_group(0).spawn()?;
        let tree = Self { group: Pid::from_child(&child), mark: format!("{MARK}={job}") };
        Ok((child, tree))
    }

    pub(super) fn terminate(&self) {
        // This and the other signals fail only where the process has gone already.
        let _ = kill_process_group(self.group, Signal::TERM);
    }

    pub(super) fn kill(&self) {
        let _ = kill_process_group(self.group, Signal::KILL);
    }

    /// Kills descendants that left the group, as `setsid` and `timeout` do. It needs `/proc`.
    pub(super) fn kill_strays(&self) {
        for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
            if let Some(pid) =
                entry.file_name().to_str().and_then(|name| Pid::from_raw(name.parse().ok()?))
                && let Ok(environment) = fs::read(entry.path().join("environ"))
                && environment.split(|byte| *byte == 0).any(|pair| pair == self.mark.as_bytes())
            {
                let _ = kill_process(pid, Signal::KILL);
            }
        }
    }
}
