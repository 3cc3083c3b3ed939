//! Checks a [`Source`] on files that are damaged, in a series that is the same on every run.

use std::fs;
use std::path::Path;

use carry_core::{Host, Provider, Session, Source};

use super::reading::{is_at, listed, read};
use super::{Checked, Scratch, breach, guarded};

const ROUNDS: usize = 32;

/// Values and bytes at which parsers go wrong.
const HAZARDS: &[&[u8]] = &[
    b"null",
    b"-1",
    b"18446744073709551615",
    b"1e999",
    b"[]",
    b"[[null]]",
    b"{}",
    b"\"\"",
    b"\"../..\"",
    br#""\ud83d""#,
    "\"é😀é😀é😀é😀é😀é😀é😀é😀\"".as_bytes(),
    b"\0\0\0",
    b"\xff\xc3",
    b"\r\n",
    b"\"",
    b"\\",
];

pub(super) fn damaged_files(provider: &dyn Provider, scratch: &Scratch) -> Checked {
    let Some(source) = provider.source() else { return Ok(()) };
    let host = &scratch.host;
    let sessions = listed(source, &scratch.host)?;
    let roots = source.roots(&scratch.host);
    let mut files = Vec::from_iter(scratch.files()?);
    files.retain(|(path, _)| roots.iter().any(|root| path.starts_with(root)));
    let mut dice = Dice(1);
    for (round, (path, whole)) in files.iter().cycle().take(ROUNDS.max(files.len())).enumerate() {
        let mut content = whole.clone();
        for _ in 0..1 << dice.below(6) {
            damage(&mut content, &mut dice);
        }
        fs::write(path, &content).map_err(breach)?;
        if let Err(cause) = guarded(|| survives(source, host, path, &sessions, round)) {
            let kept = tempfile::Builder::new().prefix("carry-damaged-").tempfile().map_err(breach)?;
            fs::write(&kept, content).map_err(breach)?;
            let name = path.strip_prefix(host.home()).unwrap_or(path);
            let kept = kept.keep().map_err(breach)?.1;
            return Err(format!("in round {round}, with {} changed to {}, {cause}", name.display(), kept.display()));
        }
        fs::write(path, whole).map_err(breach)?;
    }
    Ok(())
}

/// Does all that carry does with a store in which `damaged` lies. Errors are allowed.
fn survives(source: &dyn Source, host: &Host, damaged: &Path, before: &[Session], round: usize) -> Checked {
    let is_own = before.iter().any(|session| session.locator.path == damaged);
    // A file that is no session's own may be used by any of them, so each round reads a different session.
    let chosen = before.get(round % before.len().max(1)).filter(|_| !is_own);
    let mut ids = Vec::new();
    for locator in source.discover(host).into_iter().flatten() {
        let unchanged = before.iter().find(|session| is_at(session, &locator) && locator.path != damaged);
        if let Some(session) = unchanged.filter(|session| Some(*session) != chosen) {
            ids.push(session.id.clone());
            continue;
        }
        let described = source.describe(host, &locator).ok().flatten();
        ids.extend(described.as_ref().map(|session| session.id.clone()));
        source.text_files(host, &locator);
        _ = read(source, host, &described.unwrap_or_else(|| Session::new("", "", locator)));
    }
    source.recognize(host, damaged);
    let hidden = before.iter().find(|other| is_own && other.locator.path != damaged && !ids.contains(&other.id));
    hidden.map_or(Ok(()), |other| Err(format!("the session `{}`, in another file, is no longer listed", other.id)))
}

fn damage(content: &mut Vec<u8>, dice: &mut Dice) {
    let at = dice.below(content.len() + 1);
    let next = |from: usize, bytes: &[u8]| {
        content.iter().skip(from).position(|byte| bytes.contains(byte)).map_or(content.len(), |offset| from + offset)
    };
    let line = next(at, b"\n");
    let value = content.len().min(next(at, b":") + 1);
    let hazard = HAZARDS[dice.below(HAZARDS.len())].to_vec();
    let (range, replacement) = match dice.below(16) {
        0 => (at..content.len(), Vec::new()),
        1 => (at..line, Vec::new()),
        2 | 3 => (line..next(line + 1, b"\n"), Vec::new()),
        4 | 5 => {
            let elsewhere = next(dice.below(content.len() + 1), b"\n");
            (elsewhere..elsewhere, content[line..next(line + 1, b"\n")].to_vec())
        }
        6 | 7 => (at..content.len().min(at + hazard.len()), hazard),
        8 | 9 => (at..at, "é".into()),
        _ => (value..next(value, b",}\n"), hazard),
    };
    content.splice(range, replacement);
}

/// A linear congruential generator.
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % limit
    }
}
