//! Events, verdicts, config and state shared by the Gatehouse hooks.
