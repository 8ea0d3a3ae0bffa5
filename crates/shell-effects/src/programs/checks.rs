//! Test runners and linters, which only check until they are told to fix.

use super::outcomes::*;
use crate::table::prelude::*;
use crate::table::{Outcome, is_one_of};

/// A test, build or lint run, unless one of the flags that all ecosystems share makes it more.
pub(super) const CHECKS: Outcome = With(check);

/// Flags that rewrite sources, snapshots or baselines.
const FIXES: &str = "--fix|--fix=*|--fix-*|-fix|--autofix|--write|--write=*|\
    --write-changes|--apply|--apply-unsafe|--auto-correct*|--autocorrect*|--auto-gen-config|\
    --in-place|--init|--update|-update|-update=*|--update-*|-update-*|--updateSnapshot*|\
    --*-update|--test-update-snapshots|--bless|--accept|--force-regen|--regen*|--add-noqa|\
    --inline-snapshot=*|--*-baseline|--createstub|--install-types|--suppress-all|--record-mode=*|\
    --alter|--format-fix|FIX=*|UPDATE*=*|*=--fix*|*=--update*|*=-update|-D*update*=true";

/// Variables that make a test run rewrite its snapshots.
const UPDATES: &str = "UPDATE UPDATE_EXPECT UPDATE_SNAPSHOT UPDATE_SNAPSHOTS UPDATE_SNAPS \
    UPDATE_GOLDEN INSTA_UPDATE SNAPSHOTS TRYBUILD BLESS FIX";

/// Options that name a report or, with a bare word, its format.
const REPORTS: &str = "-o|--out|--output|--output-file|--outputFile|--outfile|--outFile|--junitxml|\
    --junit-xml|--junitfile|--jsonfile|--html|--report-file|--report-path|--log-file|--log-junit|\
    --output-path|--image|--report-log|--logfile|-coverprofile";
/// Options whose value is always a folder to fill.
const FOLDERS: &str = "--basetemp|--generateTrace";

pub(super) const PROGRAMS: &[Program] = &[
    program(
        "pytest py.test nosetests nose2 behave mypy dmypy pyright basedpyright pytype pylint \
         flake8 pyflakes pycodestyle pydocstyle bandit vulture radon deptry lint-imports \
         pip-audit tsc tsgo vue-tsc svelte-check mocha jasmine karma uvu cucumber-js eslint \
         eslint_d oxlint tslint stylelint standard xo jshint htmlhint markdownlint-cli2 knip \
         depcheck depcruise ts-prune publint attw jscpd commitlint cspell secretlint \
         type-coverage staticcheck revive golint govulncheck gosec errcheck ineffassign deadcode \
         gocyclo dupl gotestsum rspec cucumber brakeman reek erb_lint phpunit pest paratest \
         phpstan psalm phpcs phpmd behat ctest cppcheck cpplint clang-tidy shellcheck bats \
         yamllint hadolint actionlint zizmor tflint tfsec checkov cfn-lint ansible-lint vale \
         luacheck busted hlint detekt checkstyle gitleaks osv-scanner lychee editorconfig-checker \
         trivy grype",
    )
    .options("-k= -m= -p= -c=")
    .rules(&[on("init|sync|clean|plugin", FILES), on("", CHECKS)]),
    program("markdownlint markdownlint-cli")
        .options("-c= -i=")
        .rules(&[on("-f", FILES), on("", CHECKS)]),
    program("madge").rules(&[on("-i", FILES), on("", CHECKS)]),
    program("gopls")
        .rules(&[on("check|references|definition|implementation|*symbol*|version", Reads)]),
    program("go-licenses goreleaser snyk").rules(&[on("check|csv|report|test", CHECKS)]),
    program("jest vitest ava tap").options("-t= -c=").rules(SNAPSHOTS),
    program("playwright cypress").options("-g= -c=").rules(&[
        on("install|install-deps", Change(Domain::Packages)),
        on("test|run -u", FILES),
        on("test|run|verify|info|version", CHECKS),
    ]),
    program("rubocop standardrb")
        .options("-c= -f= -r=")
        .rules(&[on("-a|-A|-x", FILES), on("", CHECKS)]),
    program("codespell typos misspell")
        .options("-L= -S= -I=")
        .rules(&[on("-w", FILES), on("", CHECKS)]),
    program("ktlint swiftlint").rules(&[
        on("-F|--format", FILES),
        on("autocorrect|install*", FILES),
        on("", CHECKS),
    ]),
    program("semgrep").options("-e= -l= -c= -f=").rules(&[
        on("login|logout|publish|ci", REMOTE),
        on("-a", FILES),
        on("", CHECKS),
    ]),
    program("golangci-lint").options("-c=").rules(&[
        on("fmt -d|--diff", Check),
        on("fmt|migrate|custom", FILES),
        on("cache clean", LOCAL),
        on("", CHECKS).eg("golangci-lint run ./..."),
    ]),
    program("biome biomejs rome ultracite").rules(&[on("init|fix", FILES), on("", CHECKS)]),
    program("ty pyrefly pyre srb steep flow").rules(&[on("check|tc|status|version", CHECKS)]),
    program("sqlfluff").rules(&[on("fix|format", FILES), on("", CHECKS)]),
    program("buf").rules(&[
        on("format -w", FILES),
        on("lint|breaking|build|format|ls-files", CHECKS),
        on("generate|dep|mod|export", FILES),
        on("push", REMOTE),
    ]),
    program("coverage").in_order().options("--source= --rcfile= --omit= --include=").rules(&[
        on("run -m", With(|shell, args| super::interpreters::run_module(shell, args.rest()))),
        on("run", Runs),
        on("report|debug", Reads),
        on("", FILES),
    ]),
    program("nyc c8")
        .options("-r= --reporter=")
        .rules(&[on("report|check-coverage", Check), on("", Exec(Here))]),
    // Most hooks fix what they find.
    program("pre-commit prek lefthook husky lint-staged")
        .rules(&[on("validate*|sample-config|list|dump|version|help", Reads), on("", FILES)]),
];

pub(super) const SNAPSHOTS: &[crate::table::Rule] =
    &[on("-u", FILES).eg("jest -u"), on("init", FILES), on("", CHECKS)];

fn check(shell: &mut Shell, args: &Args) {
    let is_off =
        |text: &str| is_one_of("|0|no|false|none|*=0|*=false|*=none|--no-*|*-dry-run", text);
    let flagged = args.words.iter().any(|word| is_one_of(FIXES, word) && !is_off(word));
    let updates = |name| shell.variable(name).is_some_and(|value| !is_off(&value));
    let fixes = flagged || UPDATES.split(' ').any(updates);
    (if fixes { FILES } else { Check }).apply(shell, args);
    for (at, word) in args.words.iter().enumerate() {
        let next = args.words.get(at + 1).map_or("", String::as_str);
        let (option, file) = word.split_once('=').unwrap_or((word, next));
        let is_file = file.contains(['.', '/']) && !file.contains('=') && !file.starts_with('-');
        if (is_file && is_one_of(REPORTS, option)) || is_one_of(FOLDERS, option) {
            shell.write(file, WriteMode::Add);
        }
    }
}
