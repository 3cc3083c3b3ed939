//! The parts of `carry run` that need no terminal: whose turn it is, and whether a limit has stopped a client.

mod lookout;
mod own_sessions;
mod request_log;
mod rota;

use std::fs::File;

use carry_core::internal::write_atomically;
use carry_core::{Engine, Result};

pub use self::lookout::{Lookout, Stopped};
pub use self::rota::Rota;
use crate::kit::files::try_lock;
use crate::kit::hash::sha256;

/// Held for as long as assistants take turns in a work tree, so that no second relay starts a client there.
#[derive(Debug)]
pub struct WorkTreeClaim {
    _lock: File,
}

impl WorkTreeClaim {
    /// Claims the engine's work tree. `None` if another process has it.
    pub fn take(engine: &Engine) -> Result<Option<Self>> {
        let folder = engine.host().data_home().join("carry").join("runs");
        let path = folder.join(format!("{:.24}.lock", sha256(&engine.root().to_string_lossy())));
        if !folder.exists() {
            // This makes the folder private to the user. The lock's own file must never be replaced.
            write_atomically(&folder.join(".keep"), b"")?;
        }
        Ok(try_lock(&path)?.map(|lock| Self { _lock: lock }))
    }
}
