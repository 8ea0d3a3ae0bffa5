//! `cargo xtask e2e`: the hooks in the real hosts and with the real tools.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::build::{self, Profile};

const CLAUDE_CODE: &str = "@anthropic-ai/claude-code@2.1.358";
const HOSTS: [&str; 3] = [CLAUDE_CODE, "@openai/codex@0.177.4", "@google/gemini-cli@0.72.0"];

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Run only the tests whose name holds this
    filter: Option<String>,
    /// Test debug binaries, which build much faster than the tuned ones
    #[arg(long)]
    debug: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let tools = install_tools()?;
    let hosts = install_hosts(&tools)?;
    let binaries = build::hooks(if args.debug { Profile::Debug } else { Profile::Dist })?;
    let mut tests = build::cargo("test");
    tests.args(["--package", "gatehouse-tests", "--features", "e2e", "--test", "e2e", "--"]);
    tests.args(&args.filter).env("PATH", path_after(&[&tools.join("bin"), &hosts])?);
    tests.envs([
        ("GATEHOUSE_TOOLS", tools),
        ("GATEHOUSE_HOSTS", hosts),
        ("GATEHOUSE_BINARIES", binaries),
    ]);
    succeed(&mut tests).context("the end-to-end tests failed")
}

/// Returns the folder of formatters and test runners.
pub(crate) fn install_tools() -> Result<PathBuf> {
    let script = build::workspace().join(".ci/tools");
    let output = Command::new("bash")
        .arg(&script)
        .stderr(Stdio::inherit())
        .output()
        .context("cannot start bash")?;
    ensure!(output.status.success(), "{} could not install the tools", script.display());
    Ok(String::from_utf8(output.stdout)?.trim_end().into())
}

/// Returns the folder that holds `claude`, `codex` and `gemini`.
fn install_hosts(tools: &Path) -> Result<PathBuf> {
    let folder = build::workspace().join("target/hosts");
    let (stamp, wanted) = (folder.join("installed"), HOSTS.join("\n"));
    if !fs::read_to_string(&stamp).is_ok_and(|installed| installed == wanted) {
        eprintln!("Installing the hosts in {}", folder.display());
        fs::create_dir_all(&folder)?;
        let path = path_after(&[&tools.join("bin")])?;
        let npm = |args: &[&str]| {
            let mut npm = Command::new(tools.join("bin/npm"));
            succeed(npm.args(args).arg("--prefix").arg(&folder).env("PATH", &path))
        };
        // Only Claude Code needs its install script, which links its binary into place.
        npm(&[
            &["install", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"],
            &HOSTS[..],
        ]
        .concat())?;
        npm(&["rebuild", CLAUDE_CODE])?;
        fs::write(&stamp, wanted)?;
    }
    Ok(folder.join("node_modules/.bin"))
}

/// The PATH with these folders put first.
pub(crate) fn path_after(first: &[&Path]) -> Result<OsString> {
    let inherited = env::var_os("PATH").unwrap_or_default();
    Ok(env::join_paths(first.iter().map(PathBuf::from).chain(env::split_paths(&inherited)))?)
}

pub(crate) fn succeed(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot start {program}"))?;
    ensure!(status.success(), "{program} ended with {status}");
    Ok(())
}
