//! Changes several files together or not at all.

use std::path::{Path, PathBuf};
use std::{fs, io};

use carry_core::integration::Action;
use carry_core::internal::write_atomically;
use carry_core::{Error, Result};

/// One file's change. `None` is no file.
pub(super) struct Step {
    path: PathBuf,
    before: Option<String>,
    after: Option<String>,
}

impl Step {
    /// Refuses a read-only file or a broken link. Replacing either by a rename would work, but its owner does not want
    /// that.
    pub(super) fn new(path: &Path, before: Option<String>, after: Option<String>) -> Result<Self> {
        match fs::metadata(path) {
            Ok(metadata) if metadata.permissions().readonly() => Err(Error::invalid(path, "the file is read-only")),
            Err(_) if path.is_symlink() => Err(Error::invalid(path, "the link leads to no file")),
            _ => Ok(Self { path: path.to_owned(), before, after }),
        }
    }

    fn take(&self) -> Result<()> {
        if read_text(&self.path)? != self.before {
            return Err(Error::invalid(&self.path, "another program is changing the file; try again"));
        }
        put(&self.path, self.after.as_deref())
    }
}

/// Takes every step, or takes back those before the one that fails.
pub(super) fn commit(steps: &[Step]) -> Result<()> {
    let mut new_folders: Vec<&Path> = steps.iter().flat_map(|step| missing_folders(&step.path)).collect();
    new_folders.sort_by(|a, b| b.cmp(a));
    for (done, step) in steps.iter().enumerate() {
        if let Err(error) = step.take() {
            // The first error is the one to report, whatever else fails now.
            for step in steps[..done].iter().rev() {
                let _ = put(&step.path, step.before.as_deref());
            }
            for folder in new_folders {
                let _ = fs::remove_dir(folder);
            }
            return Err(error);
        }
    }
    Ok(())
}

/// The folders that writing `file` would create.
pub(super) fn missing_folders(file: &Path) -> impl Iterator<Item = &Path> {
    file.ancestors().skip(1).take_while(|folder| !folder.exists())
}

/// The text that `action` has to work on.
pub(super) fn read(path: &Path, action: &Action) -> Result<Option<String>> {
    if matches!(action, Action::Generated) { Ok(None) } else { read_text(path) }
}

pub(super) fn read_text(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some).map_err(Error::io(path)),
    }
}

fn put(path: &Path, content: Option<&str>) -> Result<()> {
    match content {
        Some(content) => write_atomically(path, content.as_bytes()),
        None => fs::remove_file(path).map_err(Error::io(path)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_that_fails_takes_back_those_before_it() {
        let folder = tempfile::tempdir().unwrap();
        let [old, new, raced] = ["old", "a/b/new", "raced"].map(|name| folder.path().join(name));
        let text = |text: &str| Some(text.to_owned());
        fs::write(&old, "one").unwrap();
        let steps = [(&old, text("one")), (&new, None), (&raced, None)]
            .map(|(path, before)| Step::new(path, before, text("two")).unwrap());
        fs::write(&raced, "theirs").unwrap();

        assert!(commit(&steps).unwrap_err().to_string().contains("another program"));
        assert_eq!((read_text(&old).unwrap(), read_text(&raced).unwrap()), (text("one"), text("theirs")));
        assert!(!folder.path().join("a").exists());
    }
}
