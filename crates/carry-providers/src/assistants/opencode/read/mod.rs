//! Reads the sessions of OpenCode, from any of its stores: a database, the JSON files before that, or an export.

mod calls;
#[cfg(feature = "sqlite")]
mod database;
mod export;
mod files;
mod message;
mod outline;
mod prompts;
mod reader;
mod store;
mod templates;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use carry_core::{Host, Locator, Result, Session, Source, Transcript};

use self::store::Store;
use super::Client;
use crate::kit::files::{locate, read_document, starts_with_all};

impl Source for Client {
    fn roots(&self, host: &Host) -> Vec<PathBuf> {
        let home = self.home(host);
        chosen_database(*self, host).filter(|database| !database.starts_with(&home)).into_iter().chain([home]).collect()
    }

    fn discover(&self, host: &Host) -> Vec<Result<Locator>> {
        let mut found = Vec::new();
        #[cfg(feature = "sqlite")]
        found.extend(database::discover(*self, &self.home(host), chosen_database(*self, host)));
        // The move to a database left the files behind.
        let moved: HashSet<_> = found.iter().flatten().filter_map(|locator: &Locator| locator.key.clone()).collect();
        found.extend(files::discover(&self.home(host), &moved));
        found
    }

    fn describe(&self, host: &Host, locator: &Locator) -> Result<Option<Session>> {
        with_store(*self, locator, |store, id| outline::describe(*self, host, store, id, locator))
    }

    fn read(&self, host: &Host, locator: &Locator, transcript: &mut Transcript) -> Result<()> {
        with_store(*self, locator, |store, id| reader::read(*self, host, store, id, transcript))
    }

    fn recognize(&self, _: &Host, path: &Path) -> Option<Locator> {
        let locator = locate(path)?;
        #[cfg(feature = "sqlite")]
        if crate::kit::sqlite::is_database(path) {
            return database::recognize(*self, locator);
        }
        let document = starts_with_all(path, &["\"ses_"]).then(|| read_document(path))?.ok()?;
        if export::opens_as_one(&document) || export::Export::of(&document).is_some() {
            return Some(locator);
        }
        files::recognize(locator, &document)
    }

    fn calling_session(&self, host: &Host) -> Option<String> {
        host.var(&self.variable("SESSION_ID")).map(String::from)
    }
}

/// The database that the user has put in place of the usual one.
fn chosen_database(client: Client, host: &Host) -> Option<PathBuf> {
    host.path_var(&client.variable("DB")).filter(|name| name != ":memory:").map(|name| client.home(host).join(name))
}

/// Calls `with` on the store that holds a session, and the session's id.
#[cfg_attr(not(feature = "sqlite"), expect(unused_variables, reason = "only a database has tables to name"))]
fn with_store<T>(client: Client, locator: &Locator, with: impl FnOnce(&dyn Store, &str) -> Result<T>) -> Result<T> {
    #[cfg(feature = "sqlite")]
    if let Some(id) = &locator.key {
        return with(&database::Tables::holding(client, &locator.path, id)?, id);
    }
    let document = read_document(&locator.path)?;
    match export::Export::of(&document) {
        Some(export) => with(&export, export.id()),
        None if export::opens_as_one(&document) => Err(export::damage(&locator.path, &document)),
        None => files::Files::around(&locator.path, &document).and_then(|files| with(&files, files.id())),
    }
}
