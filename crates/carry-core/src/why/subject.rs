//! Reads what a question is about: a line, a file or a commit.

use std::fs;
use std::path::Path;

use crate::error::{Error, Result};
use crate::plugin::Commit;
use crate::project::Project;
use crate::recall::{path_from_root, working_path};
use crate::text::counted;

/// A larger file is not compared line by line.
const LARGEST: u64 = 8 << 20;

pub(super) enum Subject {
    /// A path from the project's root, the file's text, and a line counted from 0.
    Line(String, String, usize),
    /// A path, and the file's text if it is small enough and has any.
    File(String, String),
    Commit(Commit),
}

impl Subject {
    pub(super) fn parse(project: &Project, text: &str) -> Result<Self> {
        if text.trim().is_empty() {
            return Err(Error::external("name a file, a line as FILE:LINE, or a commit"));
        }
        let is_file = |name: &str| working_path(project, Path::new(name)).is_file();
        if is_file(text) {
            return Ok(Self::File(path_from_root(project, Path::new(text))?, read(project, text).unwrap_or_default()));
        }
        // Compilers and editors put a column after the line.
        let with_line = split_number(text);
        let with_column = with_line.and_then(|(rest, _)| split_number(rest));
        if let Some((file, line)) = with_line.into_iter().chain(with_column).find(|(file, _)| is_file(file)) {
            let (path, content) = (path_from_root(project, Path::new(file))?, read(project, file)?);
            let count = content.lines().count();
            return match line.parse() {
                Ok(number) if (1..=count).contains(&number) => Ok(Self::Line(path, content, number - 1)),
                _ => Err(Error::invalid(
                    file,
                    format!("there is no line {line}; the file has {}", counted(count, "line")),
                )),
            };
        }
        if let Some(repository) = &project.repository
            && let Some(commit) = repository.commit_named(text)?
        {
            return Ok(Self::Commit(commit));
        }
        Err(match with_column.or(with_line) {
            _ if working_path(project, Path::new(text)).is_dir() => Error::invalid(text, "it is a folder, not a file"),
            Some((file, _)) => Error::invalid(file, "there is no such file"),
            None if project.repository.is_none() => {
                Error::invalid(text, "there is no such file, and no git repository")
            }
            None => Error::invalid(text, "there is no such file or commit"),
        })
    }
}

/// Splits at the last colon, so that a drive's stays with its path.
fn split_number(text: &str) -> Option<(&str, &str)> {
    text.rsplit_once(':').filter(|(_, number)| !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit()))
}

fn read(project: &Project, name: &str) -> Result<String> {
    let path = working_path(project, Path::new(name));
    if fs::metadata(&path).map_err(Error::io(name))?.len() > LARGEST {
        return Err(Error::invalid(name, "it is over 8 MiB, which is too large to follow a line in"));
    }
    let bytes = fs::read(&path).map_err(Error::io(name))?;
    if bytes.contains(&0) {
        return Err(Error::invalid(name, "it is a binary file, which has no lines"));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drive_is_no_line() {
        assert_eq!(split_number(r"C:\shop\cart.py:12"), Some((r"C:\shop\cart.py", "12")));
        assert_eq!([r"C:\shop\cart.py", "cart.py:", "cart.py:-1"].map(split_number), [None; 3]);
    }
}
