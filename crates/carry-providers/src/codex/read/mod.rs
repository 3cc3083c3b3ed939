//! Reads the sessions of Codex.

use std::path::PathBuf;

use carry_core::{Host, Locator, Result, Session, Source, Transcript};

pub(super) struct Sessions;

impl Source for Sessions {
    fn roots(&self, host: &Host) -> Vec<PathBuf> {
        vec![super::home(host)]
    }

    fn discover(&self, _: &Host) -> Vec<Result<Locator>> {
        Vec::new()
    }

    fn describe(&self, _: &Host, _: &Locator) -> Result<Option<Session>> {
        Ok(None)
    }

    fn read(&self, _: &Host, _: &Locator, _: &mut Transcript) -> Result<()> {
        Ok(())
    }
}
