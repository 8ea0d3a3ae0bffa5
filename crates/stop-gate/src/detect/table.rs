//! The ecosystems. A new one is a row here, with a function that lists its checks.

use std::path::PathBuf;

use hook_core::text;

use super::folder::{Folder, toml_items, toml_values};
use super::{Ecosystem, Found, jvm, node, python, recipes};

/// Set for every detected check, because any of them may start any of these tools.
pub(crate) const NO_INSTALLS: [(&str, &str); 16] = [
    ("CARGO_NET_OFFLINE", "true"),
    ("RUSTUP_AUTO_INSTALL", "0"),
    ("GOPROXY", "off"),
    ("GONOPROXY", "none"),
    ("UV_NO_SYNC", "1"),
    ("UV_OFFLINE", "1"),
    ("PYTHONDONTWRITEBYTECODE", "1"),
    ("COREPACK_ENABLE_NETWORK", "0"),
    ("COREPACK_ENABLE_AUTO_PIN", "0"),
    ("npm_config_yes", "false"),
    ("npm_config_update_notifier", "false"),
    ("pnpm_config_verify_deps_before_run", "false"),
    ("pnpm_config_pm_on_fail", "ignore"),
    ("YARN_ENABLE_NETWORK", "0"),
    ("BUN_OPTIONS", "--no-install"),
    ("MSBUILDDISABLENODEREUSE", "1"),
];

const PLAIN: Ecosystem = Ecosystem {
    manifests: &[],
    root: |_| None,
    checks: |_| Vec::new(),
    definitions: |_| String::new(),
    fills_in: false,
    no_tool: &[],
    no_dependencies: |_| &[],
};

const SOLUTIONS: [&str; 2] = ["*.sln", "*.slnx"];
const DOTNET: [&str; 5] = ["*.sln", "*.slnx", "*.csproj", "*.fsproj", "*.vbproj"];

pub(super) static ECOSYSTEMS: [Ecosystem; 9] = [
    Ecosystem {
        manifests: &["Cargo.toml"],
        root: cargo_workspace,
        checks: cargo,
        definitions: |text| {
            toml_values(
                text,
                &["lints", "workspace.lints", "lib.test", "lib.doctest", "package.autotests"],
            )
        },
        no_tool: &[
            "error: no such command",
            "is not installed for the toolchain",
            "error: toolchain '",
            "rustup could not choose",
        ],
        no_dependencies: |_| &["offline mode (", "--offline was specified"],
        ..PLAIN
    },
    Ecosystem {
        manifests: &["go.mod"],
        checks: go,
        no_tool: &["toolchain not available", "go: download go1"],
        no_dependencies: |_| &["disabled by GOPROXY=off"],
        ..PLAIN
    },
    Ecosystem {
        manifests: &["package.json"],
        checks: node::checks,
        definitions: node::definitions,
        no_tool: &["Network access disabled by the environment", "npx canceled due to missing"],
        no_dependencies: node::no_dependencies,
        ..PLAIN
    },
    Ecosystem {
        manifests: &[
            "pyproject.toml",
            "setup.py",
            "setup.cfg",
            "pytest.ini",
            "tox.ini",
            "requirements.txt",
        ],
        checks: python::checks,
        definitions: |text| toml_values(text, &["tool.pytest", "tool.ruff", "tool.mypy"]),
        no_tool: &[
            "No module named pytest",
            "No module named mypy",
            "No module named flake8",
            "Command not found: ",
            "Failed to spawn",
        ],
        ..PLAIN
    },
    Ecosystem {
        manifests: &DOTNET,
        root: |folder| Some(folder.upward().find(|above| above.first(&SOLUTIONS).is_some())?.path),
        checks: dotnet,
        no_tool: &[".NET SDK was not found", "No .NET SDKs were found"],
        no_dependencies: |_| &["NETSDK1004"],
        ..PLAIN
    },
    Ecosystem {
        manifests: &["pom.xml"],
        root: jvm::maven_root,
        checks: jvm::maven,
        no_tool: &["JAVA_HOME environment variable is not", "JAVA_HOME is not"],
        no_dependencies: |_| &["in offline mode and the artifact"],
        ..PLAIN
    },
    Ecosystem {
        manifests: &["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"],
        root: |folder| Some(folder.upward().find(|above| above.has("settings.gradle*"))?.path),
        checks: jvm::gradle,
        no_tool: &["JAVA_HOME is ", "Task 'test' not found"],
        no_dependencies: |_| &["available for offline mode", "could not resolve plugin artifact"],
        ..PLAIN
    },
    Ecosystem {
        manifests: &recipes::MAKEFILES,
        checks: recipes::make,
        definitions: recipes::make_definitions,
        fills_in: true,
        ..PLAIN
    },
    Ecosystem {
        manifests: &recipes::JUSTFILES,
        checks: recipes::just,
        definitions: recipes::just_definitions,
        fills_in: true,
        ..PLAIN
    },
];

fn cargo_workspace(folder: &Folder) -> Option<PathBuf> {
    folder.upward().find_map(|above| {
        let workspace = toml_items(&above.text("Cargo.toml"), &["workspace"]).pop()?;
        let excluded = workspace.get("exclude").and_then(|list| list.as_array());
        let mut excluded = excluded.into_iter().flatten().filter_map(|path| path.as_str());
        let is_member = !excluded.any(|path| folder.path.starts_with(above.path.join(path)));
        is_member.then_some(above.path)
    })
}

fn cargo(folder: &Folder) -> Vec<Found> {
    let lints = toml_items(&folder.text("Cargo.toml"), &["lints.clippy", "workspace.lints.clippy"]);
    let clippy =
        folder.first(&["clippy.toml", ".clippy.toml"]).or(lints.first().map(|_| "Cargo.toml"));
    let rustfmt = folder.first(&["rustfmt.toml", ".rustfmt.toml"]);
    let checks = [
        rustfmt.map(|file| Found::new("format", "cargo fmt --all --check", file)),
        clippy.map(|file| Found::new("lint", "cargo clippy --workspace --all-targets", file)),
        // Without --no-fail-fast an old failure would hide a new one in a later test binary.
        Some(Found::new("test", "cargo test --workspace --no-fail-fast", "Cargo.toml")),
    ];
    checks.into_iter().flatten().collect()
}

fn go(folder: &Folder) -> Vec<Found> {
    let mut checks = vec![Found::new("lint", "go vet ./...", "go.mod")];
    let linter = folder.first(&[".golangci.*"]);
    checks.extend(linter.map(|file| Found::new("lint", "golangci-lint run --fix=false", file)));
    checks.push(Found::new("test", "go test ./...", "go.mod"));
    checks
}

fn dotnet(folder: &Folder) -> Vec<Found> {
    let Some(file) = folder.first(&DOTNET) else { return Vec::new() };
    let target = if file.starts_with('-') { format!("./{file}") } else { file.to_owned() };
    let check = |verb| {
        let run = format!("dotnet {verb} {} --nologo --no-restore", text::shell_word(&target));
        Found::new(verb, run, file)
    };
    vec![check("build"), check("test")]
}
