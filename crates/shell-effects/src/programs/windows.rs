//! Windows' shells, as started from bash. Only their plain deletions are read.

use crate::eval::marks::{ANYWHERE, activate};
use crate::table::is_one_of;
use crate::table::prelude::*;

pub(super) const PROGRAMS: &[Program] =
    &[program("cmd powershell pwsh").rules(&[on("", All(&[Unfamiliar, With(deletions)]))])];

fn deletions(shell: &mut Shell, args: &Args) {
    let text = args.words.join(" ").replace(['"', '\''], "");
    let is_switch = |word: &&str| {
        word.starts_with('-') || (word.starts_with('/') && word.trim_start_matches('/').len() == 1)
    };
    for command in text.split([';', '&', '|', '\n']).filter(|it| !it.contains("-WhatIf")) {
        let words = command.split_whitespace().filter(|word| !is_switch(word));
        let mut words = words.filter(|word| !is_one_of("Bypass|SilentlyContinue|Stop", word));
        let verb = words.next().unwrap_or_default().to_lowercase();
        if is_one_of("rd|rmdir|del|erase|rm|ri|remove-item", &verb) {
            let mut paths: Vec<_> = words.collect();
            // With none, they come down a pipe.
            paths.extend(paths.is_empty().then_some(ANYWHERE));
            for word in paths {
                let path = shell.with_tilde(&unix_path(word.trim_end_matches(',')));
                shell.delete(&activate(&path), DeleteMode::Recursive);
            }
        }
    }
}

/// `C:\Users` as WSL spells it.
fn unix_path(word: &str) -> String {
    let path =
        word.replace('\\', "/").replace("%USERPROFILE%", "~").replace("$env:USERPROFILE", "~");
    match path.split_once(':') {
        Some((drive, rest)) if drive.len() == 1 => format!("/mnt/{}/{rest}", drive.to_lowercase()),
        _ => path,
    }
}
