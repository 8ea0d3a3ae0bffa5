//! What the hooks do when their input, their files or their machine is at fault.

mod limits;
mod machine;
mod saved_files;

use gatehouse_tests::{Answer, Scratch, binary};

const GUARDS: [&str; 2] = ["bash-guard", "plan-gate"];

/// Starts a hook from a shell that has first run `prelude`. The payload goes in on stdin, as data.
fn send_after(scratch: &Scratch, prelude: &str, hook: &str, payload: impl Into<Vec<u8>>) -> Answer {
    let mut shell = scratch.program("bash");
    shell.args(["-c", &format!("{prelude}; exec \"$0\"")]).arg(binary(hook));
    shell.env("CLAUDE_PROJECT_DIR", &scratch.project);
    Answer::from(
        assert_cmd::Command::from_std(shell).write_stdin(payload).output().expect("bash starts"),
    )
}
