//! Edits, made on disk and then reported to fmt-on-save as Claude Code reports them.

use std::path::Path;

use serde_json::{Value, json};

use crate::{Answer, Scratch, payload};

impl Scratch {
    /// A project with no git, these files, and formatting switched on.
    pub fn formatting(files: &[(&str, &str)]) -> Self {
        let scratch = Self::new();
        scratch.config("[fmt-on-save]\nenabled = true\n");
        for (name, text) in files {
            scratch.write(name, text);
        }
        scratch
    }

    pub fn create(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Answer {
        self.send("fmt-on-save", &payload::created(&self.write(name, bytes)))
    }

    /// What becomes of a new file.
    pub fn created(&self, name: &str, text: &str) -> String {
        let answer = self.create(name, text);
        assert_eq!((answer.code, answer.to_user()), (Some(0), ""), "{name}");
        self.read(name)
    }

    /// Replaces `old` with `new`, and returns the payload that would follow.
    pub fn edit_payload(&self, name: &str, old: &str, new: &str) -> Value {
        let before = self.read(name);
        let at = before.find(old).expect("the old text is in the file");
        let path = self.write(name, before.replacen(old, new, 1));
        let marked = |mark, text: &str| Vec::from_iter(text.lines().map(|l| format!("{mark}{l}")));
        let hunk = json!({
            "newStart": before[..at].matches('\n').count() + 1,
            "lines": ([marked('-', old), marked('+', new)].concat()),
        });
        let response =
            json!({ "originalFile": before.replace("\r\n", "\n"), "structuredPatch": [hunk] });
        let fields = json!({ "tool_name": "Edit", "tool_response": response });
        payload::with(payload::created(&path), fields)
    }

    /// What becomes of a file when `old` is replaced with `new`.
    pub fn edited(&self, name: &str, old: &str, new: &str) -> String {
        let answer = self.send("fmt-on-save", &self.edit_payload(name, old, new));
        assert_eq!((answer.code, answer.to_user()), (Some(0), ""), "{name}");
        self.read(name)
    }
}
