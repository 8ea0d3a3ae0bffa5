//! stop-gate, driven through whole turns. The checks are scripts that note each run in the home folder.

mod commands;
mod content;
mod detection;
mod failures;
mod messages;
mod processes;
mod turns;

use std::cell::Cell;
use std::fs;
use std::ops::Deref;

use gatehouse_tests::{Answer, Scratch, Verdict, payload};
use serde_json::{Value, json};

/// Prints the lines of `code.txt` that hold `FAIL`, and fails if there are any.
const TEST: &str = "! grep FAIL code.txt";

struct Session {
    scratch: Scratch,
    prompts: Cell<u32>,
}

/// A `[[stop-gate.check]]` that notes its name before it runs. More keys may be appended.
fn check(name: &str, run: &str) -> String {
    format!("[[stop-gate.check]]\nname = '{name}'\nrun = '''echo {name} >>~/runs; {run} '''\n")
}

impl Session {
    fn new() -> Self {
        Self::configured(&check("test", TEST))
    }

    fn configured(config: &str) -> Self {
        Self::with(&[("code.txt", "sound\n"), (".claude/gatehouse.toml", config)])
    }

    fn with(files: &[(&str, &str)]) -> Self {
        Self::of(Scratch::repository(files))
    }

    fn of(scratch: Scratch) -> Self {
        Self { scratch, prompts: Cell::new(0) }
    }

    /// The user starts a turn.
    fn prompt(&self) {
        self.prompts.set(self.prompts.get() + 1);
        self.message("Go", self.prompts.get());
    }

    fn message(&self, text: &str, turn: u32) {
        let prompt = payload::with(payload::prompt(text), json!({ "prompt_id": turn.to_string() }));
        self.send("stop-gate", &prompt).assert_silent();
    }

    fn stop(&self) -> Answer {
        self.stop_with(json!({}))
    }

    fn stop_again(&self) -> Answer {
        self.stop_with(json!({ "stop_hook_active": true }))
    }

    fn stop_with(&self, fields: Value) -> Answer {
        self.send("stop-gate", &payload::with(payload::stop(false), fields))
    }

    /// A turn that writes one file, up to its first stop.
    fn turn(&self, file: &str, text: &str) -> Answer {
        self.prompt();
        self.write(file, text);
        self.stop()
    }

    /// The checks that have run since the last look.
    fn runs(&self) -> String {
        let file = self.home.join("runs");
        let runs = fs::read_to_string(&file).unwrap_or_default();
        fs::write(file, "").unwrap();
        runs.lines().collect::<Vec<_>>().join(", ")
    }

    /// Puts a stand-in on the PATH that notes its arguments, then runs `body`.
    fn stand_in(&self, program: &str, body: &str) {
        self.script(
            self.bin.join(program),
            &format!("echo \"${{PWD##*/}}: {program} $*\" >>~/runs\n{body}"),
        );
    }

    /// What a subcommand prints when it succeeds.
    fn says(&self, args: &[&str]) -> String {
        let done = self.command("stop-gate").args(args).assert().success();
        String::from_utf8_lossy(&done.get_output().stdout).into_owned()
    }
}

impl Deref for Session {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.scratch
    }
}

/// The agent may stop, and the user is told this.
#[track_caller]
fn assert_told(answer: &Answer, text: &str) {
    assert!(
        answer.verdict() == Verdict::Pass && answer.to_user().contains(text),
        "expected a pass with {text:?}: {answer:#?}"
    );
}

fn log_of(answer: &Answer) -> &str {
    answer.reason().lines().find_map(|line| line.strip_prefix("Full log: ")).expect("a log")
}
