//! A subcommand of Claude Code that needs no model.

use std::net::TcpListener;

use assert_cmd::assert::{Assert, OutputAssertExt};
use gatehouse_tests::Scratch;

pub(crate) fn claude_subcommand(project: &Scratch, args: &[&str]) -> Assert {
    let deaf = TcpListener::bind("127.0.0.1:0").expect("a port on loopback");
    let url = format!("http://{}", deaf.local_addr().expect("an address"));
    let mut command = super::host_command(project, "claude", &url);
    command.args(args).envs([
        ("ANTHROPIC_BASE_URL", url.as_str()),
        ("ANTHROPIC_API_KEY", super::MADE_UP_KEY),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    ]);
    command.assert()
}
