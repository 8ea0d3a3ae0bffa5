//! What must hold for any command, tried on a fixed sequence of random ones.

use gatehouse_tests::Scratch;
use gatehouse_tests::Verdict::{Deny, Pass};
use proptest::collection::vec;
use proptest::prop_assert_eq;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::GUARD;

const DENIED: &[&str] = &[
    "rm -rf /",
    "git reset --hard",
    "git clean -fd",
    "git push --force",
    "mkfs.ext4 /dev/sda1",
    "psql -c 'DROP TABLE users'",
    "pkill -f node",
    "reboot",
];

/// `TEXT` stands for the command as it is, and `WORD` for the command quoted as one word.
const WRAPPERS: &[&str] = &[
    "true && { TEXT\n}",
    "( TEXT\n) 2>&1 | tail -5",
    "if test -f x; then TEXT\nfi",
    "for i in 1 2; do TEXT\ndone",
    "echo \"$(TEXT\n)\"",
    "trap WORD EXIT",
    "eval WORD",
    "bash -lc WORD",
    "sudo -u dev sh -c WORD",
    "env A=1 nohup timeout 5 nice bash -c WORD",
    "echo WORD | sh",
    "bash <<< WORD",
    "echo a | xargs sh -c WORD",
    "find . -maxdepth 0 -exec sh -c WORD \\;",
    "uv run bash -c WORD",
    "flock /tmp/lock -c WORD",
    "ssh host WORD",
    "docker exec app sh -c WORD",
];

const AS_DATA: &[&str] = &[
    "echo WORD",
    "git commit -m WORD",
    "grep -rn WORD src",
    "printf '%s\\n' WORD > /tmp/note.txt",
    "gh issue comment 7 --body WORD",
    "cat <<'END' >> README.md\nTEXT\nEND",
];

fn wrap(command: String, wrapper: &&str) -> String {
    let word = format!("'{}'", command.replace('\'', r"'\''"));
    wrapper.replace("WORD", &word).replace("TEXT", &command)
}

#[test]
fn a_denied_command_stays_denied_in_any_wrappers_and_passes_as_data() {
    let scratch = Scratch::at_work();
    let config = Config {
        cases: 96,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let cases = (select(DENIED), vec(select(WRAPPERS), 1..5), select(AS_DATA));
    let result = TestRunner::new(config).run(&cases, |(command, wrappers, mention)| {
        let wrapped = wrappers.iter().fold(command.to_owned(), wrap);
        prop_assert_eq!(scratch.judge(GUARD, &wrapped).verdict(), Deny, "{}", wrapped);
        let data = wrap(wrapped, &mention);
        prop_assert_eq!(scratch.judge(GUARD, &data).verdict(), Pass, "{}", data);
        Ok(())
    });
    result.unwrap();
}
