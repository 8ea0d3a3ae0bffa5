//! A coding-agent hook that keeps the agent working until the checks pass.
