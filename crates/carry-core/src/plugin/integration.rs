//! Hooking carry into an assistant.
//!
//! An [`Integration`] only describes and translates. `carry-providers` applies its edits and acts on its events.
//!
//! ```
//! use carry_core::Host;
//! use carry_core::integration::{Edit, HookEvent, HookKind, Integration, Part, Setup, Shell};
//!
//! struct Acme;
//!
//! impl Integration for Acme {
//!     fn edits(&self, setup: &Setup) -> Vec<Edit> {
//!         let folder = setup.path(setup.host.home().join(".acme"), ".acme");
//!         vec![Edit::file(Part::Hooks, folder.join("on-start"), setup.command("hook acme", Shell::Cmd))]
//!     }
//!
//!     fn event(&self, _: &Host, payload: &str) -> Option<HookEvent> {
//!         let (session, cwd) = payload.trim().split_once(' ')?;
//!         Some(HookEvent::new(HookKind::Started, session, cwd))
//!     }
//! }
//!
//! assert_eq!(Acme.event(&Host::new("/home/dev"), "7 /home/dev/shop").unwrap().session, "7");
//! ```

mod edit;
mod event;
mod shell;

use carry_redact::Redacted;

use crate::model::Host;

pub use self::edit::{Action, Edit, Part, Scope, Setup, Syntax};
pub use self::event::{HookEvent, HookKind};
pub use self::shell::Shell;

/// Hooks carry into an assistant. No method writes anything.
pub trait Integration: Send + Sync {
    /// Everything that installing does, optional extras included.
    fn edits(&self, _setup: &Setup) -> Vec<Edit> {
        Vec::new()
    }

    /// Whether the assistant is on this machine.
    fn is_present(&self, _host: &Host) -> bool {
        false
    }

    /// What the user still has to do before the client runs the hooks in the project at hand, as a sentence.
    fn trust_step(&self, _setup: &Setup) -> Option<String> {
        None
    }

    /// Reads what the client passed to a hook. `None` is for a payload that calls for nothing or makes no sense.
    fn event(&self, _host: &Host, _payload: &str) -> Option<HookEvent> {
        None
    }

    /// Whether the variables of `host`, a process that the client started, show that a script runs the session.
    fn is_headless(&self, _host: &Host) -> bool {
        false
    }

    /// What a hook prints, in answer to `event`, to put `context` before the model.
    fn reply(&self, _event: &HookEvent, context: &Redacted) -> String {
        context.as_str().to_owned()
    }

    /// What a hook prints to show the user `notice`, which is one line, and to put any `context` before the model.
    ///
    /// The default is for a client that cannot show a hook's words: it gives the context alone, or prints nothing.
    fn reply_with_notice(&self, event: &HookEvent, context: Option<&Redacted>, _notice: &Redacted) -> Option<String> {
        context.map(|context| self.reply(event, context))
    }

    /// For a client that does not announce every compaction: whether the transcript shows one after byte `offset`.
    ///
    /// It is asked at each [`HookKind::Prompt`], with the transcript's size at the one before.
    fn compacted_since(&self, _event: &HookEvent, _offset: u64) -> bool {
        false
    }
}
