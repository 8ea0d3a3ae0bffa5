//! The registrations that `install` writes, as text for those who wire the hooks in another way.

use std::path::Path;

use hook_core::host::settings::{ALLOW_RULES, HOOKS};
use hook_core::host::{Host, plugin};
use hook_core::trigger::Location;
use serde_json::{Value, json};

use crate::settings::Settings;
use crate::{Options, SetupError, Spec, target};

/// What `install` would write where there are no settings.
pub fn settings(specs: &[&Spec], options: &Options) -> Result<String, SetupError> {
    let target = options.target()?;
    let settings = Settings::blank(&target)?;
    settings.register(specs.iter().copied())?;
    Ok(settings.text())
}

/// For binaries that lie in a plugin, which can hold no allow rules.
pub fn plugin(specs: &[&Spec]) -> Value {
    by_event(specs.iter().flat_map(|spec| {
        let binary = format!("{}/{}", plugin::BINARIES, spec.name);
        target::groups(plugin::HOST, spec, Location::Plugin(&binary))
    }))
}

/// For binaries that an administrator has put in `folder`.
pub fn managed(specs: &[&Spec], host: Host, folder: &Path) -> Value {
    let groups = |spec: &&Spec| {
        target::groups(host, spec, Location::Absolute(&folder.join(spec.name.as_str())))
    };
    let mut settings = by_event(specs.iter().flat_map(groups));
    let [outer, inner] = ALLOW_RULES;
    settings[outer][inner] =
        specs.iter().flat_map(|spec| target::allow_rules(host, spec)).collect();
    settings
}

fn by_event(groups: impl Iterator<Item = (&'static str, Value)>) -> Value {
    let mut settings = json!({ HOOKS: {} });
    for (event, group) in groups {
        match &mut settings[HOOKS][event] {
            Value::Array(groups) => groups.push(group),
            none => *none = json!([group]),
        }
    }
    settings
}
