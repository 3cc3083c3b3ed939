//! Summarizers that have a language model write the prose of a carry handoff.
//!
//! [`Backends`] turns a [`Config`] into a [`Summarizer`] for the engine. The built-in backends call a service over HTTP
//! (feature `http`) or run an assistant's command-line client, and need a Tokio runtime with I/O and time enabled.
//! To add your own, implement [`Model`]: the condensing, the prompt and the reading of the answer come with it.
//!
//! ```
//! use carry_core::{Host, Locator, PromptKind, Redactor, Session, Transcript};
//! use carry_summarize::{Backends, Config, SummaryRequest};
//!
//! let summarizer = Backends::builtin().summarizer(&Config::new("claude-cli"), &Host::new("/home/dev"))?;
//!
//! // The engine makes the request. Here it is made by hand.
//! let mut transcript = Transcript::new("My Assistant", Session::new("mine", "1", Locator::new("chat.log")));
//! transcript.prompt(PromptKind::Typed, "Add refunds.");
//! let mut request = SummaryRequest::default();
//! request.events = transcript.redact(&Redactor::new()).events;
//!
//! assert!(summarizer.preview(&request).unwrap().contains("Add refunds."));
//! # Ok::<(), carry_summarize::UnknownBackend>(())
//! ```

mod answer;
mod backend;
mod client;
mod condense;
mod config;
#[cfg(feature = "http")]
mod http;
mod model;
mod process;
mod prompt;
mod text;

pub use carry_core::{Brief, Summarizer, SummaryError, SummaryRequest, async_trait};

pub use crate::backend::{Backend, Backends, UnknownBackend};
pub use crate::config::Config;
pub use crate::model::{Model, ModelSummarizer};
pub use crate::prompt::Prompt;
