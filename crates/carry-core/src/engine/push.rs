//! Sends this clone's part of the record to a remote, and takes it away again.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use super::Engine;
use crate::error::{Error, Result};
use crate::handoff::Sources;
use crate::model::SessionKey;
use crate::plugin::{Found, Remote};
use crate::project::{Context, saved_conversation};
use crate::sharing::{Contents, Files, bundle, select};
use crate::store::{Selection, Sent, SharingState, Snapshot, Transfer};
use crate::text::names;

/// What a push adds to all that earlier ones have sent. By default that is the checked-out branch's tasks and decisions,
/// and the repository's rules.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct PushOptions {
    /// Send every branch.
    pub all: bool,
    /// Send the sessions' transcripts too.
    pub transcripts: bool,
}

/// A push that is ready, and has not been made.
#[non_exhaustive]
pub struct Push {
    /// All that the clone's ref will hold.
    pub contents: Contents,
    /// Its size, before git packs it.
    pub bytes: u64,
    /// Whether nothing has been pushed to this address yet. The user should then be shown `contents`, and asked.
    pub is_first: bool,
    /// Whether a session has been forgotten or a secret erased since the last push. The remote's host may still keep the
    /// objects of that one.
    pub follows_erasure: bool,
    selection: Selection,
    sessions: Vec<Found>,
    files: Files,
    /// The store and the version of the secrets that `files` were made from.
    base: (Arc<Snapshot>, u64),
}

/// What [`Engine::push`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pushed {
    /// The full name of this clone's ref.
    pub reference: String,
    /// Whether the remote lacked anything.
    pub has_changed: bool,
}

impl Engine {
    /// Works out what a push would send, with no network and without writing. Only what has been taken in goes, so call
    /// [`Self::update`] first. `sessions` give the transcripts that the store lacks.
    pub fn plan_push(&self, remote: &dyn Remote, options: PushOptions, sessions: &[Found]) -> Result<Push> {
        let state = SharingState::read(self.store.layout())?;
        let sent = state.sent.get(&address_key(remote)).cloned().unwrap_or_default();
        let context = Context::new(&self.project);
        let (mut selection, draft) = (sent.selection, self.read(&context)?.0);
        select(&Sources::new(&context, &draft), &mut selection, options.all, options.transcripts)?;
        let sessions = if selection.transcripts.is_empty() { Vec::new() } else { sessions.to_vec() };
        let push = self.pack(selection, sessions)?;
        let is_first = sent.content.is_empty();
        Ok(Push { is_first, follows_erasure: !is_first && sent.erased != erasures(&push.base.0), ..push })
    }

    fn pack(&self, selection: Selection, sessions: Vec<Found>) -> Result<Push> {
        let context = Context::new(&self.project);
        let base = (self.store.snapshot()?, self.project.secrets.version());
        let (draft, _) = self.read(&context)?;
        let transcript = |key: &SessionKey| match saved_conversation(&self.project, &draft, key)? {
            Some(saved) => Ok(Some(saved)),
            None => {
                let found = sessions.iter().find(|found| found.session.has_key(key));
                found.map(|found| Ok(self.redact(found.read(self.host())?))).transpose()
            }
        };
        let mut bundle = bundle(&Sources::new(&context, &draft), &selection, transcript)?;
        let files = bundle.pack(|warning| self.project.warn(warning))?;
        Ok(Push {
            contents: bundle.contents(draft.record()),
            bytes: files.values().map(|content| content.len() as u64).sum(),
            is_first: false,
            follows_erasure: false,
            selection,
            sessions,
            files,
            base,
        })
    }

