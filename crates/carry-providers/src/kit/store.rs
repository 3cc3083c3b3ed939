//! Describes an assistant's store as a table row, around one function that reads a session.
//!
//! That function tells a [`Dialogue`] what each record means. It serves both `describe` and `read`, so the two agree.
//!
//! ```
//! use carry_core::{Host, Locator, PromptKind, Result, Source};
//! use carry_providers::kit::dialogue::Dialogue;
//! use carry_providers::kit::files::find_files;
//! use carry_providers::kit::store::Store;
//!
//! const ACME: Store = Store::new("acme", |host| vec![host.home().join(".acme")], discover, read);
//!
//! fn discover(root: &std::path::Path) -> Vec<Result<Locator>> {
//!     find_files(root, 0, &|name| name.ends_with(".jsonl"))
//! }
//!
//! fn read(_: &Host, locator: &Locator, dialogue: &mut Dialogue) -> Result<()> {
//!     dialogue.each_line(&locator.path, |record, dialogue| match record.get("from").word() {
//!         "user" => dialogue.prompt(PromptKind::Typed, &record.get("text").text()),
//!         "model" => dialogue.reply(&record.get("text").text()),
//!         other => dialogue.transcript.skip_unknown(other),
//!     })
//! }
//!
//! let home = tempfile::tempdir()?;
//! std::fs::create_dir(home.path().join(".acme"))?;
//! std::fs::write(home.path().join(".acme/7.jsonl"), r#"{"from": "user", "text": "Add refunds."}"#)?;
//!
//! let host = Host::new(home.path());
//! let session = ACME.describe(&host, &ACME.discover(&host).remove(0)?)?.unwrap();
//! assert_eq!((&*session.id, session.name()), ("7", Some("Add refunds.")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::fmt;
use std::path::{Path, PathBuf};

use carry_core::{Host, Locator, Result, Session, Source, Transcript};

use crate::kit::dialogue::Dialogue;
use crate::kit::files::locate;
use crate::kit::jsonl::{self, Fields, opens_with};
use crate::kit::tools::Tools;

type Found = Vec<Result<Locator>>;

/// A [`Source`] that is described by data.
#[derive(Clone, Copy)]
#[must_use]
pub struct Store {
    id: &'static str,
    roots: fn(&Host) -> Vec<PathBuf>,
    discover: fn(&Path) -> Found,
    read: fn(&Host, &Locator, &mut Dialogue) -> Result<()>,
    choose: fn(Found) -> Found,
    tools: Tools,
    is_own_record: Option<fn(&Fields) -> bool>,
    recognize: fn(Locator) -> Option<Locator>,
    session_var: Option<&'static str>,
    process_of: fn(&Host, &Session) -> Option<u32>,
    goes_on_as: fn(&Session, &Session) -> bool,
    is_plain_text: bool,
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Store").field(&self.id).finish()
    }
}

impl Store {
    /// The store of the provider `id`. `discover` finds the sessions under each of its `roots`.
    pub const fn new(
        id: &'static str,
        roots: fn(&Host) -> Vec<PathBuf>,
        discover: fn(&Path) -> Found,
        read: fn(&Host, &Locator, &mut Dialogue) -> Result<()>,
    ) -> Self {
        Self {
            id,
            roots,
            discover,
            read,
            choose: |found| found,
            tools: Tools::new(&[], &[]),
            is_own_record: None,
            recognize: |_| None,
            session_var: None,
            process_of: |_, _| None,
            goes_on_as: |_, _| false,
            is_plain_text: false,
        }
    }

    /// Sets the table by which [`Dialogue::call`] reads a call.
    pub const fn with_tools(self, tools: Tools) -> Self {
        Self { tools, ..self }
    }

    /// Has `choose` pick among what all the roots hold, where one session may be in several.
    pub const fn choosing(self, choose: fn(Found) -> Found) -> Self {
        Self { choose, ..self }
    }

    /// Claims a named file of JSON Lines if `is_own` holds for one of its first records.
    pub const fn known_by_record(self, is_own: fn(&Fields) -> bool) -> Self {
        Self { is_own_record: Some(is_own), ..self }
    }

    /// Has `recognize` give the session in a named file of another kind, if there is one.
    pub const fn known_by_file(self, recognize: fn(Locator) -> Option<Locator>) -> Self {
        Self { recognize, ..self }
    }

    /// Sets the variable that holds [`Source::calling_session`].
    pub const fn session_in(self, variable: &'static str) -> Self {
        Self { session_var: Some(variable), ..self }
    }

    /// Sets [`Source::process_of`].
    pub const fn process_by(self, process_of: fn(&Host, &Session) -> Option<u32>) -> Self {
        Self { process_of, ..self }
    }

    /// Sets [`Source::goes_on_as`].
    pub const fn going_on_by(self, goes_on_as: fn(&Session, &Session) -> bool) -> Self {
        Self { goes_on_as, ..self }
    }

    /// Says that a session's own file holds all its text, so that a search can [skip it](Source::text_files) unread.
    pub const fn in_one_file(self) -> Self {
        Self { is_plain_text: true, ..self }
    }
}

impl Source for Store {
    fn roots(&self, host: &Host) -> Vec<PathBuf> {
        (self.roots)(host)
    }

    fn discover(&self, host: &Host) -> Found {
        (self.choose)(self.roots(host).iter().flat_map(|root| (self.discover)(root)).collect())
    }

    fn describe(&self, host: &Host, locator: &Locator) -> Result<Option<Session>> {
        let mut scratch = Transcript::new("", Session::new(self.id, "", locator.clone()));
        let mut dialogue = Dialogue::outlining(&mut scratch);
        (self.read)(host, locator, &mut dialogue)?;
        Ok(dialogue.finish().then(|| scratch.session().clone()))
    }

    fn read(&self, host: &Host, locator: &Locator, transcript: &mut Transcript) -> Result<()> {
        let mut dialogue = Dialogue::new(self.tools, transcript);
        (self.read)(host, locator, &mut dialogue)?;
        dialogue.finish();
        Ok(())
    }

    fn recognize(&self, _: &Host, path: &Path) -> Option<Locator> {
        let file = locate(path)?;
        let opens_as = |is_own: fn(&Fields) -> bool| opens_with(path, |line| Ok(is_own(&jsonl::parse(line)?)));
        if self.is_own_record.is_some_and(opens_as) { Some(file) } else { (self.recognize)(file) }
    }

    fn calling_session(&self, host: &Host) -> Option<String> {
        host.var(self.session_var?).map(String::from)
    }

    fn process_of(&self, host: &Host, session: &Session) -> Option<u32> {
        (self.process_of)(host, session)
    }

    fn goes_on_as(&self, older: &Session, newer: &Session) -> bool {
        (self.goes_on_as)(older, newer)
    }

    fn text_files(&self, _: &Host, locator: &Locator) -> Vec<PathBuf> {
        Vec::from_iter(self.is_plain_text.then(|| locator.path.clone()))
    }
}
