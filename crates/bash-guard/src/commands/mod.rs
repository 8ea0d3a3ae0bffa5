//! The subcommands that are bash-guard's own.

mod check;

use std::process::ExitCode;

use hook_core::config::Loaded;
use hook_core::{Context, text};
use jiff::tz::TimeZone;

use crate::config::Config;
use crate::rules::{GROUPS, Rule};
use crate::saved::{Copy, Store, StoreError};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Show how a command is read and what verdict it gets, without running it or saving anything
    Check {
        /// The command, as one quoted argument
        #[arg(allow_hyphen_values = true)]
        command: String,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// List the rules, and what each is set to here
    Rules {
        /// Print the built-in rules as JSON, with their examples
        #[arg(long)]
        json: bool,
    },
    /// List the copies kept of deleted and overwritten files, newest first
    Saved,
    /// Bring a saved copy back; files in its way are saved first
    Restore {
        /// The id that `saved` shows
        id: String,
    },
}

impl Command {
    pub(crate) fn run(self, config: &Loaded<Config>, cx: &Context) -> Result<ExitCode, StoreError> {
        match self {
            Self::Check { command, json } => check::run(&command, json, config, cx),
            Self::Rules { json: true } => {
                println!("{:#}", serde_json::json!(Rule::all().collect::<Vec<_>>()))
            }
            Self::Rules { json: false } => print!("{}", rules(&config.section)),
            Self::Saved => saved(cx)?,
            Self::Restore { id } => restore(&id, cx)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn rules(config: &Config) -> String {
    let row = |id: &str, level: &str, reason: &str| format!("  {id:<25} {level:<5} {reason}\n");
    let mut list = String::new();
    for (heading, rules) in GROUPS {
        list += &format!("{heading}\n");
        list.extend(rules.iter().map(|rule| row(rule.id, config.level(rule).word(), rule.reason)));
    }
    if !config.custom.is_empty() {
        list += "Custom\n";
        list.extend(config.custom.iter().map(|rule| {
            row(&text::line(&rule.id, 80), rule.action.word(), &text::line(&rule.reason, 200))
        }));
    }
    list
}

fn saved(cx: &Context) -> Result<(), StoreError> {
    let (copies, faults) = Store::of(&cx.project)?.list();
    if copies.is_empty() {
        println!("No copies are saved for this project.");
    }
    let zone = TimeZone::system();
    let entry = |copy: &Copy| {
        let time = copy.time.to_zoned(zone.clone()).strftime("%Y-%m-%d %H:%M").to_string();
        format!(
            "{}  {time}  {}\n{}",
            copy.id,
            text::line(&copy.command, 100),
            file_list(copy, cx, 5)
        )
    };
    print!("{}", copies.iter().map(entry).collect::<String>());
    for fault in faults {
        eprintln!("bash-guard: {fault}");
    }
    Ok(())
}

fn restore(id: &str, cx: &Context) -> Result<(), StoreError> {
    let restored = Store::of(&cx.project)?.restore(id)?;
    print!(
        "Restored {}:\n{}",
        text::count(restored.copy.files.len(), "file"),
        file_list(&restored.copy, cx, 50)
    );
    if let Some(id) = restored.displaced {
        println!("What stood in the way is saved too: `bash-guard restore {id}` undoes this.");
    }
    Ok(())
}

fn file_list(copy: &Copy, cx: &Context, most: usize) -> String {
    let mut list: String = copy
        .files
        .iter()
        .take(most)
        .map(|file| format!("    {}\n", cx.project.show(file.path())))
        .collect();
    if copy.files.len() > most {
        list += &format!("    and {} more\n", copy.files.len() - most);
    }
    list
}
