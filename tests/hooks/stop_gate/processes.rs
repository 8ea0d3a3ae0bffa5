//! Checks that misbehave, and hooks that run at the same time.

use std::io::Write;
use std::process::{Child, Stdio};
use std::time::Duration;
use std::{fs, thread};

use gatehouse_tests::Verdict::{Deny, Pass};
use gatehouse_tests::{Answer, binary, payload};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::{Session, TEST, assert_told, check, log_of};

/// A child that ignores SIGTERM, holds the output open, and notes its id.
const CHILD: &str = "(trap '' TERM; exec sleep 600) & echo $! >~/draft; mv ~/draft ~/child";

fn start(session: &Session, payload: &Value) -> Child {
    let mut command = session.program(binary("stop-gate"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut hook = command.spawn().unwrap();
    hook.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
    hook
}

fn answer(hook: Child) -> Answer {
    hook.wait_with_output().unwrap().into()
}

#[track_caller]
fn wait_until(is_so: impl Fn() -> bool) {
    let look = |_| is_so() || (thread::sleep(Duration::from_millis(20)), false).1;
    assert!((0..6000).any(look), "it never came to pass");
}

fn assert_child_is_gone(session: &Session) {
    let id = session.read(session.home.join("child"));
    let is_zombie = || {
        fs::read_to_string(format!("/proc/{}/stat", id.trim())).is_ok_and(|it| it.contains(") Z"))
    };
    let pid = Pid::from_raw(id.trim().parse().unwrap()).unwrap();
    wait_until(|| rustix::process::test_kill_process(pid).is_err() || is_zombie());
}

#[test]
fn a_watcher_is_killed_with_its_children_and_blocks() {
    let session =
        Session::configured(&(check("test", &format!("{CHILD}; wait")) + "timeout = 3\n"));
    session.stop().assert(Deny, "timed out after 3 s");
    assert_child_is_gone(&session);
}

#[cfg(target_os = "linux")]
#[test]
fn so_is_a_child_that_left_the_group_and_cleared_its_environment() {
    let run = "set -m; env -i /bin/sleep 600 & echo $! >~/child; wait";
    let session = Session::configured(&(check("test", run) + "timeout = 3\n"));
    session.stop().assert(Deny, "timed out");
    assert_child_is_gone(&session);
}

#[test]
fn a_child_that_holds_the_output_delays_nothing_and_stdin_is_closed() {
    let session = Session::configured(&check("test", &format!("{CHILD}; ! read line")));
    assert_told(&session.stop(), "test passed");
    assert_child_is_gone(&session);
}

#[test]
fn a_gigabyte_that_is_not_text_takes_little_memory() {
    let flood = r"printf 'error: \377 first\n'; head -c 1000000000 /dev/zero; printf '\nlast\n'";
    let run = format!("{flood}; grep -s VmHWM /proc/$PPID/status >~/peak; false");
    let session = Session::configured(&(check("test", &run) + "timeout = 280\n"));
    let answer = session.stop();
    answer.assert(Deny, "error: \u{fffd} first");
    answer.assert(Deny, "last");
    assert!(fs::metadata(log_of(&answer)).unwrap().len() < 8 << 20);
    if cfg!(target_os = "linux") {
        let peak = session.read(session.home.join("peak"));
        assert!(peak.split_whitespace().nth(1).unwrap().parse::<u32>().unwrap() < 50_000, "{peak}");
    }
}

#[test]
fn sigterm_ends_the_check_and_leaves_the_work_unchecked() {
    let session = Session::configured(&check(
        "test",
        &format!("test -e ~/child || {{ {CHILD}; wait; }}; {TEST}"),
    ));
    session.prompt();
    session.write("code.txt", "FAIL");
    let hook = start(&session, &payload::stop(false));
    wait_until(|| session.home.join("child").exists());
    kill_process(Pid::from_child(&hook), Signal::TERM).unwrap();
    assert_told(&answer(hook), "interrupted");
    assert_child_is_gone(&session);
    session.prompt();
    session.stop().assert(Deny, "FAIL");
}

#[test]
fn installed_twice_it_runs_once_and_counts_one_block() {
    let session =
        Session::configured(&format!("[stop-gate]\nmax_blocks = 2\n{}", check("test", TEST)));
    let copy = session.copy(&binary("stop-gate"), session.bin.join("stop-gate"));
    session.prompt();
    for attempt in 0..2 {
        session.write("code.txt", format!("FAIL {attempt}"));
        let stop = payload::stop(attempt > 0);
        let first = start(&session, &stop);
        let mut second = assert_cmd::Command::from_std(session.program(&copy));
        let mut answers =
            [second.write_stdin(stop.to_string()).output().unwrap().into(), answer(first)];
        answers.sort_by_key(|answer| answer.code);
        answers[0].assert_silent();
        answers[1].assert(Deny, "FAIL");
        assert_eq!(session.runs(), "test");
    }
}

#[test]
fn a_later_stop_with_the_same_bytes_is_no_twin() {
    let session = Session::new();
    let stop = payload::stop(false);
    session.write("code.txt", "FAIL a");
    for _ in 0..2 {
        session.send("stop-gate", &stop).assert(Deny, "FAIL a");
    }
    session.write("code.txt", "FAIL b");
    let copy = session.copy(&binary("stop-gate"), session.bin.join("stop-gate"));
    let mut other = assert_cmd::Command::from_std(session.program(&copy));
    Answer::from(other.write_stdin(stop.to_string()).output().unwrap()).assert(Deny, "FAIL b");
}

#[test]
fn two_sessions_share_one_run_and_a_question_does_not_wait_for_it() {
    let session = Session::configured(&check(
        "test",
        "touch ~/started; until test -e ~/go; do sleep 0.05; done",
    ));
    let of = |id: &str, payload| payload::with(payload, json!({ "session_id": id }));
    let stops = ["a", "b"].map(|id| start(&session, &of(id, payload::stop(false))));
    wait_until(|| session.home.join("started").exists());
    session.prompt();
    session.stop().assert_silent();
    session.write(session.home.join("go"), "");
    assert_eq!(stops.map(|hook| answer(hook).verdict()), [Pass, Pass]);
    assert_eq!(session.runs(), "test");
}
