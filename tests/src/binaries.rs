//! The binaries under test. Cargo does not build one package's binaries for another's tests, so
//! they are built here, and are never missing or stale.

use std::collections::HashMap;
use std::env;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

/// Names a folder of binaries that the caller has just built, as `cargo xtask e2e` does.
const PREBUILT: &str = "GATEHOUSE_BINARIES";

/// The path of a hook's binary.
pub fn binary(name: &str) -> PathBuf {
    static BUILT: LazyLock<HashMap<String, PathBuf>> = LazyLock::new(build);
    match env::var_os(PREBUILT) {
        Some(folder) => PathBuf::from(folder).join(name),
        None => {
            BUILT.get(name).unwrap_or_else(|| panic!("the workspace has no binary {name}")).clone()
        }
    }
}

fn build() -> HashMap<String, PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--workspace", "--bins", "--message-format=json-render-diagnostics"]);
    cargo.current_dir(env!("CARGO_MANIFEST_DIR"));
    // Build scripts watch the variables that Cargo sets for a test, and would all run again.
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(|name| {
            name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")
        }) {
            cargo.env_remove(name);
        }
    }
    let output = cargo.output().expect("cargo starts");
    assert!(
        output.status.success(),
        "the binaries do not build:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let messages =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().flatten();
    let built = |message: Value| {
        Some((
            message["target"]["name"].as_str()?.to_owned(),
            message["executable"].as_str()?.into(),
        ))
    };
    messages.filter_map(built).collect()
}
