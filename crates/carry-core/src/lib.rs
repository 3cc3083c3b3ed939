//! Turns an AI coding session into a short, redacted handoff.
//!
//! Describe a session as a [`Transcript`], and give it to the project's [`Engine`]:
//!
//! ```
//! use carry_core::{Engine, Host, Locator, Options, PromptKind, Session, Transcript, Update};
//!
//! let mut transcript = Transcript::new("My Assistant", Session::new("mine", "1", Locator::new("chat.log")));
//! transcript.prompt(PromptKind::Typed, "Add refunds to /home/dev/shop/cart.py. Never push to main.");
//!
//! // `dry_run` keeps the store in memory.
//! let engine = Engine::new(Host::new("/home/dev"), "/home/dev/shop".as_ref(), None, Options::default())?.dry_run();
//! let handoff = engine.update(Update::new().transcript(transcript))?;
//! assert!(handoff.markdown.contains("## Goal\n> Add refunds to ./cart.py."));
//! assert!(handoff.markdown.contains("## Rules\n- Never push to main."));
//! # Ok::<(), carry_core::Error>(())
//! ```
//!
//! This crate knows no assistant, network or terminal. Three traits let those in:
//!
//! | Trait | Gives the engine | Built-in ones |
//! |---|---|---|
//! | [`Provider`] | an assistant's sessions, and ways to start it and hook into it | `carry-providers` |
//! | [`Repository`] | branches, commits and uncommitted changes | `carry-git` |
//! | [`Summarizer`] | a model's brief | `carry-summarize` |

mod brief;
mod cores;
mod digest;
mod engine;
mod error;
mod export;
mod files;
mod host;
pub mod integration;
#[doc(hidden)]
pub mod internal;
pub mod launch;
mod marker;
mod memory;
mod page;
mod project;
mod provider;
mod recall;
mod repository;
mod session;
mod store;
mod summarizer;
mod targets;
mod text;
mod timestamp;
mod transcript;

pub use async_trait::async_trait;
pub use carry_redact::{PatternError, Redacted, Redactor, printable};

pub use crate::brief::Brief;
pub use crate::engine::{
    Decision, Engine, Handoff, Handover, MIN_BUDGET, Options, SavedHandoff, Start, StartReason, Update,
};
pub use crate::error::{Error, Result};
use crate::files::write_atomically;
pub use crate::host::Host;
pub use crate::marker::is_resume_prompt;
pub use crate::provider::{Found, Provider, Source};
pub use crate::recall::{Hit, PastSession, Query, Recall, Voice};
pub use crate::repository::{BranchHistory, Checkout, Commit, Head, Repository, RepositoryState};
pub use crate::session::{Locator, Session, SessionKey};
pub use crate::store::{DecisionKind, Origin};
pub use crate::summarizer::{Summarizer, SummaryError, SummaryRequest};
pub use crate::targets::Target;
pub use crate::timestamp::Timestamp;
pub use crate::transcript::{
    Actor, Call, CallKind, Change, ChangeKind, Conversation, Event, EventId, EventKind, Outcome, Prompt, PromptKind,
    Skipped, Stop, Todo, TodoStatus, Transcript, Usage,
};
