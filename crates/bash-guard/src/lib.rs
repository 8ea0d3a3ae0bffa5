//! A coding-agent hook that stops commands which would destroy work.
