//! A coding-agent hook that holds edits until a reviewed plan is approved.
