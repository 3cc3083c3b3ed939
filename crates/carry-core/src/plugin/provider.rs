//! How an assistant plugs in.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::integration::Integration;
use super::launch::Launcher;
use super::target::Target;
use crate::error::{Error, Result};
use crate::model::{Host, Locator, Session, Transcript};

/// One assistant. Reading, launching and installing are each optional.
pub trait Provider: Send + Sync {
    /// The name that users type: lower-case letters, digits and `-`.
    fn id(&self) -> &str;

    /// The name that users read.
    fn label(&self) -> &str;

    /// Finds and reads its sessions.
    fn source(&self) -> Option<&dyn Source> {
        None
    }

    /// Starts it with a handoff.
    fn launcher(&self) -> Option<&dyn Launcher> {
        None
    }

    /// Hooks carry into it.
    fn integration(&self) -> Option<&dyn Integration> {
        None
    }

    /// Where it finds a copy of the handoff without a hook.
    fn target(&self) -> Option<Target> {
        None
    }
}

/// An assistant's store of sessions. No method writes to it.
pub trait Source: Send + Sync {
    /// The files or folders that [`Self::discover`] looks in, whether or not they exist.
    fn roots(&self, host: &Host) -> Vec<PathBuf>;

    /// Every session in the store, each once, and an error for each part that cannot be searched.
    ///
    /// This runs on every command, so it lists and stats and leaves the reading to [`Self::describe`].
    /// A store that does not exist is empty.
    fn discover(&self, host: &Host) -> Vec<Result<Locator>>;

    /// Describes a session by reading as little of it as will do.
    ///
    /// `None` is for one that should not be listed: a subagent's, or one in which nothing was said.
    fn describe(&self, host: &Host, locator: &Locator) -> Result<Option<Session>>;

    /// Streams a session into `transcript`, and completes [`Transcript::session_mut`] from what it reads.
    ///
    /// It fails only when the session cannot be opened. Damaged and unknown records are counted and passed over.
    fn read(&self, host: &Host, locator: &Locator, transcript: &mut Transcript) -> Result<()>;

    /// The session in a file that the user named, if the content is in this assistant's format.
    ///
    /// The file may come from another machine, under any name.
    fn recognize(&self, _host: &Host, _path: &Path) -> Option<Locator> {
        None
    }

    /// The id of the session whose shell started this process.
    fn calling_session(&self, _host: &Host) -> Option<String> {
        None
    }

    /// The id of the process that has a session open, or had it last, if the client records that.
    fn process_of(&self, _host: &Host, _session: &Session) -> Option<u32> {
        None
    }

    /// Whether the client went on with `older` under the id of `newer`, which reads as all of it and more. Only `newer`
    /// is then listed. It is asked only of two sessions that began alike, at the same moment.
    fn goes_on_as(&self, _older: &Session, _newer: &Session) -> bool {
        false
    }

    /// Uncompressed JSON or text files that between them hold everything that [`Self::read`] would give.
    ///
    /// A search skips the session when its words are in none of them. With no files, it is always read.
    fn text_files(&self, _host: &Host, _locator: &Locator) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Texts by which one of the [`Self::text_files`] shows that there are more, as where it names a subagent's file.
    ///
    /// A search reads any session that has one. It looks for them as it looks for its words, so the file is read once.
    fn signs_of_more_files(&self) -> &'static [&'static str] {
        &[]
    }
}

/// A session together with the provider that can read it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Found {
    /// The assistant.
    pub provider: Arc<dyn Provider>,
    /// The session.
    pub session: Session,
}

impl Found {
    /// Pairs a session with its provider.
    pub fn new(provider: Arc<dyn Provider>, session: Session) -> Self {
        Self { provider, session }
    }

    /// Reads the whole session.
    pub fn read(&self, host: &Host) -> Result<Transcript> {
        self.read_into(host, Transcript::new(self.provider.label(), self.session.clone()))
    }

    pub(crate) fn read_into(&self, host: &Host, mut transcript: Transcript) -> Result<Transcript> {
        let source = self.provider.source();
        let source = source.ok_or_else(|| Error::NoSource { assistant: self.provider.label().to_owned() })?;
        source.read(host, &self.session.locator, &mut transcript)?;
        transcript.check_room()?;
        Ok(transcript)
    }
}

impl fmt::Debug for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Found").field("provider", &self.provider.id()).field("session", &self.session.id).finish()
    }
}
