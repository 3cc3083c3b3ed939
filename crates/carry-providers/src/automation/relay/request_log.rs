//! Follows the file in which one run of a client logs its requests.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use carry_core::launch::{LastRequest, RequestLog};
use carry_core::{Error, Result};
use serde_json::value::RawValue;
use tempfile::NamedTempFile;

/// Once this much has been read, the file is emptied. The client appends, so it goes on at the new end.
const KEPT_BYTES: u64 = 4 << 20;

/// A file that only the user can read, and that is removed with this value.
#[derive(Debug)]
pub(super) struct LogFile {
    file: NamedTempFile,
    /// The start of an entry that is still being written.
    unfinished: Vec<u8>,
    last: LastRequest,
}

impl LogFile {
    pub(super) fn new() -> Result<Self> {
        let file = NamedTempFile::with_prefix("carry-requests-").map_err(Error::io(std::env::temp_dir()))?;
        Ok(Self { file, unfinished: Vec::new(), last: LastRequest::default() })
    }

    pub(super) fn path(&self) -> &Path {
        self.file.path()
    }

    /// Reads the new entries, and gives what they all say of the last request.
    pub(super) fn read(&mut self, format: &dyn RequestLog) -> &LastRequest {
        let mut file: &File = self.file.as_file();
        // What cannot be read now is tried again at the next call.
        _ = file.read_to_end(&mut self.unfinished);
        let mut entries = serde_json::Deserializer::from_slice(&self.unfinished).into_iter::<&RawValue>();
        let read = loop {
            match entries.next() {
                Some(Ok(entry)) => format.follow(entry.get(), &mut self.last),
                Some(Err(error)) if !error.is_eof() => {
                    // What follows the damage may say that the request got through.
                    self.last.limit = None;
                    break self.unfinished.len();
                }
                _ => break entries.byte_offset(),
            }
        };
        self.unfinished.drain(..read);
        let is_long = file.stream_position().is_ok_and(|position| position > KEPT_BYTES);
        if is_long && self.unfinished.is_empty() && self.last.limit.is_none() && file.set_len(0).is_ok() {
            _ = file.rewind();
        }
        &self.last
    }
}
