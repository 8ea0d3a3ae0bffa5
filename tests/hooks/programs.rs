//! Text tools, HTTP clients, package managers and checks, on model-labelled commands.

use gatehouse_tests::Scratch;

#[test]
fn reads_and_checks_pass_the_locked_gate_and_writes_do_not() {
    Scratch::at_work().assert_cases("plan-gate", "plan-gate-programs.jsonl");
}

#[test]
fn commands_written_without_sight_of_the_code_are_right() {
    let scratch = Scratch::at_work();
    scratch.assert_cases("bash-guard", "bash-guard-blind.jsonl");
    scratch.assert_cases("plan-gate", "plan-gate-blind.jsonl");
}
