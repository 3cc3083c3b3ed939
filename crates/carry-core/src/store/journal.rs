//! A file of tables, a row to a line. A change is appended, and reading the file merges its rows.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::files::{private_file, write_with};
use crate::model::Timestamp;
use crate::record::{Fact, Holds, Stamp, Tables, Version};
use crate::text::counted;

/// A file may have this many outdated lines beyond as many as it has current ones, before it is written anew.
const SLACK: usize = 200;

/// Tables, with what is needed to add to the file that they were read from.
#[derive(Clone)]
pub(super) struct Journal<T: Tables> {
    pub(super) tables: Arc<T>,
    /// The rows of `tables` that are not in the file yet.
    unsaved: Vec<T::Row>,
    /// Whether the file has words that must not stay in it, as those of a fact that has been removed.
    has_old_words: bool,
    lines: usize,
    /// Lines that are no row. They stay in the file.
    pub(super) damaged: Vec<Vec<u8>>,
    /// Whether the file ends inside a line, as after a kill, so that nothing can be appended.
    is_unfinished: bool,
}

impl<T: Tables> Default for Journal<T> {
    fn default() -> Self {
        Self::of(T::default())
    }
}

impl<T: Tables> Journal<T> {
    /// A file that is missing has no rows.
    pub(super) fn read(path: &Path) -> Result<Self> {
        match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            file => file.and_then(|file| Self::parse(BufReader::with_capacity(1 << 16, file))).map_err(Error::io(path)),
        }
    }

    pub(super) fn parse(content: impl BufRead) -> io::Result<Self> {
        let mut journal = Self::default();
        let mut tables = T::default();
        for_each_line(content, |line| {
            journal.lines += 1;
            journal.is_unfinished = !line.ends_with(b"\n");
            match parse_line(line) {
                Some(Ok(row)) => tables.insert(row),
                // It is still being written, or its writer was killed. Either way it has not been committed.
                Some(Err(error)) if error.is_eof() && journal.is_unfinished => {}
                Some(Err(_)) => journal.damaged.push(line.trim_ascii_end().to_owned()),
                None => {}
            }
        })?;
        Ok(Self { tables: Arc::new(tables), ..journal })
    }

    /// Tables that come from no file.
    pub(super) fn of(tables: T) -> Self {
        Self {
            tables: Arc::new(tables),
            unsaved: Vec::new(),
            has_old_words: false,
            lines: 0,
            damaged: Vec::new(),
            is_unfinished: false,
        }
    }

    /// Records a fact, and says whether that changed anything.
    pub(super) fn put<F: Fact>(&mut self, fact: F, stamp: &Stamp) -> bool
    where
        T: Holds<F>,
    {
        self.add(self.tables.table().version_with(fact, stamp))
    }

    /// Gives a fact that it has other content, and leaves it whose it is.
    pub(super) fn revise<F: Fact>(&mut self, fact: F, time: Timestamp)
    where
        T: Holds<F>,
    {
        self.add(self.tables.table().revised_version(fact, time));
    }

    /// Puts other tables in the place of its own. The next save writes the file anew.
    pub(super) fn replace(&mut self, tables: T) {
        self.tables = Arc::new(tables);
        self.has_old_words = true;
    }

    pub(super) fn remove<F: Fact>(&mut self, id: &F::Id, stamp: &Stamp)
    where
        T: Holds<F>,
    {
        self.has_old_words |= self.add(self.tables.table().version_without(id, stamp));
    }

    fn add<F: Fact>(&mut self, version: Option<Version<F>>) -> bool
    where
        T: Holds<F>,
    {
        let Some(row) = version.map(T::row) else { return false };
        Arc::make_mut(&mut self.tables).insert(row.clone());
        self.unsaved.push(row);
        true
    }

    /// Has the next save leave out the lines of outdated versions.
    pub(super) fn drop_old_lines(&mut self) {
        self.has_old_words |= self.lines > 0;
    }

    /// Changes the text of the lines that are no row. That reaches the file when it is next written anew.
    pub(super) fn change_damaged(&mut self, change: impl Fn(&str) -> String) {
        for line in &mut self.damaged {
            let text = String::from_utf8_lossy(line);
            let changed = change(&text);
            if changed != text {
                *line = changed.into_bytes();
            }
        }
    }

    /// The rows that are not in the file yet.
    pub(super) fn unsaved(&self) -> &[T::Row] {
        &self.unsaved
    }

    /// Brings the file up to date with the rows that `belong` in it. It must be as it was read.
    pub(super) fn save(&mut self, path: &Path, belong: fn(&T::Row) -> bool) -> Result<()> {
        self.unsaved.retain(belong);
        if self.unsaved.is_empty() && !self.has_old_words {
            return Ok(());
        }
        let is_bloated = self.lines + self.unsaved.len() > 2 * self.tables.row_count() + SLACK;
        if self.lines == 0 || self.has_old_words || self.is_unfinished || is_bloated {
            return self.rewrite(path, belong);
        }
        let append = || {
            let mut content = Vec::new();
            write_rows(&mut content, self.unsaved.iter().cloned())?;
            let mut file = private_file().append(true).open(path)?;
            let length = file.metadata()?.len();
            // A full disk must not leave a part of the change.
            file.write_all(&content).inspect_err(|_| _ = file.set_len(length))?;
            file.sync_data()
        };
        append().map_err(Error::io(path))?;
        self.lines += std::mem::take(&mut self.unsaved).len();
        Ok(())
    }

    /// Replaces the file with one that has only the current rows that `belong` in it.
    pub(super) fn rewrite(&mut self, path: &Path, belong: fn(&T::Row) -> bool) -> Result<()> {
        write_with(path, |out| {
            for line in &self.damaged {
                out.write_all(line)?;
                out.write_all(b"\n")?;
            }
            write_rows(out, self.tables.rows().filter(belong))
        })?;
        let lines = self.damaged.len() + self.tables.row_count();
        *self = Self { tables: Arc::clone(&self.tables), damaged: self.damaged.clone(), lines, ..Self::default() };
        Ok(())
    }

    /// What to tell the user about lines that could not be read.
    pub(super) fn warning(&self, path: &Path) -> Option<String> {
        let lines = counted(self.damaged.len(), "damaged line");
        (!self.damaged.is_empty()).then(|| Error::invalid(path, format!("passed over {lines}")).to_string())
    }
}

/// Calls `take` with each line, line feed included.
fn for_each_line(mut content: impl BufRead, mut take: impl FnMut(&[u8])) -> io::Result<()> {
    let mut line = Vec::new();
    while content.read_until(b'\n', &mut line)? > 0 {
        take(&line);
        line.clear();
    }
    Ok(())
}

/// `None` for a blank line. An editor may have saved the file with a byte order mark.
pub(super) fn parse_line<T: DeserializeOwned>(line: &[u8]) -> Option<serde_json::Result<T>> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    // Checking the whole line once is quicker than having the parser check each of its strings.
    let parse = || str::from_utf8(line).map_or_else(|_| serde_json::from_slice(line), serde_json::from_str);
    (!line.trim_ascii().is_empty()).then(parse)
}

fn write_rows(out: &mut dyn Write, rows: impl Iterator<Item = impl Serialize>) -> io::Result<()> {
    for row in rows {
        serde_json::to_writer(&mut *out, &row)?;
        out.write_all(b"\n")?;
    }
    Ok(())
}
