//! Runs a file through its formatter.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use hook_core::files::{self, FileError};
use hook_core::{Project, paths, process};

/// Extensions, and a command that formats stdin. The first that is installed is used.
const FORMATTERS: [(&[&str], &[&str]); 5] = [
    (&["rs"], &["rustfmt", "--edition", "2021"]),
    (&["go"], &["gofmt"]),
    (&["js", "jsx", "ts", "tsx", "json", "css"], &["prettier", "--stdin-filepath", "{file}"]),
    (&["py"], &["ruff", "format", "--force-exclude", "--stdin-filename", "{file}", "-"]),
    (&["py"], &["black", "-q", "--stdin-filename", "{file}", "-"]),
];

pub(crate) fn file(path: &Path, project: &Project) -> Result<(), FileError> {
    let path = paths::resolve(path);
    let Some(command) = formatter(&path, project.root()) else { return Ok(()) };
    let Some(before) = files::read_up_to(&path, usize::MAX)? else { return Ok(()) };
    match process::capture(command, &before, Duration::from_secs(20)) {
        Ok(output)
            if output.status.success() && !output.stdout.is_empty() && output.stdout != before =>
        {
            files::write(&path, output.stdout)
        }
        _ => Ok(()),
    }
}

fn formatter(path: &Path, root: &Path) -> Option<Command> {
    let extension = path.strip_prefix(root).ok()?.extension()?.to_str()?;
    FORMATTERS.iter().filter(|(extensions, _)| extensions.contains(&extension)).find_map(
        |(_, words)| {
            let own = root.join("node_modules/.bin").join(words[0]);
            let mut command = Command::new(if process::is_executable(&own) {
                own
            } else {
                process::find(words[0])?
            });
            command
                .args(
                    words[1..]
                        .iter()
                        .map(|word| if *word == "{file}" { path } else { Path::new(word) }),
                )
                .current_dir(root);
            Some(command)
        },
    )
}
