//! A coding-agent hook that formats edits with the project's own formatter.
