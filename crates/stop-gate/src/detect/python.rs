//! The Python tools that a project configures, run in its own environment.

use std::env;

use hook_core::process;

use super::Found;
use super::folder::{Folder, toml_items};

/// A check, its tool and arguments, and the files that are there only to configure it.
const TOOLS: [(&str, &str, &str, &[&str]); 4] = [
    // With `fix = true` in its config, ruff would rewrite files and pass.
    ("lint", "ruff", " check --no-fix", &["ruff.toml", ".ruff.toml"]),
    ("lint", "flake8", "", &[".flake8"]),
    ("typecheck", "mypy", " .", &["mypy.ini", ".mypy.ini"]),
    ("test", "pytest", " -q", &["pytest.ini", "pytest.toml", "conftest.py"]),
];
const LISTS: [&str; 5] =
    ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "requirements-dev.txt"];

enum Environment {
    /// Its `bin`, relative to the project.
    Venv(String),
    Poetry,
    /// `uv run` makes a `.venv` where there is none, even when told not to sync.
    Uv {
        exists: bool,
    },
    Ambient,
}

pub(super) fn checks(folder: &Folder) -> Vec<Found> {
    let (environment, pyproject) = (Environment::of(folder), folder.text("pyproject.toml"));
    let check = |(name, tool, mut arguments, files): (&'static str, &str, &str, &[&str])| {
        let has_section = |file: &&str| {
            let text = folder.text(file);
            text.contains(&format!("[{tool}]")) || text.contains(&format!("[tool:{tool}]"))
        };
        // In a file that no longer parses the header is enough: the tool will name the fault.
        let in_pyproject = pyproject.lines().any(|line| line.starts_with(&format!("[tool.{tool}")))
            || !toml_items(&pyproject, &[&format!("tool.{tool}")]).is_empty();
        let why = (folder.first(files))
            .or(in_pyproject.then_some("pyproject.toml"))
            .or_else(|| ["setup.cfg", "tox.ini"].into_iter().find(has_section))
            .or_else(|| (tool == "pytest").then(|| signs_of_pytest(folder))?)?;
        if tool == "mypy" && folder.text(why).lines().any(names_mypy_targets) {
            arguments = "";
        }
        let found = Found::new(name, environment.command(folder, tool) + arguments, why);
        let is_missing = matches!(environment, Environment::Uv { exists: false });
        Some(
            found.unless(is_missing.then(|| "its environment is not installed (`uv sync`)".into())),
        )
    };
    TOOLS.into_iter().filter_map(check).collect()
}

fn names_mypy_targets(line: &str) -> bool {
    line.split_once('=')
        .is_some_and(|(key, _)| matches!(key.trim(), "files" | "modules" | "packages"))
}

fn signs_of_pytest<'f>(folder: &'f Folder) -> Option<&'f str> {
    let holds_tests = |name: &&str| {
        let files = folder.path.join(name).read_dir().into_iter().flatten().flatten();
        files.map(|file| file.path()).any(|file| file.extension().is_some_and(|it| it == "py"))
    };
    let listed = LISTS.into_iter().find(|file| folder.text(file).contains("pytest"));
    // Django's tests need its own runner.
    listed.or_else(|| {
        let tests = ["tests", "test"].into_iter().find(holds_tests);
        tests.or(folder.first(&["test_*.py", "*_test.py"])).filter(|_| !folder.has("manage.py"))
    })
}

impl Environment {
    fn of(folder: &Folder) -> Self {
        let own = |above: Folder| {
            let has_python = |name: &&str| above.path.join(name).join("bin/python").exists();
            if let Some(name) = [".venv", "venv"].into_iter().find(has_python) {
                Some(Self::Venv(folder.way_to(&above, name) + "/bin"))
            } else if above.has("uv.lock") {
                let exists = above.has(".venv") || env::var_os("UV_PROJECT_ENVIRONMENT").is_some();
                Some(Self::Uv { exists })
            } else {
                above.has("poetry.lock").then_some(Self::Poetry)
            }
        };
        folder.upward().find_map(own).unwrap_or(Self::Ambient)
    }

    /// `python -m pytest`, unlike `pytest`, finds the project's top-level modules.
    fn command(&self, folder: &Folder, tool: &str) -> String {
        let is_module = tool != "ruff";
        let module = if is_module { format!("python -m {tool}") } else { tool.to_owned() };
        let bin_of = |program| Some(process::find(program)?.parent()?.to_owned());
        match self {
            Self::Venv(bin) if is_module || folder.path.join(bin).join(tool).exists() => {
                format!("{bin}/{module}")
            }
            Self::Poetry => format!("poetry run {module}"),
            Self::Uv { .. } => format!("uv run --no-sync {module}"),
            _ if !is_module => module,
            // Installed on its own, as by pipx, so this Python does not have it.
            _ if bin_of(tool).is_some_and(|bin| Some(bin) != bin_of("python3")) => {
                format!("PYTHONPATH=.${{PYTHONPATH:+:$PYTHONPATH}} {tool}")
            }
            _ => format!("python3 -m {tool}"),
        }
    }
}