    /// Replaces this clone's ref on `remote` with one commit that has no history. A dry run refuses.
    pub fn push(&self, remote: &dyn Remote, mut push: Push) -> Result<Pushed> {
        let mut transfer = self.transfer()?;
        let refs = remote.refs(transfer.scratch())?;
        let (key, state) = (address_key(remote), &mut transfer.state);
        let (name, current) = match state.own_ref(&refs) {
            Some((name, commit)) => (name.clone(), Some(commit.as_str())),
            None => (self.free_name(state.sent.get(&key), &refs)?, None),
        };

        // Another push may have added to the ref meanwhile, or by another address. A secret may have been scrubbed.
        let planned = push.selection.clone();
        let is_this_ref = |sent: &Sent| current.is_some_and(|commit| sent.commits.contains(commit));
        for (_, sent) in state.sent.iter().filter(|(other, sent)| **other == key || is_this_ref(sent)) {
            push.selection.extend(&sent.selection);
        }
        self.project.secrets.reload()?;
        let is_current =
            Arc::ptr_eq(&push.base.0, &self.store.snapshot()?) && push.base.1 == self.project.secrets.version();
        if push.selection != planned || !is_current {
            push = self.pack(push.selection, push.sessions)?;
        }

        let author = Context::new(&self.project).git.author();
        if author.is_none() {
            self.project.warn("git has no user.email here, so your other clones will take this work for a teammate's");
        }
        let content = fingerprint(author.as_deref(), &push.files);
        let sent = state.sent.entry(key.clone()).or_default();
        sent.name.clone_from(&name);
        sent.commits.extend(current.map(str::to_owned));
        let has_changed = current.is_none() || sent.commits.len() > 1 || sent.content != content;
        let mut commits = sent.commits.clone();
        if has_changed {
            let commit = remote.commit(transfer.scratch(), &name, author.as_deref(), &push.files)?;
            // If this process is killed, the commit may have arrived, and must then be known as this clone's.
            transfer.state.sent.entry(key.clone()).or_default().commits.insert(commit.clone());
            transfer.save()?;
            remote.update(transfer.scratch(), &name, current, Some(&commit))?;
            commits = BTreeSet::from([commit]);
        }
        let (remote, erased) = (self.redactor().redact(remote.name()).into_string(), erasures(&push.base.0));
        let pushed = Pushed { reference: reference(&name), has_changed };
        transfer.state.sent.insert(key, Sent { remote, name, commits, content, erased, selection: push.selection });
        transfer.save()?;
        Ok(pushed)
    }

    /// A name for this clone's ref, where none of a remote's `refs` is its own. `sent` says what it pushed there earlier.
    fn free_name(&self, sent: Option<&Sent>, refs: &BTreeMap<String, String>) -> Result<String> {
        match sent.map(|sent| &sent.name) {
            Some(name) if !refs.contains_key(name) => return Ok(name.clone()),
            Some(name) => self.project.warn(format!(
                "{}, so it was left as it is and this clone has a new ref",
                Error::ForeignRef { reference: reference(name) }
            )),
            None => {}
        }
        Ok(format!("{:016x}", getrandom::u64().map_err(|error| Error::external(error.to_string()))?))
    }

    /// Removes this clone's ref from `remote`, and gives its name. `None` if there was none. The next push counts as a
    /// first one.
    pub fn delete_pushed(&self, remote: &dyn Remote) -> Result<Option<String>> {
        let mut transfer = self.transfer()?;
        let (refs, key) = (remote.refs(transfer.scratch())?, address_key(remote));
        let own = transfer.state.own_ref(&refs);
        match (own, transfer.state.sent.get(&key).filter(|sent| refs.contains_key(&sent.name))) {
            (Some((name, commit)), _) => remote.update(transfer.scratch(), name, Some(commit), None)?,
            (None, Some(sent)) => return Err(Error::ForeignRef { reference: reference(&sent.name) }),
            (None, None) => {}
        }
        // The ref may have been pushed by other addresses of the same remote too.
        let is_this_ref = |sent: &Sent| own.is_some_and(|(name, _)| sent.name == *name) && sent.remote == remote.name();
        transfer.state.sent.retain(|other, sent| *other != key && !is_this_ref(sent));
        transfer.save()?;
        Ok(own.map(|(name, _)| reference(name)))
    }

    /// The names of the remotes that this clone has pushed to. Each keeps what was sent until the next push there.
    pub fn pushed_remotes(&self) -> Result<Vec<String>> {
        Ok(Vec::from_iter(SharingState::read(self.store.layout())?.remotes()))
    }

    pub(super) fn transfer(&self) -> Result<Transfer> {
        if self.is_dry_run() {
            return Err(Error::external("a dry run neither pushes nor pulls"));
        }
        // A store of a newer format is left untouched.
        self.store.snapshot()?;
        Transfer::begin(self.store.layout())
    }
}

pub(super) fn reference(name: &str) -> String {
    format!("refs/carry/{name}")
}

/// Agreeing to push to one address is no agreement to another, whatever the remote is called.
fn address_key(remote: &dyn Remote) -> String {
    names::hash(&[remote.address()], 16)
}

/// A hash that changes when a session is forgotten or a word is erased.
fn erasures(snapshot: &Snapshot) -> String {
    let forgotten =
        snapshot.record().sessions.versions().filter(|version| version.fact().is_none()).count().to_string();
    let swept = &snapshot.state().swept;
    names::hash(&Vec::from_iter([&forgotten, &swept.values].into_iter().chain(&swept.patterns).map(String::as_str)), 16)
}

fn fingerprint(author: Option<&str>, files: &Files) -> String {
    let contents = files.iter().flat_map(|(name, content)| [name, str::from_utf8(content).unwrap_or_default()]);
    names::hash(&Vec::from_iter(contents.chain(author)), 32)
}

impl fmt::Debug for Push {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Push").field("contents", &self.contents).field("bytes", &self.bytes).finish_non_exhaustive()
    }
}
