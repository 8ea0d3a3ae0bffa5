//! Why a file was left as it is.

use hook_core::files::FileError;
use hook_core::process::ProcessError;

use crate::choose::Language;

/// Each message completes "FILE is left alone: ".
#[derive(Debug, thiserror::Error)]
pub(crate) enum Left {
    #[error("it is outside the project")]
    Outside,
    #[error("it is excluded by {0}")]
    Excluded(String),
    #[error("it is ignored by {0}")]
    Ignored(String),
    #[error("it is marked as generated")]
    Generated,
    #[error("there is no formatter for this type of file; [[fmt-on-save.formatter]] can name one")]
    UnknownType,
    #[error("no formatter is configured for {} in this project. To turn one on, {}", .0.title(), .0.advice())]
    Unconfigured(Language),
    #[error("{file} cannot be read, so the project's style is not known: {cause}")]
    BadConfig { file: String, cause: String },
    #[error("{name} is the formatter here ({why}), but it is not installed{detail}")]
    Missing { name: String, why: String, detail: String },
    #[error("there is no such file")]
    Absent,
    #[error("it is read-only")]
    ReadOnly,
    #[error("it is binary")]
    Binary,
    #[error("its text is not UTF-8")]
    NotUtf8,
    #[error("it is over the limit of {} MiB", crate::apply::MAX_SIZE >> 20)]
    TooLarge,
    #[error("{name} rejected it: {message}")]
    Rejected { name: String, message: String },
    #[error("{name} does not work here: {message}")]
    Broken { name: String, message: String },
    #[error("{name} timed out: it did not finish in {seconds:.0} s")]
    Hung { name: String, seconds: f32 },
    #[error("{0} printed nothing")]
    NoOutput(String),
    #[error(
        "{0} did not print the file; it must read stdin, and write only the formatted text to stdout"
    )]
    NotTheFile(String),
    #[error(
        "it was not formatted before, and the edited lines cannot be formatted on their own. \
         `fmt-on-save run FILE` formats a whole file"
    )]
    Unproven,
    #[error("it changed while the formatter ran")]
    Overtaken,
    #[error(transparent)]
    Process(#[from] ProcessError),
    #[error(transparent)]
    File(#[from] FileError),
}

impl Left {
    /// The project wants this file left, so that is no failure.
    pub(crate) fn is_intended(&self) -> bool {
        matches!(self, Self::Excluded(_) | Self::Ignored(_) | Self::Generated)
    }

    /// Names the cause, if it is one that the user should hear of, once.
    pub(crate) fn cause(&self) -> Option<String> {
        Some(match self {
            Self::Unconfigured(language) if language.is_code() => {
                format!("unconfigured {}", language.title())
            }
            Self::BadConfig { file, .. } => format!("unreadable {file}"),
            Self::Missing { name, .. } => format!("missing {name}"),
            Self::Broken { name, .. } => format!("broken {name}"),
            Self::Hung { name, .. } => format!("hung {name}"),
            Self::NotTheFile(name) => format!("stray output {name}"),
            Self::NotUtf8 => "encoding".to_owned(),
            Self::TooLarge => "size".to_owned(),
            Self::Unproven => "unproven".to_owned(),
            Self::File(error) => format!("file {:?}", error.source.kind()),
            Self::Process(ProcessError::Io { program, .. }) => format!("lost {program}"),
            _ => return None,
        })
    }
}
