//! Finds a session to read again, also when only carry's saved transcript is left of it.

use carry_core::PastSession;
use carry_providers::{Catalog, LookupError};

use crate::context::Context;
use crate::error::{CliError, Result};
use crate::project::Located;

impl Context {
    /// Hands `read` the session that a `SESSION` argument names or, with none, the current one.
    pub(crate) fn with_past_session<T>(
        &self,
        catalog: &Catalog,
        name: Option<&str>,
        read: impl FnOnce(PastSession) -> Result<T>,
    ) -> Result<T> {
        let engine = self.engine()?;
        let (engine, key, live) = match (self.session(catalog, &engine, name), name) {
            (Ok(found), _) => {
                let Located { engine, found, .. } = self.settle(engine, found)?;
                (engine, found.session.key(), Some(found))
            }
            (Err(LookupError::Unknown { .. }), Some(name)) => {
                let key = catalog.find_among(name, engine.saved_sessions()?)?.session.key();
                (engine, key, None)
            }
            (Err(error @ LookupError::NoSessions { .. }), None) => {
                let key = engine.saved_sessions()?.first().ok_or(error)?.key();
                (engine, key, None)
            }
            (Err(error), _) => return Err(error.into()),
        };
        let past = engine.past_sessions(live)?.into_iter().find(|past| past.session().key() == key);
        read(past.ok_or_else(|| CliError::failure("the session's saved transcript has just been removed"))?)
    }
}
