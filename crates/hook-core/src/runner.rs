//! The one way through every hook: stdin, event, config, policy, verdict, then reply and log.

use std::fmt::Display;
use std::io::{self, Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use serde::de::DeserializeOwned;

use crate::config::{self, Loaded};
use crate::event::Stop;
use crate::host::{self, Call, PayloadError, Reply};
use crate::log::Outcome;
use crate::trigger::Moment;
use crate::{Context, Decision, Event, HookName, Project, Verdict, paths, text};

/// The largest payload that is read, in bytes.
pub const MAX_PAYLOAD: usize = 32 << 20;

/// One policy.
pub trait Hook {
    const NAME: HookName;
    /// The hook's config section, without `enabled`. Give it `#[serde(default, deny_unknown_fields)]`.
    type Config: DeserializeOwned + Default;
    type Error: Display;

    /// An error or a panic refuses a tool call, and is shown to the user at any other event.
    fn decide(event: &Event, config: &Self::Config, cx: &Context) -> Result<Verdict, Self::Error>;
}

/// Acts as the hook `H` on the payload on stdin.
pub fn run<H: Hook>() -> ExitCode {
    // A panic is reported in the reply, and Gemini CLI would read a second report on stderr as one.
    panic::set_hook(Box::new(|_| {}));
    let reply = attempt(|| Ok::<_, String>(answer::<H>()))
        .unwrap_or_else(|cause| unreadable(H::NAME, &cause));
    // If the host has gone there is nobody left to tell.
    let _ = io::stdout().write_all(reply.stdout.as_bytes());
    let _ = io::stderr().write_all(reply.stderr.as_bytes());
    ExitCode::from(reply.code)
}

fn answer<H: Hook>() -> Reply {
    let mut bytes = Vec::with_capacity(4096);
    let read = read_stdin(&mut bytes);
    let payload = text::decode(if read.is_ok() { &bytes } else { &[] });
    let (call, fault) = match read.and_then(|()| host::read(&payload, H::NAME.moment())) {
        Ok(call) => (call, None),
        // The checks need nothing from the payload, so a bad one is no reason to skip them.
        Err(_) if H::NAME.moment() == Moment::Stop => {
            (Call::bare(Event::Stop(Stop::default())), None)
        }
        Err(fault) => (Call::bare(Event::Other), Some(fault)),
    };
    if call.event == Event::Other && fault.is_none() {
        return Reply::default();
    }

    let project = Project::find(&call.origin());
    let cwd = call.cwd.unwrap_or_else(paths::current_dir);
    let Loaded { enabled, log, section, problems } = config::load::<H::Config>(H::NAME, &project);
    let cx = Context {
        hook: H::NAME,
        project,
        cwd,
        session: call.session,
        logging: log,
        payload: &payload,
    };
    let mut verdict = match &fault {
        _ if !enabled => Verdict::pass(),
        Some(fault) => return unreadable(H::NAME, fault),
        None => decide::<H>(&call.event, &section, &cx),
    };
    for problem in problems {
        verdict = verdict.tell_user(format!("{}: {problem}", H::NAME));
    }

    let mut reply = call.host.reply(&call.event, record(verdict, &call.event, &cx));
    if !enabled && H::NAME.is_opt_in() {
        let name = H::NAME;
        reply.stderr = format!(
            "{name} is off: set `enabled = true` under [{name}] in {} to turn it on\n",
            config::PROJECT_FILE
        );
    }
    reply
}

fn read_stdin(bytes: &mut Vec<u8>) -> Result<(), PayloadError> {
    io::stdin().take(MAX_PAYLOAD as u64 + 1).read_to_end(bytes)?;
    if bytes.len() > MAX_PAYLOAD { Err(PayloadError::TooLarge) } else { Ok(()) }
}

fn decide<H: Hook>(event: &Event, config: &H::Config, cx: &Context) -> Verdict {
    attempt(|| H::decide(event, config, cx)).unwrap_or_else(|cause| match event {
        Event::BeforeTool(_) => Verdict::deny("hook-failure", refusal(H::NAME, &cause)),
        _ => Verdict::pass().tell_user(format!("{} failed: {cause}", H::NAME)),
    })
}

/// Runs `work`, and gives an error or a panic as its cause in words.
fn attempt<T, E: Display>(work: impl FnOnce() -> Result<T, E>) -> Result<T, String> {
    match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result.map_err(|error| error.to_string()),
        Err(panic) => {
            let message = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref::<&str>().copied());
            Err(format!("internal error: {}", text::line(message.unwrap_or("panic"), 200)))
        }
    }
}

/// The host is not known here, and exit 2 with stderr is the refusal that every host honours.
fn unreadable(hook: HookName, cause: &dyn Display) -> Reply {
    match hook.moment() {
        Moment::BeforeTool => {
            Reply { stderr: refusal(hook, cause) + "\n", code: 2, ..Reply::default() }
        }
        _ => Reply { stderr: format!("{hook} did nothing: {cause}\n"), ..Reply::default() },
    }
}

fn refusal(hook: HookName, cause: &dyn Display) -> String {
    format!(
        "{hook} refused this call because it could not judge it: {cause}.\nTry a smaller or simpler call, or tell the user."
    )
}

fn record(verdict: Verdict, event: &Event, cx: &Context) -> Verdict {
    let (outcome, objection) = match &verdict.decision {
        Decision::Pass => return verdict,
        Decision::Ask(objection) => (Outcome::Asked, objection),
        Decision::Deny(objection) => (Outcome::Denied, objection),
    };
    match cx.record(outcome, &objection.rule, &objection.reason, event.subject().as_deref()) {
        Ok(()) => verdict,
        Err(error) => {
            verdict.tell_user(format!("{}: this decision was not logged: {error}", cx.hook))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_named_cause() {
        let cause = attempt::<(), String>(|| panic!("index {} is out of range", 3));
        assert_eq!(cause, Err("internal error: index 3 is out of range".to_owned()));
    }

    #[test]
    fn only_the_guards_refuse_what_they_cannot_read() {
        let codes = HookName::ALL.map(|hook| unreadable(hook, &"cause").code);
        assert_eq!(codes, [2, 2, 0, 0]);
    }
}
