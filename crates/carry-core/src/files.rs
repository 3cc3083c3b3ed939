//! Reading files, and the one way in which carry replaces one.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, thread};

use tempfile::TempPath;

use crate::error::{Error, Result};

/// How the name of a file starts and ends while it is being written.
pub(crate) const TEMPORARY: (&str, &str) = (".carry-", ".tmp");

/// Replaces a file whole or not at all, creating its folders.
///
/// A link stays a link and the file that it leads to is written. An existing file keeps its mode; a new file or folder
/// is private to the user.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    write_with(path, |out| out.write_all(content))
}

/// [`write_atomically`] for content that is produced piece by piece.
pub(crate) fn write_with(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let replace = || {
        let target = follow_links(path)?;
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        create_private_folder(folder)?;
        let mut file = tempfile::Builder::new().prefix(TEMPORARY.0).suffix(TEMPORARY.1).tempfile_in(folder)?;
        let mut out = BufWriter::with_capacity(1 << 16, file.as_file_mut());
        write(&mut out)?;
        out.into_inner()?;
        if let Ok(old) = fs::metadata(&target) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().sync_data()?;
        move_over(file.into_temp_path(), &target)
    };
    replace().map_err(Error::io(path))
}

/// Puts a temporary file in the place of `target`.
///
/// Windows refuses while anything has `target` open, such as another carry that reads it or a virus scanner. So there it
/// is tried for about five seconds.
pub(crate) fn move_over(mut file: TempPath, target: &Path) -> io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let mut pauses = (1..=100).map(Duration::from_millis);
    while let Err(failure) = file.persist(target) {
        let is_open = cfg!(windows) && matches!(failure.error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION));
        thread::sleep(pauses.next().filter(|_| is_open && target.is_file()).ok_or(failure.error)?);
        file = failure.path;
    }
    Ok(())
}

/// Adds whole lines to a file in one write, so that several processes may do so at once. With none, nothing is written.
pub(crate) fn append_lines(path: &Path, lines: &[u8]) -> Result<()> {
    let append = || {
        path.parent().map_or(Ok(()), create_private_folder)?;
        // A writer that was killed may have left half a line.
        let is_unfinished = fs::read(path).is_ok_and(|old| old.last().is_some_and(|last| *last != b'\n'));
        let mut file = private_file().append(true).open(path)?;
        file.write_all(&[if is_unfinished { &b"\n"[..] } else { b"" }, lines].concat())?;
        file.sync_data()
    };
    if lines.is_empty() { Ok(()) } else { append().map_err(Error::io(path)) }
}

/// The file that `path` leads to, which need not exist yet.
pub(crate) fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..40 {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("too many levels of links"))
}

/// Options that create a file, private to the user, if it is missing.
pub(crate) fn private_file() -> fs::OpenOptions {
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true);
    options
}

pub(crate) fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// The file's content, or `None` if there is no such file.
pub(crate) fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some).map_err(Error::io(path)),
    }
}

/// The file's text, or `None` if there is no such file.
pub(crate) fn read_text(path: &Path) -> Result<Option<String>> {
    read_if_present(path)?.map(|bytes| decode_text(path, &bytes)).transpose()
}

/// The text in `bytes`, which are UTF-8 unless a byte-order mark says UTF-16. An error names `path` as their source.
pub fn decode_text(path: &Path, bytes: &[u8]) -> Result<String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        return Err(Error::invalid(path, "this is not UTF-8 text; save it as UTF-8"));
    }
    Ok(text.into_owned())
}

/// Replaces a file, unless it already holds `content`.
pub(crate) fn write_if_changed(path: &Path, content: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == content) { Ok(()) } else { write_atomically(path, content) }
}

pub(crate) fn remove_if_present(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::io(path)(error)),
        _ => Ok(()),
    }
}

/// What a folder holds, sorted. One that cannot be read holds nothing.
pub(crate) fn list_folder(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    entries.sort();
    entries
}

/// The files in `folder` and below it. Links are not followed.
pub(crate) fn files_under(folder: &Path) -> Vec<PathBuf> {
    let files = |entry: PathBuf| if entry.is_dir() && !entry.is_symlink() { files_under(&entry) } else { vec![entry] };
    list_folder(folder).into_iter().flat_map(files).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn mode(path: &Path) -> u32 {
        fs::metadata(path).unwrap().permissions().mode() & 0o777
    }

    #[test]
    fn new_files_are_private_and_old_ones_keep_link_and_mode() {
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("new/real"), folder.path().join("link"));
        write_atomically(&real, b"one").unwrap();
        assert_eq!((mode(&real), mode(real.parent().unwrap())), (0o600, 0o700));

        fs::set_permissions(&real, fs::Permissions::from_mode(0o664)).unwrap();
        symlink("new/real", &link).unwrap();
        write_atomically(&link, b"two").unwrap();
        assert!(link.is_symlink());
        assert_eq!((fs::read(&real).unwrap(), mode(&real)), (b"two".to_vec(), 0o664));
    }

    #[test]
    fn a_write_that_fails_halfway_leaves_the_old_file_and_no_litter() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("handoff.md");
        write_atomically(&file, b"old").unwrap();
        let full = write_with(&file, |out| out.write_all(&[0; 100_000]).and(Err(io::ErrorKind::StorageFull.into())));
        assert!(matches!(full, Err(Error::Io { cause, .. }) if cause.kind() == io::ErrorKind::StorageFull));
        assert_eq!(fs::read(&file).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
