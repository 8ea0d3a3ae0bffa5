//! Text tools, HTTP clients, package managers and checks, on model-labelled commands.

use gatehouse_tests::Scratch;

#[test]
fn reads_and_checks_pass_the_locked_gate_and_writes_do_not() {
    Scratch::at_work().assert_cases("plan-gate", "plan-gate-programs.jsonl");
}
