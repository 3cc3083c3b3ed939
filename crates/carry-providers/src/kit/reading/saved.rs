//! Reads a tool's output that a client moved to a file of its own.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// More than this is left unread.
const SAVED_BYTES: u64 = 16 << 20;

/// The text of the file in `folder` that `mention` ends with. Only the name is taken from `mention`, and no link is
/// followed, so that a session cannot name a file outside its own folder.
pub(crate) fn saved_output(folder: &Path, mention: &str) -> Option<String> {
    let (path, mut saved) = (folder.join(mention.trim().rsplit(['/', '\\', ':']).next()?), Vec::new());
    path.symlink_metadata().ok().filter(|metadata| metadata.is_file())?;
    File::open(path).and_then(|file| file.take(SAVED_BYTES).read_to_end(&mut saved)).ok()?;
    Some(String::from_utf8_lossy(&saved).into_owned())
}
