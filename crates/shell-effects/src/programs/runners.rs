//! Programs that run a package's binary or a package.json script, and the parts of package
//! managers that do.

use crate::eval::{file_name, parent, quote};
use crate::table::is_one_of;
use crate::table::prelude::*;

/// Tools that projects wrap in a script of the same name: `npm run typeorm schema:drop`.
const PASSED_THROUGH: &str = "prisma|typeorm|knex|sequelize|drizzle-kit|mikro-orm|supabase|cdk|sst";

pub(super) const PROGRAMS: &[Program] = &[
    Program { names: "npx pnpx bunx uvx", ..EXEC },
    program("corepack").in_order().rules(&[
        on("npm*|pnpm*|yarn*", With(|shell, args| run_binary(shell, args.words))),
        on("", Change(Domain::Packages)),
    ]),
    program("run-s run-p npm-run-all").rules(&[on(
        "",
        With(|shell, args| {
            args.operands.iter().for_each(|name| run_script(shell, args, name, &[]));
        }),
    )]),
    program("dotenvx foreman honcho")
        .options("-e= -f= --env= --env-file=")
        .rules(&[on("run", Exec(Here))]),
    program("herd valet spring")
        .local()
        .in_order()
        .rules(&[on("php|composer|rails|rake|rspec", With(|shell, args| shell.exec(args.words)))]),
    program("direnv").rules(&[on("exec *", Exec(Here)), on("status|version|export|hook", Reads)]),
    program("nix-shell")
        .options("--run= --command= -A= -I=")
        .rules(&[on("--run|--command", ShellText(Value("--run|--command"), Here))]),
];

/// What follows `npx`, `pnpm exec`, `yarn dlx`, `uv run`, `poetry run`, `bundle exec` and their kin.
pub(super) const EXEC: Program = program("")
    .options(
        "-p= -c= -w= -n= --package= --call= --workspace= --filter= --with= --with-requirements= \
         --with-editable= --from= --spec= --python= --project= --directory= --extra= --group= \
         --env-file= --index= --name= --prefix= --cwd= --gemfile=",
    )
    .in_order()
    .rules(&[
        on("-c|--call", ShellText(Value("-c|--call"), Here)),
        on("-m|--module", With(|shell, args| super::interpreters::run_module(shell, args.rest()))),
        on(
            "",
            In(&Value("--directory|--cwd"), &With(|shell, args| run_binary(shell, args.rest()))),
        ),
    ]);

/// Runs the last word of the path as a package.json script: `npm test`, `yarn lint`. Where there
/// is no such script, pnpm, yarn and bun run the binary of that name.
pub(super) fn script(shell: &mut Shell, args: &Args) {
    let Some(name) = args.path.last() else { return };
    let after = args.words.iter().skip_while(|word| word != name).skip(1);
    let mut extra: Vec<String> = after.cloned().collect();
    match extra.iter().position(|word| word == "--") {
        Some(dashes) if args.program.starts_with("npm") => drop(extra.drain(..=dashes)),
        Some(dashes) => drop(extra.remove(dashes)),
        None if args.program.starts_with("npm") => extra.retain(|word| !word.starts_with('-')),
        None => {}
    }
    let folder = args.value("-C|--prefix|--dir|--cwd").unwrap_or(".");
    shell.in_folder(folder, |shell| run_script(shell, args, name, &extra));
}

pub(super) fn run_script(shell: &mut Shell, args: &Args, name: &str, extra: &[String]) {
    let name = if matches!(name, "t" | "tst") { "test" } else { name };
    let elsewhere = args.has("-w|-F|-r|--workspace|--workspaces|--filter|--recursive");
    let package = if elsewhere { None } else { package(shell) };
    let text = |name: &str| package.as_ref()?.1["scripts"][name].as_str().map(String::from);
    let (Some(main), Some((folder, _))) = (text(name), &package) else {
        return without_text(shell, args, name, extra);
    };
    let main = Some(format!("{main} {}", quote(extra)));
    let steps = [text(&format!("pre{name}")), main, text(&format!("post{name}"))];
    let run = |shell: &mut Shell| {
        shell.in_script(&format!("package.json: {name}"), |shell| {
            shell.in_folder(folder, |shell| {
                steps.iter().flatten().for_each(|it| shell.run_shell(it))
            });
        });
    };
    if is_check(name) {
        shell.emit(Action::Run(Task::Check));
        shell.definite(run);
    } else {
        run(shell);
    }
}

fn without_text(shell: &mut Shell, args: &Args, name: &str, extra: &[String]) {
    let fixes = extra.iter().any(|word| is_one_of("--fix*|--write|-u|--update*", word));
    let is_file = name.contains('/') || name.ends_with(".ts") || name.ends_with(".js");
    let forced = |word: &String| {
        is_one_of("--accept-data-loss|--force-reset", word)
            || (word == "--force" && is_one_of("db*push*|drizzle*push*", name))
    };
    if super::frameworks::is_wiping_task(name) || extra.iter().any(forced) {
        super::outcomes::WIPES_DATA.apply(shell, args);
    } else if is_check(name) {
        shell.emit(if fixes { Action::Change(Domain::Files) } else { Action::Run(Task::Check) });
    } else if is_one_of(PASSED_THROUGH, name)
        || (!args.program.starts_with("npm") && (is_file || is_binary(name)))
    {
        run_binary(shell, &[&[name.to_string()], extra].concat());
    } else {
        shell.emit(Action::Run(Task::Other));
    }
}

/// Scripts such as `install` and `clear` share their names with system programs.
fn is_binary(name: &str) -> bool {
    let system = [super::inspection::PROGRAMS, super::output::PROGRAMS, super::text::PROGRAMS];
    let is_system =
        |found: &Program| system.into_iter().flatten().any(|it| it.names == found.names);
    super::lookup(name).is_some_and(|found| !is_system(found) || name == "ast-grep")
        && !is_one_of("install|watch|link|patch|start|service", name)
}

/// The nearest package.json, and its folder.
fn package(shell: &mut Shell) -> Option<(String, serde_json::Value)> {
    let mut folder = shell.cwd();
    loop {
        if let Some(text) = shell.read(&format!("{folder}/package.json")) {
            return Some((folder, serde_json::from_str(&text).ok()?));
        }
        let above = Some(parent(&folder)).filter(|above| above.len() < folder.len())?;
        folder = above.into();
    }
}

/// Whether a script's name says that it tests, builds or lints, and changes no source.
fn is_check(name: &str) -> bool {
    let checks = "test|tests|lint|build|check|typecheck|types|compile|verify|validate|coverage|e2e";
    name.split([':', '-', '_', '.']).any(|part| is_one_of(checks, part))
        && !super::builds::names_a_change(name)
}

/// Runs a binary that is named as its package is: `prisma@latest`, `@scope/tool`, `ruff==0.5`.
pub(super) fn run_binary(shell: &mut Shell, argv: &[String]) {
    let Some((package, args)) = argv.split_first() else { return };
    let mut name = package.as_str();
    if let Some(scoped) = name.strip_prefix('@') {
        name = scoped.strip_suffix("/cli").unwrap_or(file_name(scoped));
    }
    let name = name.split(['@', '=']).next().unwrap_or(name).to_string();
    let interpreter = match name.rsplit_once('.') {
        Some((_, "py")) => Some("python".to_string()),
        Some((_, "js" | "mjs" | "cjs" | "ts" | "mts" | "tsx")) => Some("node".to_string()),
        _ => None,
    };
    shell.exec(
        &interpreter.into_iter().chain([name]).chain(args.iter().cloned()).collect::<Vec<_>>(),
    );
}
