//! What differs from the last commit.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::{Git, GitError};

#[derive(Debug, PartialEq, Eq)]
pub struct Status(pub Vec<Entry>);

#[derive(Debug, PartialEq, Eq)]
pub struct Entry {
    /// Relative to the top of the work tree. An ignored folder or a nested repository is one entry.
    pub path: PathBuf,
    pub change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// Git's two status letters, for the index and the work tree; `.` is unchanged.
    Tracked {
        staged: u8,
        unstaged: u8,
    },
    Untracked,
    Ignored,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ignored {
    Listed,
    LeftOut,
}

impl Git {
    /// The status of `paths`, which are taken literally, or of the whole tree if there are none.
    pub fn status(&self, paths: &[PathBuf], ignored: Ignored) -> Result<Status, GitError> {
        let options =
            ["--literal-pathspecs", "status", "--porcelain=v2", "-z", "-uall", "--no-renames"];
        let ignored =
            if ignored == Ignored::Listed { "--ignored=matching" } else { "--ignored=no" };
        let args = options.into_iter().chain([ignored, "--"]).map(OsString::from);
        Ok(parse(&self.run(args.chain(paths.iter().map(OsString::from)))?))
    }
}

fn parse(output: &[u8]) -> Status {
    let entry = |record: &[u8]| {
        let (change, fields) = match *record {
            [b'1', _, staged, unstaged, ..] => (Change::Tracked { staged, unstaged }, 9),
            [b'u', _, staged, unstaged, ..] => (Change::Tracked { staged, unstaged }, 11),
            [b'?', ..] => (Change::Untracked, 2),
            [b'!', ..] => (Change::Ignored, 2),
            _ => return None,
        };
        let path = record.splitn(fields, |byte| *byte == b' ').last()?;
        Some(Entry { path: OsStr::from_bytes(path).into(), change })
    };
    Status(output.split(|byte| *byte == 0).filter_map(entry).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_keep_their_spaces() {
        let Status(entries) =
            parse(b"1 .M N... 100644 100644 100644 aa bb a b.txt\0? new file\0! out/\0");
        let seen: Vec<_> =
            entries.iter().map(|entry| (entry.path.to_str().unwrap(), entry.change)).collect();
        let modified = Change::Tracked { staged: b'.', unstaged: b'M' };
        assert_eq!(
            seen,
            [("a b.txt", modified), ("new file", Change::Untracked), ("out/", Change::Ignored)]
        );
    }
}
