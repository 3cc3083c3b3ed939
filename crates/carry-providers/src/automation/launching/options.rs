//! Puts the user's wishes for a launch into an assistant's own arguments.

use std::ffi::OsString;

use carry_core::Provider;
use carry_core::launch::Switch;

use super::LaunchError;

/// The flags by which clients also know what their [`Switch::Yolo`] does, or something near it.
const APPROVING: &[&str] = &["-y", "--yolo", "--yes"];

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
                remove(&mut saved, APPROVING, false);
                for words in [Switch::Plan, Switch::Yolo].map(flags).into_iter().filter(|words| !words.is_empty()) {
                    remove(&mut saved, &words[..1], words.len() > 1);
                }
            }
        }
        Ok([saved, own, self.args.clone()].concat())
    }

    /// The options for `next`, which has its own `saved_args` and goes on after these options have started `first`.
    ///
    /// The mode passes on, and so does a plan mode that the first has from its arguments. Where that is only saved for
    /// the first and `next` has none, the arguments that are saved for `next` say what it may do, short of everything.
    pub fn passed_on(
        &self,
        first: &dyn Provider,
        next: &dyn Provider,
        saved_args: Vec<OsString>,
    ) -> Result<Self, LaunchError> {
        let mut mode = if has_flag(first, Switch::Plan, &self.args) { Some(Switch::Plan) } else { self.mode };
        if mode.is_none() && has_flag(first, Switch::Plan, &self.saved_args) {
            if !flags_of(next, Switch::Plan).is_empty() {
                mode = Some(Switch::Plan);
            } else if saved_args.is_empty() || approves_all(next, &saved_args) {
                let (first, label, id) = (first.label().to_owned(), next.label().to_owned(), next.id().to_owned());
                return Err(LaunchError::WiderThanFirst { first, label, id });
            }
        }
        Ok(Self { mode, saved_args, ..Self::default() })
    }
}

fn approves_all(provider: &dyn Provider, args: &[OsString]) -> bool {
    has_flag(provider, Switch::Yolo, args) || args.iter().any(|arg| APPROVING.iter().any(|flag| arg == flag))
}

/// Whether `args` have the flag by which `provider` goes into a `mode`.
fn has_flag(provider: &dyn Provider, mode: Switch, args: &[OsString]) -> bool {
    let words = flags_of(provider, mode);
    let are_apart = || args.windows(words.len()).any(|given| given == words);
    !words.is_empty() && (are_apart() || args.contains(&words.join("=").into()))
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
