//! Claude Code's payloads, with the fields that the hooks read.

use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

/// An event of the session `session-1`. Each has an id of its own, as real calls do.
pub fn event(name: &str, fields: Value) -> Value {
    static SENT: AtomicU32 = AtomicU32::new(0);
    let id = format!("call-{}", SENT.fetch_add(1, Ordering::Relaxed));
    let common = json!({ "session_id": "session-1", "permission_mode": "default", "hook_event_name": name, "tool_use_id": id });
    with(common, fields)
}

/// `payload` with these fields added or replaced.
pub fn with(mut payload: Value, fields: Value) -> Value {
    let (Some(all), Value::Object(more)) = (payload.as_object_mut(), fields) else {
        panic!("both must be objects")
    };
    all.extend(more);
    payload
}

pub fn tool(name: &str, input: Value) -> Value {
    event("PreToolUse", json!({ "tool_name": name, "tool_input": input }))
}

/// The command is data: nothing runs it.
pub fn bash(command: &str) -> Value {
    tool("Bash", json!({ "command": command }))
}

/// Before a Write.
pub fn write(path: &Path) -> Value {
    tool("Write", json!({ "file_path": path, "content": "text\n" }))
}

/// After a Write that made a new file.
pub fn created(path: &Path) -> Value {
    let response = json!({ "type": "create", "structuredPatch": [], "originalFile": null });
    event(
        "PostToolUse",
        json!({ "tool_name": "Write", "tool_input": { "file_path": path }, "tool_response": response }),
    )
}

pub fn session_start(source: &str) -> Value {
    event("SessionStart", json!({ "source": source }))
}

pub fn prompt(text: &str) -> Value {
    event("UserPromptSubmit", json!({ "prompt": text }))
}

pub fn stop(after_block: bool) -> Value {
    event("Stop", json!({ "stop_hook_active": after_block }))
}
