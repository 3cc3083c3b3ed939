//! The traits by which assistants, version control and summarizers plug in, and the data that passes through them.

mod blame;
mod handover;
pub mod history;
pub mod integration;
pub mod launch;
mod provider;
mod remote;
mod repository;
mod summarizer;
mod target;

pub use self::blame::{FileDiff, FileVersion, LineOrigin};
pub use self::handover::Handover;
pub use self::provider::{Found, Provider, Source};
pub use self::remote::{Listing, Remote};
pub use self::repository::{
    BranchHistory, BranchWork, Checkout, Commit, Head, Repository, RepositoryState, RewrittenMerge,
};
pub use self::summarizer::{Summarizer, SummaryError, SummaryRequest};
pub use self::target::Target;
pub(crate) use self::target::TargetFiles;
