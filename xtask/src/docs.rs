//! Writes the pages of the manual that are generated, and tests the rest against the code.

use std::path::PathBuf;

use anyhow::Result;
use hook_core::files;

use crate::build::workspace;

fn generated() -> [(PathBuf, String); 1] {
    [(workspace().join("docs/rules.md"), bash_guard::rules_page())]
}

pub(crate) fn write() -> Result<()> {
    for (path, text) in generated() {
        files::write(&path, text)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use hook_core::{Hook, config};

    use super::*;

    /// Every page of the manual, with its text.
    fn pages() -> Vec<(PathBuf, String)> {
        let docs =
            fs::read_dir(workspace().join("docs")).unwrap().map(|entry| entry.unwrap().path());
        let paths = docs.chain([workspace().join("README.md")]);
        paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
    }

    fn problems<H: Hook>(page: &Path, example: &str) -> Vec<config::Problem> {
        config::from_texts::<H::Config>(H::NAME, [(page, example)]).problems
    }

    #[test]
    fn generated_pages_are_current() {
        for (path, text) in generated() {
            let current = fs::read_to_string(&path).is_ok_and(|committed| committed == text);
            assert!(current, "{} is stale: run `cargo xtask docs`", path.display());
        }
    }

    #[test]
    fn every_config_example_loads() {
        let checks = [
            problems::<plan_gate::PlanGate>,
            problems::<bash_guard::BashGuard>,
            problems::<stop_gate::StopGate>,
            problems::<fmt_on_save::FmtOnSave>,
        ];
        let mut examples = 0;
        for (page, text) in pages() {
            for example in
                text.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next())
            {
                examples += 1;
                assert_eq!(
                    Vec::from_iter(checks.iter().flat_map(|check| check(&page, example))),
                    [],
                    "{example}"
                );
            }
        }
        assert!(examples > 0);
    }

    #[test]
    fn every_link_between_pages_leads_somewhere() {
        for (page, text) in pages() {
            let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
            for target in targets.filter(|target| !target.is_empty() && !target.contains("://")) {
                assert!(
                    page.with_file_name(target).exists(),
                    "{} links to {target}",
                    page.display()
                );
            }
        }
    }
}
