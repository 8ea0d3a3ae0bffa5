//! Finding and running the checks.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use hook_core::{files, process, text};

/// A file, text that it must hold, and the check that it then implies.
const DETECTED: [(&str, &str, &str); 5] = [
    ("Cargo.toml", "", "cargo test --workspace"),
    ("go.mod", "", "go vet ./... && go test ./..."),
    ("package.json", "\"test\"", "npm test"),
    ("pyproject.toml", "pytest", "python3 -m pytest -q"),
    ("Makefile", "test:", "make test"),
];

#[derive(Clone, Debug, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Check {
    pub name: String,
    pub run: String,
}

pub(crate) fn detect(root: &Path) -> Vec<Check> {
    let holds = |file: &str, needle: &str| matches!(files::read_text(&root.join(file)), Ok(Some(text)) if text.contains(needle));
    let found = DETECTED.into_iter().filter(|(file, needle, _)| holds(file, needle));
    found.map(|(_, _, run)| Check { name: "test".to_owned(), run: run.to_owned() }).collect()
}

impl Check {
    /// Runs the check, and reports it if it fails.
    pub(crate) fn failure(&self, root: &Path) -> Option<String> {
        let mut command = Command::new("bash");
        command.args(["-c", &self.run]).current_dir(root).env("CI", "1").env("NO_COLOR", "1");
        let mut output = Vec::new();
        let ending = match process::stream(command, Duration::from_secs(120), |chunk| {
            output.extend_from_slice(chunk)
        }) {
            Ok(status) if status.success() => return None,
            Ok(status) => status.to_string(),
            Err(error) => error.to_string(),
        };
        let Self { name, run } = self;
        Some(format!(
            "stop-gate: {name} failed ({ending}): {run}\n{}",
            text::clip(&text::decode(&output), 3500)
        ))
    }
}
