//! The sessions of every assistant, as one list.

mod describe;
mod excluded;
mod health;
mod index;
mod lookup;
mod projects;
mod scan;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use carry_core::{Error, Found, Host, Locator, Session, SessionKey};

use self::excluded::Excluded;
pub use self::health::Health;
pub use self::lookup::LookupError;
pub use self::projects::{Located, Projects};
use crate::Registry;

type Patterns = dyn Fn(Option<&Path>) -> Vec<String> + Send + Sync;

/// The sessions on a host, as they stood when this catalog was first asked for them.
///
/// An index in the user's cache folder saves describing a session twice. Each entry is checked against its store, so
/// the index changes how long an answer takes and never the answer.
///
/// ```
/// use carry_providers::{Catalog, Registry};
///
/// let catalog = Catalog::new(Registry::builtin(), carry_core::Host::new("/home/nobody"));
/// for found in catalog.sessions() {
///     println!("{} {}", found.session.short_id(), found.session.name().unwrap_or_default());
/// }
/// assert!(catalog.problems().is_empty());
/// ```
pub struct Catalog {
    registry: Registry,
    host: Host,
    patterns: Arc<Patterns>,
    reads_index: bool,
    writes_index: bool,
    passed_over: Vec<Locator>,
    listing: OnceLock<Listing>,
}

#[derive(Default)]
struct Listing {
    sessions: Vec<Found>,
    problems: Vec<Problem>,
    /// For the sessions whose branch cannot be shown as it is. Empty where none of it can.
    masked_branches: HashMap<Locator, String>,
}

/// A part of a store that could not be read. The sessions elsewhere are listed all the same.
#[derive(Debug)]
#[non_exhaustive]
pub struct Problem {
    /// The id of the store's provider.
    pub source: String,
    /// What went wrong.
    pub error: Error,
}

impl Catalog {
    /// The catalog of these assistants. Nothing is read until it is needed.
    pub fn new(registry: Registry, host: Host) -> Self {
        let patterns = Arc::new(|_: Option<&Path>| Vec::new());
        Self {
            registry,
            host,
            patterns,
            reads_index: true,
            writes_index: true,
            passed_over: Vec::new(),
            listing: OnceLock::new(),
        }
    }

    /// Masks more than the built-in secret rules do. `patterns` gives the regular expressions for the sessions that
    /// have worked in a folder.
    #[must_use]
    pub fn with_patterns(mut self, patterns: impl Fn(Option<&Path>) -> Vec<String> + Send + Sync + 'static) -> Self {
        self.patterns = Arc::new(patterns);
        self
    }

    /// Describes every session anew, whatever the index holds.
    #[must_use]
    pub fn rebuilding(mut self) -> Self {
        self.reads_index = false;
        self
    }

    /// Leaves the index as it is.
    #[must_use]
    pub fn read_only(mut self) -> Self {
        self.writes_index = false;
        self
    }

    /// Leaves the sessions at these locators out, unless the index has them as they are.
    pub(crate) fn passing_over(self, passed_over: Vec<Locator>) -> Self {
        Self { passed_over, ..self }
    }

    /// Every session, newest first. Titles and first prompts are redacted, and cut to one short line.
    pub fn sessions(&self) -> &[Found] {
        &self.listing().sessions
    }

    /// The branch of one of [`Self::sessions`], redacted as its title is. [`Session::branch`] is the true name, which is
    /// for matching and may hold a secret.
    pub fn shown_branch<'a>(&'a self, session: &'a Session) -> Option<&'a str> {
        let masked = self.listing().masked_branches.get(&session.locator);
        masked.or(session.branch.as_ref()).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// The session with this key, if it is listed.
    pub fn get(&self, key: &SessionKey) -> Option<&Found> {
        self.sessions().iter().find(|found| found.session.has_key(key))
    }

    /// What could not be read.
    pub fn problems(&self) -> &[Problem] {
        &self.listing().problems
    }

    /// Takes a session's title and first prompt out of the index for good, and keeps every project from taking it in.
    /// It is still listed, from its own store.
    pub fn keep_out_of_index(&self, session: &SessionKey) -> Result<(), Error> {
        Excluded::add(&self.host, session)
    }

    fn listing(&self) -> &Listing {
        self.listing.get_or_init(|| scan::scan(self))
    }
}
