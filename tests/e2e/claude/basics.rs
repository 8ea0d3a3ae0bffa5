//! Each hook keeps its main promise.

use gatehouse_tests::Scratch;

use crate::harness::{Answer, Claude, approve, edit, install, say, shell, write};

#[test]
fn no_objection_leaves_the_permission_prompt_in_place() {
    let project = Scratch::repository(&[]);
    install(&project, &["plan-gate", "bash-guard"], &[]);
    approve(&project);
    let turn = Claude::new(&project).answering(Answer::No).prompt("Go", [shell("touch new.txt")]);
    turn.assert_result(0, "The user said no.");
}

#[test]
fn a_stop_is_blocked_until_the_check_passes() {
    let project = Scratch::repository(&[]);
    install(&project, &["stop-gate"], &[]);
    project
        .command("stop-gate")
        .args(["set", "lint", "! grep -n FIXME code.txt"])
        .assert()
        .success();

    let turn = Claude::new(&project).mode("acceptEdits").prompt(
        "Write the code",
        [
            write("code.txt", "FIXME later\n"),
            say("Finished."),
            edit("code.txt", "FIXME later", "sound"),
            say("Fixed."),
        ],
    );
    assert_eq!((turn.times_sent("1:FIXME later"), turn.requests.len()), (1, 4), "{turn}");
    assert_eq!(project.read("code.txt"), "sound\n");
}

#[test]
fn an_edited_file_is_formatted() {
    let project = Scratch::repository(&[]);
    install(&project, &["fmt-on-save"], &[]);
    Claude::new(&project).mode("acceptEdits").prompt(
        "Write the code",
        [write("main.rs", "fn main( ){run( );}\n"), edit("main.rs", "    run();", "run( 1,2 );")],
    );
    assert_eq!(project.read("main.rs"), "fn main() {\n    run(1, 2);\n}\n");
}
