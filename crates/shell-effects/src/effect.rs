//! What a command would do, in the terms that both guards judge.

use std::path::PathBuf;

use serde::Serialize;

/// A partial answer plus what could not be understood: analysis never fails.
#[derive(Debug, Default, Serialize)]
pub struct Analysis {
    /// Every program that would start, wrappers and wrapped alike.
    pub invocations: Vec<Invocation>,
    pub effects: Vec<Effect>,
}

/// One start of a program, with its words expanded as far as they are known.
#[derive(Clone, Debug, Serialize)]
pub struct Invocation {
    /// The program's name without its folder.
    pub program: String,
    /// Parts that are not known are left as they were written.
    pub args: Vec<String>,
    /// Text that is piped or redirected into it, where that is known.
    pub input: Option<String>,
    pub place: Place,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Effect {
    pub action: Action,
    pub place: Place,
    /// Runs through sudo or one of its kin.
    pub elevated: bool,
    /// The part of the analysed command that causes it.
    pub span: Span,
    /// The script file or package.json script that it was found in. Such code is often full of
    /// computed paths, so doubt there means less than doubt about the command itself. A script
    /// that the command has just written counts as the command.
    pub script: Option<String>,
}

impl Effect {
    /// The fixed limit that the command's own text is over, which its author can mend by splitting it.
    pub fn refusable_limit(&self) -> Option<Limit> {
        let Action::Unknown(Unknown::Limit(limit)) = self.action else { return None };
        (limit != Limit::Expansion && self.script.is_none()).then_some(limit)
    }
}

/// A range of bytes in the text that was analysed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub enum Place {
    Here,
    /// Over ssh, on the named host.
    Remote(String),
    Container(String),
}

/// A command with no effects only reads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub enum Action {
    Write {
        target: Target,
        mode: WriteMode,
    },
    Delete {
        target: Target,
        mode: DeleteMode,
    },
    /// Something that git does in the repository that holds `dir`.
    Git {
        dir: Target,
        action: GitAction,
    },
    /// Wipes something that is not a file. `file` is the database, where it is a local file.
    Destroy {
        loss: Loss,
        what: String,
        file: Option<Target>,
    },
    /// Changes something that is not a named file, and destroys nothing.
    Change(Domain),
    /// Runs the project's own code, which may do anything.
    Run(Task),
    Unknown(Unknown),
}

/// The files that an action touches. Here, paths are absolute with `..` and the symlinks that the
/// program would follow resolved. Elsewhere they may be relative or start with `~`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub enum Target {
    Exact(PathBuf),
    /// What `pattern` matches in `dir`, the longest leading part with no wildcard.
    Glob {
        dir: PathBuf,
        pattern: String,
    },
    /// Some of what lies under `dir`, as `find` or `git ls-files` would pick it.
    Under {
        dir: PathBuf,
        filter: Filter,
    },
    /// Made by `mktemp` in this command, or inside a folder that was.
    Temporary,
    /// Starts with a variable that nothing sets. Holds the word as written.
    Unset(String),
    /// Computed when the command runs. Holds the word as written.
    Unknown(String),
}

/// Which files under a folder are picked. The default picks them all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Filter {
    /// Globs, one of which the name must match. Empty means any name.
    pub names: Vec<String>,
    /// A test that is not described here (age, size, a `grep`) picks fewer still.
    pub narrowed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum WriteMode {
    /// Makes it if it is missing, and keeps what it holds: `touch`, `mkdir`, `>>`.
    Add,
    /// Replaces what it holds: `>`, the destination of `cp` or `mv`.
    Overwrite,
    /// Rewrites it from its own content: `sed -i`, a formatter.
    Edit,
    /// Changes its mode or owner.
    Metadata { recursive: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum DeleteMode {
    /// Files only.
    Plain,
    Recursive,
    Shred,
    /// It leaves this path and its content lives on: the source of `mv`, an empty folder, the trash.
    Moved,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub enum GitAction {
    /// Changes the index, a ref, the config or the work tree in a way that git can undo.
    Change,
    /// Updates remote-tracking refs only.
    Fetch,
    HardReset,
    Clean {
        paths: Vec<Target>,
        ignored: bool,
    },
    /// Throws away uncommitted changes to these paths; to all, if there are none.
    Discard {
        paths: Vec<Target>,
    },
    /// The same, from the index: what is staged stays, and so do both sides of a conflict.
    DiscardUnstaged {
        paths: Vec<Target>,
    },
    /// Drops one stash entry, or all of them.
    DropStash {
        entry: Option<String>,
    },
    /// Deletes or resets a branch without checking that it is merged.
    DropBranch {
        name: String,
    },
    /// Removes a worktree even if it has changes.
    DropWorktree {
        path: Target,
    },
    Push,
    ForcePush {
        leased: bool,
        branch: Option<String>,
    },
    DeleteRemoteRefs {
        names: Vec<String>,
    },
    RewriteHistory,
    /// Expires the reflog or prunes unreachable objects.
    DropRecovery,
}

/// What kind of thing [`Action::Destroy`] wipes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Loss {
    /// SQL that drops a table, schema or database.
    SqlDrop,
    /// SQL that deletes every row.
    SqlDeleteAll,
    /// Any other wipe through a database client, an ORM or a framework.
    Data,
    /// Formats, partitions or wipes a disk.
    Disk,
    /// Shuts down or reboots.
    Power,
    /// Kills processes by pattern or, forcibly, by name.
    ProcessesByName,
    AllProcesses,
    Service,
    /// Accounts, firewall rules, system packages and the like.
    System,
    CronJobs,
    Volume,
    AllContainers,
    Cluster,
    Cloud,
    /// Applies an infrastructure change that nobody has looked at.
    UnattendedApply,
    /// A hosted repository, release or published package.
    Repository,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Domain {
    /// Files that the program picks by itself: a generator, a fix flag, an unpacked archive.
    Files,
    Packages,
    Data,
    /// Processes, services, containers and settings of this machine.
    System,
    Remote,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Task {
    /// A usual test, build or lint run, without a fix flag.
    Check,
    Other,
}

/// Why part of a command is not understood.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
pub enum Unknown {
    #[error("it cannot be parsed ({0})")]
    Syntax(String),
    #[error("the program or code to run is computed when it runs")]
    Computed,
    #[error("it runs code straight from a download")]
    Downloaded,
    #[error("it runs code from a named pipe or a device")]
    Streamed,
    #[error("{0} is not a command that is known to only read")]
    Unfamiliar(String),
    #[error("it is over the limit of {0}")]
    Limit(Limit),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
pub enum Limit {
    #[error("{} MiB of shell text", crate::MAX_TEXT >> 20)]
    Text,
    #[error("{} levels of nesting", crate::MAX_NESTING)]
    Nesting,
    #[error("{} words and operators", crate::MAX_TOKENS)]
    Tokens,
    #[error("work for expanding its braces, globs, variables and loops")]
    Expansion,
}
