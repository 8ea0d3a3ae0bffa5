//! `ssh`, and the programs that copy files over it.

use super::copying;
use crate::eval::file_name;
use crate::eval::marks::{STAR, activate};
use crate::table::prelude::*;
use crate::{FileKind, Place};

pub(super) const PROGRAMS: &[Program] = &[
    program("ssh autossh")
        .options("-b= -B= -c= -D= -e= -E= -F= -i= -I= -J= -l= -L= -m= -o= -O= -p= -P= -Q= -R= -S= -w= -W=")
        .in_order()
        .rules(&[
            on("-G|-V|-Q", Reads),
            on("* $ -N|-O|-W", Change(Domain::System)).eg("ssh -N -L 80:a:80 host"),
            on("* $", ShellText(Stdin, Remote)).eg("ssh host"),
            on("*", ShellText(Joined, Remote)).eg("ssh -p 22 host -t ls -N"),
        ]),
    program("mosh").options("-p= --ssh= --port=").rules(&[on("*", Exec(Remote))]),
    program("pssh parallel-ssh pdsh clush")
        .options("-h= -H= -w= -g= -l= -p= -t= -x= -O= -R=")
        .rules(&[on("", ShellText(Joined, Remote)).eg("pdsh -w a ls -l")]),
    program("tsh").rules(&[on("ssh *", ShellText(Joined, Remote)).options("-l= -p=")]),
    program("scp").options("-c= -D= -F= -i= -J= -l= -o= -P= -S=").rules(&[on("", With(transfer))]),
    program("rsync")
        .options("-e= -f= -B= -T= -M= --rsh= --filter= --exclude= --include= --exclude-from= \
                  --include-from= --files-from= --rsync-path= --chmod= --chown= --link-dest= \
                  --backup-dir= --log-file= --bwlimit= --port= --timeout= --max-size= --suffix=")
        .rules(&[
            also("--log-file", Write(Value("--log-file"), WriteMode::Add)),
            on("-n|--dry-run|--list-only", Reads).eg("rsync -avn --delete a/ b/"),
            on("", With(transfer)).eg("rsync -a -e ssh a/ host:b"),
        ]),
];

/// Runs `body` with the path in `word`, on the host that it names, if any.
fn at(shell: &mut Shell, word: &str, body: impl FnOnce(&mut Shell, &str)) {
    match word.split_once(':').filter(|(host, _)| !host.contains('/')) {
        Some((host, path)) => shell.elsewhere(Place::Remote(shell.show(host)), |shell| {
            body(shell, &activate(if path.is_empty() { "." } else { path }));
        }),
        None => body(shell, word),
    }
}

fn transfer(shell: &mut Shell, args: &Args) {
    let Some((destination, sources)) = args.operands.split_last() else { return };
    let rsync = args.program == "rsync";
    let keeps = rsync && args.has("-b|--backup");
    let deletes = "--delete|--del|--delete-before|--delete-during|--delete-delay|--delete-after|\
                   --delete-excluded";
    for source in sources {
        let may_be_folder = !source.contains(STAR) && shell.kind(source) != Some(FileKind::File);
        at(shell, destination, |shell, destination| {
            let contents = rsync && (source.ends_with('/') || file_name(source) == ".");
            let name = file_name(source.rsplit(':').next().unwrap_or(source));
            let inside = format!("{destination}/{name}");
            if args.has(deletes) && !keeps && (contents || may_be_folder) {
                let mirror = if contents { destination } else { &inside };
                shell.delete(&format!("{mirror}/{STAR}"), DeleteMode::Recursive);
            }
            if !shell.is_here() || keeps || args.has("--ignore-existing") {
                // Replacing files on a host is what a deployment is for.
                shell.write(destination, WriteMode::Add);
            } else if contents || !(destination.ends_with('/') || shell.is_folder(destination)) {
                copying::copy(shell, source, destination, WriteMode::Overwrite);
            } else {
                let source = if source.contains(':') { name } else { source };
                for (source, destination) in copying::into_folder(shell, &[source], destination) {
                    copying::copy(shell, &source, &destination, WriteMode::Overwrite);
                }
            }
        });
        if args.has("--remove-source-files") {
            at(shell, source, |shell, source| {
                shell.delete(source, DeleteMode::Moved);
                shell.relocate(source, &format!("{destination}/…"));
            });
        }
    }
}
