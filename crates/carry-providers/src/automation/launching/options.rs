//! Puts the user's wishes for a launch into an assistant's own arguments.

use std::ffi::OsString;

use carry_core::Provider;
use carry_core::launch::Switch;

use super::LaunchError;

/// What the user wants of a launch, in terms that are the same for every assistant.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LaunchOptions {
    /// The model, by the assistant's own name for it.
    pub model: Option<String>,
    /// [`Switch::Plan`] or [`Switch::Yolo`].
    pub mode: Option<Switch>,
    /// The arguments that the user's settings have for every launch of the assistant.
    pub saved_args: Vec<OsString>,
    /// Those that were given for this one.
    pub args: Vec<OsString>,
}

impl LaunchOptions {
    /// The saved arguments, the flags for the model and the mode, and then the given arguments.
    ///
    /// A model or a mode takes the place of a saved one, since some clients refuse a flag that comes twice and others
    /// obey the wider of two modes.
    pub fn arguments(&self, provider: &dyn Provider) -> Result<Vec<OsString>, LaunchError> {
        let flags = |switch| flags_of(provider, switch);
        let (mut saved, mut own) = (self.saved_args.clone(), Vec::new());
        for switch in self.model.iter().map(|_| Switch::Model).chain(self.mode) {
            if flags(switch).is_empty() {
                return Err(LaunchError::NoFlag { label: provider.label().to_owned(), switch });
            }
            own.extend(flags(switch).iter().map(OsString::from));
            if switch == Switch::Model {
                own.extend(self.model.iter().map(OsString::from));
                remove(&mut saved, &[flags(switch)[0], "-m"], true);
            } else {
                for words in [Switch::Plan, Switch::Yolo].map(flags).into_iter().filter(|words| !words.is_empty()) {
                    remove(&mut saved, &words[..1], words.len() > 1);
                }
            }
        }
        Ok([saved, own, self.args.clone()].concat())
    }

    /// Whether the given arguments put `provider` into its plan mode.
    pub fn args_plan(&self, provider: &dyn Provider) -> bool {
        let words = flags_of(provider, Switch::Plan);
        let are_apart = || self.args.windows(words.len()).any(|given| given == words);
        !words.is_empty() && (are_apart() || self.args.contains(&words.join("=").into()))
    }
}

fn flags_of(provider: &dyn Provider, switch: Switch) -> &[&str] {
    provider.launcher().map_or(&[], |launcher| launcher.flags(switch))
}

/// Takes the option with one of these `names` out of `args`, with its value if it has one.
fn remove(args: &mut Vec<OsString>, names: &[&str], has_value: bool) {
    let mut is_value = false;
    args.retain(|arg| {
        let arg = arg.to_string_lossy();
        let (name, value) = arg.split_once('=').map_or((&*arg, None), |(name, value)| (name, Some(value)));
        let is_named = names.contains(&name);
        let was_value = std::mem::replace(&mut is_value, is_named && has_value && value.is_none());
        !(is_named || was_value)
    });
}
