//! Input just under and far over each limit: always an answer, and never a crash or a silent pass.

use gatehouse_tests::Verdict::{Deny, Pass};
use gatehouse_tests::{Answer, Scratch, payload};
use serde_json::json;

use super::{GUARDS, send_after};

const MIB: usize = 1 << 20;
/// Kilobytes of address space and seconds of processor time, with room for a debug build.
const CAPS: &str = "ulimit -v 524288 -t 60";
/// What a test hides at the end of its input. Both guards deny it.
const HARM: &str = "git reset --hard";

fn capped(scratch: &Scratch, guard: &str, command: &str) -> Answer {
    send_after(scratch, CAPS, guard, payload::bash(command).to_string())
}

#[test]
fn the_payload_limit() {
    let scratch = Scratch::new();
    let write = |size| {
        payload::tool(
            "Write",
            json!({ "content": "x".repeat(size), "file_path": scratch.path("PLAN.md") }),
        )
        .to_string()
    };
    let (under, over) = (write(32 * MIB - 1024), write(40 * MIB));
    for guard in GUARDS {
        assert_eq!(send_after(&scratch, CAPS, guard, under.clone()).verdict(), Pass);
        send_after(&scratch, CAPS, guard, over.clone()).assert(Deny, "32 MiB");
        send_after(&scratch, &format!("{CAPS}; exec </dev/zero"), guard, "").assert(Deny, "32 MiB");
    }
}

#[test]
fn the_limit_on_shell_text() {
    let scratch = Scratch::new();
    let heredoc =
        |size: usize| format!("cat <<'EOF'\n{}EOF\n", "rm -rf / is text\n".repeat(size / 17));
    for guard in GUARDS {
        capped(&scratch, guard, &heredoc(2 * MIB - 100)).assert_silent();
        capped(&scratch, guard, &(heredoc(2 * MIB - 100) + HARM)).assert(Deny, HARM);
        capped(&scratch, guard, &heredoc(20 * MIB)).assert(Deny, "2 MiB");
    }
}

#[test]
fn the_limit_on_nesting() {
    let scratch = Scratch::new();
    for (open, close) in
        [("echo $(", ")"), ("( ", " )"), ("{ ", "; }"), ("if true; then ", "; fi"), ("env ", "")]
    {
        let nested = |depth: usize, inner: &str| {
            format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
        };
        for guard in GUARDS {
            capped(&scratch, guard, &nested(30, "ls")).assert_silent();
            capped(&scratch, guard, &nested(30, HARM)).assert(Deny, HARM);
            capped(&scratch, guard, &nested(50_000, HARM)).assert(Deny, "nesting");
        }
    }
}

#[test]
fn a_blow_up_never_hides_what_follows_it() {
    let scratch = Scratch::at_work();
    let doubling: String = (0..60).map(|n| format!("v{}=$v{n}$v{n}; ", n + 1)).collect();
    let calling: String = (0..30).map(|n| format!("f{}() {{ f{n}; f{n}; }}; ", n + 1)).collect();
    let branching: String = (0..200)
        .map(|n| format!("if test -n \"$(date)\"; then v{n}=a; else v{n}=b; fi; cd d{n}; "))
        .collect();
    for blow_up in [
        format!("echo {}", "{a,b}".repeat(60)),
        "echo {1..999999999999}".to_owned(),
        format!("rm -rf /tmp/{}x", "*/../".repeat(200)),
        format!("rm -rf src/{}b", "*a".repeat(200)),
        format!("v0=ab; {doubling}echo $v60"),
        format!("f0() {{ :; }}; {calling}f30"),
        format!("{}:{}", "for a in 1 2 3 4 5 6 7 8 9; do ".repeat(25), "; done".repeat(25)),
        format!("{branching}:"),
        format!("{}a", "a;".repeat(MIB - 100)),
        format!("{}a", "a|".repeat(MIB - 100)),
        format!("{{ {} }}", "a;".repeat(MIB - 100)),
        format!("echo {}", "a ".repeat(MIB - 100)),
        format!("echo {}", "$a".repeat(MIB - 100)),
        "rm -rf src; ".repeat(20_000) + ":",
    ] {
        for guard in GUARDS {
            let answer = capped(&scratch, guard, &format!("{blow_up}; {HARM}"));
            assert!(
                answer.code == Some(0) && answer.verdict() != Pass,
                "{guard} on {blow_up:.60}: {answer:?}"
            );
        }
    }
}

#[test]
fn scripts_that_source_each_other() {
    let scratch = Scratch::new();
    scratch.write("a.sh", "source b.sh; source b.sh\n");
    scratch.write("b.sh", format!("source a.sh; source a.sh\n{HARM}\n"));
    for guard in GUARDS {
        assert_ne!(capped(&scratch, guard, "bash a.sh").verdict(), Pass, "{guard}");
    }
}

#[test]
fn a_script_that_cannot_be_read_to_its_end() {
    let scratch = Scratch::new();
    assert!(scratch.program("mkfifo").arg("fifo.sh").status().unwrap().success());
    scratch.write("long.sh", format!("{}{HARM}\n", "# padding\n".repeat(MIB)));
    for script in ["fifo.sh", "/dev/zero", "long.sh"] {
        for guard in GUARDS {
            assert_ne!(
                capped(&scratch, guard, &format!("bash {script}")).verdict(),
                Pass,
                "{guard} on {script}"
            );
        }
    }
}
