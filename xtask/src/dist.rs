//! `cargo xtask dist`: an archive for machines with no Rust, and a Claude Code plugin.

use std::env::consts::{ARCH, OS};
use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use hook_core::files::{self, At};
use hook_core::host::{Host, plugin};
use hook_core::{HookName, text};
use hook_setup::export;
use serde_json::Value;

use crate::build;
use crate::install::{Binaries, SPECS};

/// Where the archive's managed settings expect the binaries.
const MANAGED_FOLDER: &str = "/opt/gatehouse";
const PROGRAM: u32 = 0o755;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Where to put them [default: target/dist]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    binaries: Binaries,
}

struct Item {
    name: String,
    bytes: Vec<u8>,
    mode: u32,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let binaries = args.binaries.folder()?;
    let out = match &args.out {
        Some(folder) => folder.clone(),
        None => build::target_folder()?.join("dist"),
    };
    fs::create_dir_all(&out).at(&out)?;
    println!("Archive: {}", archive(&binaries, &out)?.display());
    println!("Plugin:  {}", plugin_folder(&binaries, &out)?.display());
    Ok(())
}

fn archive(binaries: &Path, out: &Path) -> Result<PathBuf> {
    let mut items = shipped(binaries, "")?;
    let managed = export::managed(&SPECS, Host::default(), Path::new(MANAGED_FOLDER));
    items.extend([
        Item { mode: PROGRAM, ..Item::text("install", include_str!("../archive/install")) },
        Item { mode: PROGRAM, ..Item::text("uninstall", include_str!("../archive/uninstall")) },
        Item::copy("README.md", &build::workspace().join("docs/installing.md"))?,
        Item::json("managed-settings.json", &managed),
    ]);
    items.push(Item::text("SHA256SUMS", &items.iter().map(Item::checksum).collect::<String>()));

    let name = format!("gatehouse-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
    let stage = tempfile::tempdir()?;
    write_all(&stage.path().join(&name), &items)?;
    fs::set_permissions(stage.path().join(&name), Permissions::from_mode(PROGRAM))?;
    let mut tar = Command::new("tar");
    // Unpacked by root, the files would otherwise belong to whoever has the builder's user id.
    tar.args(["--owner=0", "--group=0", "--numeric-owner", "-czf", "-", &name]).current_dir(&stage);
    let output = tar.output().context("could not start tar")?;
    ensure!(output.status.success(), "tar failed: {}", text::decode(&output.stderr));

    let packed = Item::new(&format!("{name}.tar.gz"), output.stdout);
    let path = out.join(&packed.name);
    write_all(out, &[Item::text(&format!("{}.sha256", packed.name), &packed.checksum()), packed])?;
    Ok(path)
}

fn plugin_folder(binaries: &Path, out: &Path) -> Result<PathBuf> {
    let mut items = shipped(binaries, &format!("{}/", plugin::BINARIES))?;
    items.push(Item::json(plugin::MANIFEST, &plugin::manifest()));
    items.push(Item::json(plugin::REGISTRATIONS, &export::plugin(&SPECS)));
    let folder = out.join(format!("{}-plugin", plugin::NAME));
    write_all(&folder, &items)?;
    Ok(folder)
}

/// The binaries, with `prefix` before their names, and the licence.
fn shipped(binaries: &Path, prefix: &str) -> Result<Vec<Item>> {
    let binary = |hook: HookName| {
        Ok(Item {
            mode: PROGRAM,
            ..Item::copy(&format!("{prefix}{hook}"), &binaries.join(hook.as_str()))?
        })
    };
    let licence = Item::copy("LICENSE", &build::workspace().join("LICENSE"));
    HookName::ALL.into_iter().map(binary).chain([licence]).collect()
}

fn write_all(folder: &Path, items: &[Item]) -> Result<()> {
    for Item { name, bytes, mode } in items {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder)).at(&path)?;
        files::replace(&path, Some(*mode), |file| file.write_all(bytes))?;
    }
    Ok(())
}

impl Item {
    fn new(name: &str, bytes: Vec<u8>) -> Self {
        Self { name: name.to_owned(), bytes, mode: 0o644 }
    }

    fn text(name: &str, text: &str) -> Self {
        Self::new(name, text.into())
    }

    fn json(name: &str, value: &Value) -> Self {
        Self::text(name, &format!("{value:#}\n"))
    }

    fn copy(name: &str, from: &Path) -> Result<Self> {
        Ok(Self::new(name, fs::read(from).at(from)?))
    }

    /// A line as `sha256sum -c` reads it.
    fn checksum(&self) -> String {
        format!("{}  {}\n", text::digest(&self.bytes), self.name)
    }
}
