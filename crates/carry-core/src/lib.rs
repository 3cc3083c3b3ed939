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
//! This crate knows no assistant, network or terminal. Four traits let those in:
//!
//! | Trait | Gives the engine | Built-in ones |
//! |---|---|---|
//! | [`Provider`] | an assistant's sessions, and ways to start it and hook into it | `carry-providers` |
//! | [`Repository`] | branches, commits and uncommitted changes | `carry-git` |
//! | [`Remote`] | a place to share handoffs with other clones | `carry-git` |
//! | [`Summarizer`] | a model's brief | `carry-summarize` |

mod changes;
mod digest;
mod edits;
mod engine;
mod error;
mod files;
mod handoff;
#[doc(hidden)]
pub mod internal;
mod language;
mod model;
mod parallel;
mod plugin;
mod project;
mod publish;
mod recall;
mod record;
mod review;
mod sharing;
mod store;
mod text;
mod why;

pub use async_trait::async_trait;
pub use carry_redact::{PatternError, Redacted, Redactor, SHORTEST_KNOWN, printable};

pub use crate::changes::{Start, StartReason};
pub use crate::engine::{
    Decision, Engine, PassedOver, Pulled, PulledRef, Push, PushOptions, Pushed, RepositoryOpener, Rule, RuleScope,
    RuleSource, Scrubbed, Update, scrub,
};
pub use crate::error::{Error, Result};
pub use crate::handoff::Handoff;
pub use crate::language::NOTE_REQUEST;
pub use crate::model::{
    Actor, Brief, Call, CallKind, Change, ChangeKind, Conversation, DecisionKind, Event, EventId, EventKind, Extent,
    Host, Hunk, Limit, Locator, Origin, Outcome, Prompt, PromptKind, Session, SessionKey, Skipped, Stop, Timestamp,
    Todo, TodoStatus, Transcript, TurnNote, Usage,
};
pub use crate::plugin::{
    BranchHistory, BranchWork, Checkout, Commit, FileDiff, FileVersion, Found, Handover, Head, LineOrigin, Listing,
    Provider, Remote, Repository, RepositoryState, RewrittenMerge, Source, Summarizer, SummaryError, SummaryRequest,
    Target, history, integration, launch,
};
pub use crate::project::{MIN_BUDGET, Options};
pub use crate::publish::SavedHandoff;
pub use crate::recall::{Hit, PastSession, Query, Recall, Voice};
pub use crate::review::Review;
pub use crate::sharing::{Contents, SharedBranch};
pub use crate::text::marker::is_resume_prompt;
pub use crate::why::{About, EarlierRequest, Edit, Evidence, Reason, Why};
