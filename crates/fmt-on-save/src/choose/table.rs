//! The formatters. A new one is a row here, and a test in `tests/e2e/formatters`.

use super::Language::{self, *};
use super::excludes::Excludes;
use super::signs::Sign::{self, *};
use super::signs::Weight::{Declared, Hint, Set};
use crate::apply::Syntax;

pub(crate) struct Formatter {
    /// Also the name of its program.
    pub(super) name: &'static str,
    pub(super) languages: &'static [Language],
    /// It reads stdin and writes stdout. `{file}`, `{ext}` and `{edition}` are filled in.
    pub(super) args: &'static [&'static str],
    /// What shows that a project uses it.
    pub(super) signs: &'static [Sign],
    /// Its language has no other, so it needs no sign.
    pub(super) is_standard: bool,
    /// It looks for its config from the working directory, which must then be the file's.
    pub(super) runs_beside_file: bool,
    /// What it would skip in a folder, but formats on stdin.
    pub(super) excludes: &'static [Excludes],
    /// The npm package of its launcher, and the paths of its native binary beside that.
    pub(super) native: Option<(&'static str, &'static [&'static str])>,
    /// It formats broken code without complaint, so we look at the brackets first.
    pub(super) lenient: Option<Syntax>,
}

const PLAIN: Formatter = Formatter {
    name: "",
    languages: &[],
    args: &[],
    signs: &[],
    is_standard: false,
    runs_beside_file: false,
    excludes: &[],
    native: None,
    lenient: None,
};
const STANDARD: Formatter = Formatter { is_standard: true, ..PLAIN };

const WEB: &[Language] = &[Script, Json, Css, Markup, Yaml, Markdown];
pub(super) const RUSTFMT: &[&str] = &[".rustfmt.toml", "rustfmt.toml"];
const RUFF: &[&str] = &[".ruff.toml", "ruff.toml"];
const PYPROJECT: &[&str] = &["pyproject.toml"];
const DENO: &[&str] = &["deno.json", "deno.jsonc"];
const TAPLO: &[&str] = &[".taplo.toml", "taplo.toml"];
#[rustfmt::skip]
const PRETTIER: &[&str] = &[
    ".prettierrc", ".prettierrc.json", ".prettierrc.yaml", ".prettierrc.yml", ".prettierrc.json5",
    ".prettierrc.toml", ".prettierrc.js", ".prettierrc.mjs", ".prettierrc.cjs", ".prettierrc.ts",
    ".prettierrc.mts", ".prettierrc.cts", "prettier.config.js", "prettier.config.mjs",
    "prettier.config.cjs", "prettier.config.ts", "prettier.config.mts", "prettier.config.cts",
];

/// The nearest folder with a sign decides. In it the weightiest sign wins, and then the first row.
pub(super) const FORMATTERS: &[Formatter] = &[
    // It has no languages: its config says which files it takes.
    Formatter {
        name: "treefmt",
        args: &["--stdin", "{file}"],
        signs: &[Treefmt],
        excludes: &[Excludes::Treefmt],
        ..PLAIN
    },
    Formatter {
        name: "dprint",
        languages: &[Script, Json, Css, Markup, Yaml, Markdown, Toml, Python],
        args: &["fmt", "--stdin", "{file}"],
        signs: &[Dprint],
        native: Some((
            "dprint",
            &[
                "@dprint/{os}-{cpu}-musl/dprint",
                "@dprint/{os}-{cpu}-glibc/dprint",
                "@dprint/{os}-{cpu}/dprint",
            ],
        )),
        ..PLAIN
    },
    Formatter {
        name: "rustfmt",
        languages: &[Rust],
        args: &["--edition", "{edition}"],
        signs: &[File(RUSTFMT, Set)],
        runs_beside_file: true,
        excludes: &[Excludes::Lines(RUSTFMT, "/ignore")],
        ..STANDARD
    },
    Formatter { name: "gofmt", languages: &[Go], ..STANDARD },
    Formatter {
        name: "ruff",
        languages: &[Python],
        args: &["format", "--force-exclude", "--stdin-filename", "{file}", "-"],
        // Many projects lint with ruff and format with black.
        signs: &[
            Key(RUFF, "/format", Set),
            Key(PYPROJECT, "/tool/ruff/format", Set),
            PreCommit("ruff-format"),
            File(RUFF, Hint),
            Key(PYPROJECT, "/tool/ruff", Hint),
            Pypi("ruff", Hint),
        ],
        ..PLAIN
    },
    Formatter {
        name: "black",
        languages: &[Python],
        args: &["-q", "--stdin-filename", "{file}", "-"],
        signs: &[Key(PYPROJECT, "/tool/black", Set), Pypi("black", Declared), PreCommit("black")],
        excludes: &[Excludes::Black],
        ..PLAIN
    },
    Formatter {
        name: "autopep8",
        languages: &[Python],
        args: &["-"],
        signs: &[
            Key(PYPROJECT, "/tool/autopep8", Set),
            File(&[".pep8"], Declared),
            Pypi("autopep8", Declared),
            PreCommit("autopep8"),
        ],
        excludes: &[Excludes::Commas(PYPROJECT, "/tool/autopep8/exclude")],
        lenient: Some(Syntax::Python),
        ..PLAIN
    },
    Formatter {
        name: "biome",
        languages: &[Script, Json, Css, Yaml, Markdown],
        args: &["format", "--stdin-file-path={file}"],
        signs: &[Biome],
        native: Some((
            "@biomejs/biome",
            &["@biomejs/cli-{os}-{cpu}-musl/biome", "@biomejs/cli-{os}-{cpu}/biome"],
        )),
        ..PLAIN
    },
    Formatter {
        name: "oxfmt",
        languages: WEB,
        args: &["--stdin-filepath", "{file}"],
        signs: &[File(&[".oxfmtrc.json", ".oxfmtrc.jsonc", "oxfmt.config.ts"], Set), Npm("oxfmt")],
        excludes: &[Excludes::File(".prettierignore")],
        ..PLAIN
    },
    Formatter {
        name: "prettier",
        languages: WEB,
        args: &["--stdin-filepath", "{file}"],
        signs: &[
            File(PRETTIER, Set),
            Key(&["package.json"], "/prettier", Set),
            Npm("prettier"),
            PreCommit("prettier"),
        ],
        excludes: &[Excludes::File(".prettierignore")],
        ..PLAIN
    },
    Formatter {
        name: "deno",
        languages: &[Script, Json, Css, Yaml, Markdown],
        args: &["fmt", "--ext", "{ext}", "-"],
        signs: &[Key(DENO, "/fmt", Set), File(DENO, Hint)],
        excludes: &[
            Excludes::Globs(DENO, "/exclude"),
            Excludes::Globs(DENO, "/fmt/exclude"),
            Excludes::AllBut(DENO, "/fmt/include"),
        ],
        native: Some(("deno", &["@deno/{os}-{cpu}-glibc/deno", "@deno/{os}-{cpu}/deno"])),
        ..PLAIN
    },
    Formatter {
        name: "clang-format",
        languages: &[C],
        args: &["--style=file", "--fallback-style=none", "--assume-filename={file}"],
        signs: &[File(&[".clang-format", "_clang-format"], Set)],
        excludes: &[Excludes::File(".clang-format-ignore")],
        lenient: Some(Syntax::C),
        ..PLAIN
    },
    // Any style flag would turn off its reading of .editorconfig.
    Formatter {
        name: "shfmt",
        languages: &[Shell],
        args: &["--filename", "{file}"],
        signs: &[ShellStyle, PreCommit("shfmt")],
        excludes: &[Excludes::Editorconfig],
        ..PLAIN
    },
    Formatter {
        name: "taplo",
        languages: &[Toml],
        args: &["fmt", "--stdin-filepath", "{file}", "-"],
        signs: &[File(TAPLO, Set), Npm("@taplo/cli"), PreCommit("taplo-format")],
        excludes: &[Excludes::Globs(TAPLO, "/exclude"), Excludes::AllBut(TAPLO, "/include")],
        ..PLAIN
    },
    Formatter {
        name: "stylua",
        languages: &[Lua],
        args: &["--search-parent-directories", "--stdin-filepath", "{file}", "-"],
        signs: &[File(&["stylua.toml", ".stylua.toml"], Set), PreCommit("stylua")],
        excludes: &[Excludes::File(".styluaignore")],
        ..PLAIN
    },
    Formatter {
        name: "terraform",
        languages: &[Terraform],
        args: &["fmt", "-no-color", "-"],
        ..STANDARD
    },
    Formatter { name: "zig", languages: &[Zig], args: &["fmt", "--stdin"], ..STANDARD },
    Formatter {
        name: "mix",
        languages: &[Elixir],
        args: &["format", "--stdin-filename", "{file}", "-"],
        signs: &[File(&["mix.exs"], Set)],
        ..STANDARD
    },
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_has_its_own_name_and_can_be_chosen() {
        for (index, row) in FORMATTERS.iter().enumerate() {
            assert!(row.is_standard || !row.signs.is_empty(), "{}", row.name);
            assert!(FORMATTERS[..index].iter().all(|other| other.name != row.name));
        }
    }
}
