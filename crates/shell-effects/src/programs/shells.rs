//! Shells, and script files that are started by their path.

use crate::eval::{Origin, file_name};
use crate::table::is_one_of;
use crate::table::prelude::*;

const SHELLS: &str = "sh bash zsh dash ksh ash mksh fish csh tcsh";

pub(super) const PROGRAMS: &[Program] =
    &[program(SHELLS).options("-o= -O= --rcfile= --init-file= --command=").in_order().rules(&[
        on("-n|--no-execute", Reads).eg("bash -n x.sh"),
        on("+*", With(switched_off)),
        on("--command", ShellText(Value("--command"), Here)),
        on("-c", With(inline)).eg("bash -euo pipefail -c ls"),
        on("-s", With(from_input)).eg("sh -s -- a"),
        on("$", With(from_input)).eg("sh"),
        on("", With(script)).eg("bash -x x.sh -n"),
    ])];

/// Whether `source path` is one of the usual ways to set up an environment, which are not read.
pub(crate) fn only_sets_variables(path: &str) -> bool {
    let profiles = "activate|activate.*|nvm.sh|conda.sh|asdf.sh|sdkman-init.sh|.bashrc|.zshrc|\
                    .profile|.bash_profile|.zprofile|.zshenv|profile|os-release";
    is_one_of(profiles, file_name(path)) || path.ends_with("/.cargo/env")
}

/// The options that change how the shell's text runs, as the line that would set them.
fn settings(args: &Args) -> String {
    ["-e", "-u"]
        .iter()
        .filter(|option| args.has(option))
        .map(|option| format!("set {option}\n"))
        .collect()
}

/// `+x` and `+o NAME` switch an option off, and more options may follow.
fn switched_off(shell: &mut Shell, args: &Args) {
    let Some(at) = args.words.iter().position(|word| word.starts_with('+')) else { return };
    let after = at + 1 + usize::from(args.words[at].ends_with(['o', 'O']));
    let rest = args.words.get(after..).unwrap_or_default();
    shell.exec(&[&[args.program.to_string()], &args.words[..at], rest].concat());
}

fn inline(shell: &mut Shell, args: &Args) {
    if let Some((text, argv)) = args.rest().split_first() {
        shell.run_shell_with(&(settings(args) + text), argv);
    }
}

fn from_input(shell: &mut Shell, args: &Args) {
    let Some(text) = shell.input() else { return Unfamiliar.apply(shell, args) };
    let argv = [&[args.program.to_string()], args.rest()].concat();
    shell.with_input(None, |shell| shell.run_shell_with(&(settings(args) + &text), &argv));
}

fn script(shell: &mut Shell, args: &Args) {
    let Some(path) = args.operands.first().filter(|path| !matches!(**path, "-" | "/dev/stdin"))
    else {
        return from_input(shell, args);
    };
    if super::lookup(file_name(path)).is_some_and(|program| program.local) {
        return shell.exec(args.rest());
    }
    match shell.read(path) {
        Some(text) => shell
            .in_script(path, |shell| shell.run_shell_with(&(settings(args) + &text), args.rest())),
        None if shell.holds(path, &Origin::Downloaded) => shell.run_unknown(path),
        None => Runs.apply(shell, args),
    }
}

/// Runs the file at `path` as the kernel would, if it is a script that can be read.
pub(super) fn run_file(shell: &mut Shell, path: &str, args: &[String]) -> bool {
    let Some(text) = shell.read(path) else { return false };
    if shell.sole_origin(text.trim_end()).is_some() && !path.ends_with("sh") {
        // A download with such a name is a compiled program.
        return false;
    }
    let first = text.lines().next().unwrap_or_default();
    let mut argv: Vec<String> = match first.strip_prefix("#!") {
        Some(line) => line.split_whitespace().map(String::from).collect(),

        None => vec!["sh".into()],
    };
    let is_shell = |word: &String| SHELLS.split(' ').any(|name| name == file_name(word));
    if !argv.iter().any(is_shell) && super::lookup(file_name(path)).is_some() {
        return false;
    }
    argv.push(path.into());
    argv.extend_from_slice(args);
    shell.exec(&argv);
    true
}
