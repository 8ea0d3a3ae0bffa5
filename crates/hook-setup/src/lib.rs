//! The install, uninstall, doctor and log commands of the Gatehouse hooks.
