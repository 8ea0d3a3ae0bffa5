//! Disks, services, databases, containers, clouds and forges, on model-labelled commands.

use gatehouse_tests::Scratch;

use super::GUARD;

#[test]
fn losses_are_stopped_and_routine_work_is_not() {
    Scratch::at_work().assert_cases(GUARD, "bash-guard-programs.jsonl");
}
