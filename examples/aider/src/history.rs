//! Finds the chats in `.aider.chat.history.md`, to which aider appends every run in a repository.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{self, Path, PathBuf};

use carry_core::{Error, Host, Locator, Result, Session, Source, Timestamp, Transcript};

use crate::chat;

const FILE: &str = ".aider.chat.history.md";
const HEADING: &str = "# aider chat started at ";

pub(crate) struct History;

impl Source for History {
    /// aider has no central store, so only the working folder's repository is looked in.
    fn roots(&self, host: &Host) -> Vec<PathBuf> {
        let cwd = host.path_var("PWD");
        let root = cwd.as_deref().map(|cwd| cwd.ancestors().find(|up| up.join(".git").exists()).unwrap_or(cwd));
        Vec::from_iter(root.map(|root| root.join(FILE)))
    }

    fn discover(&self, host: &Host) -> Vec<Result<Locator>> {
        match self.roots(host).first().map(|path| locate(path)) {
            Some(Ok(chats)) => chats.into_iter().map(Ok).collect(),
            Some(Err(Error::Io { cause, .. })) if cause.kind() == ErrorKind::NotFound => Vec::new(),
            Some(Err(error)) => vec![Err(error)],
            None => Vec::new(),
        }
    }

    fn describe(&self, _: &Host, locator: &Locator) -> Result<Option<Session>> {
        let (mut session, text) = open(locator)?;
        session.first_prompt = chat::first_request(&text);
        Ok(session.first_prompt.is_some().then_some(session))
    }

    fn read(&self, _: &Host, locator: &Locator, transcript: &mut Transcript) -> Result<()> {
        let (session, text) = open(locator)?;
        *transcript.session_mut() = session;
        chat::read(&text, transcript);
        Ok(())
    }

    /// A file that is named stands for its last chat in which something was asked.
    fn recognize(&self, host: &Host, path: &Path) -> Option<Locator> {
        let mut head = Vec::new();
        File::open(path).ok()?.take(100).read_to_end(&mut head).ok()?;
        String::from_utf8_lossy(&head).contains(HEADING).then_some(())?;
        locate(path).ok()?.into_iter().rfind(|chat| matches!(self.describe(host, chat), Ok(Some(_))))
    }
}

/// Each chat's time of start, as written, and its text. Runs that began in the same second are one chat.
fn chats(path: &Path) -> Result<Vec<(String, String)>> {
    let bytes = fs::read(path).map_err(Error::io(path))?;
    let mut chats: Vec<(String, String)> = Vec::new();
    for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines() {
        match (line.strip_prefix(HEADING).map(str::trim), chats.last_mut()) {
            (Some(start), Some((last, _))) if start == last => {}
            (Some(start), _) => chats.push((start.to_owned(), String::new())),
            (None, Some((_, text))) => text.extend([line, "\n"]),
            (None, None) => {}
        }
    }
    Ok(chats)
}

/// Equal locators promise equal content, and a chat only grows. Only the last can have changed with the file.
fn locate(path: &Path) -> Result<Vec<Locator>> {
    let file = Locator::of_file(path, &fs::metadata(path).map_err(Error::io(path))?);
    let chats = chats(path)?;
    let locators = chats.iter().enumerate().map(|(at, (start, text))| {
        let mut locator = file.clone();
        locator.modified = local_time(start).filter(|_| at + 1 < chats.len()).unwrap_or(file.modified);
        locator.key = Some(start.clone());
        locator.bytes = text.len() as u64;
        locator
    });
    Ok(locators.collect())
}

fn open(locator: &Locator) -> Result<(Session, String)> {
    let chat = chats(&locator.path)?.into_iter().find(|(start, _)| locator.key.as_ref() == Some(start));
    let (start, text) = chat.ok_or_else(|| Error::invalid(&locator.path, "the chat is no longer in this file"))?;
    let id = start.replace(['-', ':'], "").replace(' ', "-");
    let mut session = Session::new(crate::ID, id, locator.clone());
    session.cwd = path::absolute(&locator.path).ok().and_then(|file| Some(file.parent()?.to_owned()));
    session.created = local_time(&start).unwrap_or(locator.modified);
    session.model = chat::model(&text);
    Ok((session, text))
}

/// aider writes the local time, without its zone.
fn local_time(text: &str) -> Option<Timestamp> {
    let time = jiff::tz::TimeZone::system().to_timestamp(text.parse().ok()?).ok()?;
    Some(Timestamp::from_millis(time.as_millisecond()))
}
