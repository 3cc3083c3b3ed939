//! Gives the records of a session file, whether that is JSON Lines or one indented JSON document.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use carry_core::{Error, Result};

use super::record::Record;
use crate::kit::jsonl::{Lines, Lost};

/// A larger message in a document is skipped and counted.
const MESSAGE_BYTES: usize = 128 << 20;

/// Whether the file's first line is a lone brace. A document on one line reads as JSON Lines.
pub(super) fn is_indented(path: &Path) -> bool {
    let mut start = Vec::new();
    _ = File::open(path).and_then(|file| file.take(64).read_to_end(&mut start));
    let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start).trim_ascii_start();
    matches!(start, [b'{', b'\n' | b'\r', ..])
}

/// Gives each record to `each`, with its text, until that returns true.
pub(super) fn until(path: &Path, mut each: impl FnMut(&Record, &str) -> bool) -> Result<Lost> {
    let each = |text: &str| Record::parse(text).map(|record| each(&record, text));
    if !is_indented(path) {
        return Lines::open(path)?.until(each);
    }
    File::open(path).and_then(|file| split(BufReader::with_capacity(64 << 10, file), each)).map_err(Error::io(path))
}

/// Whether the file starts like a session of Gemini CLI. Without its header, it is known by messages of the type
/// `gemini`.
pub(super) fn is_ours(path: &Path) -> bool {
    let mut records = 0;
    let mut ours = false;
    _ = until(path, |record, _| {
        records += 1;
        ours = record.is_header() && record.project_hash.exists()
            || record.r#type.word() == "gemini" && record.id.exists()
            || record.set.is_some();
        ours || records >= 50
    });
    ours
}

/// The id in the file's header.
pub(super) fn session_id(path: &Path) -> Option<String> {
    let mut id = None;
    let may_come_last = is_indented(path);
    _ = until(path, |record, _| {
        id = record.session_id.string();
        id.is_some() || !may_come_last
    });
    id
}

/// Cuts a document into the header so far, each message, and the whole header. So one message is in memory at a time,
/// and a file that breaks off gives all that came before.
fn split(mut input: impl BufRead, mut each: impl FnMut(&str) -> serde_json::Result<bool>) -> io::Result<Lost> {
    let mut header = Vec::new();
    let mut message = Vec::new();
    let mut lost = Lost::default();
    let mut depth = 0_usize;
    let mut in_list = false;
    let mut in_string = false;
    let mut escaped = false;
    let mut offer = |record: &[u8], lost: &mut Lost| {
        if record.len() >= MESSAGE_BYTES {
            lost.oversized += 1;
            return false;
        }
        each(&String::from_utf8_lossy(record)).inspect_err(|_| lost.damaged += 1).unwrap_or(false)
    };
    loop {
        let chunk = input.fill_buf()?;
        let Some(&byte) = chunk.first() else { break };
        // A string's plain text and a line's indent are taken in one step.
        let run = match (in_string, escaped) {
            (true, false) => memchr::memchr3(b'"', b'\\', b'\n', chunk),
            (true, true) => Some(1),
            (false, _) => chunk.iter().position(|byte| *byte != b' '),
        };
        let length = run.unwrap_or(chunk.len()).max(1);
        let is_structure = !in_string;
        (in_string, escaped) = match byte {
            // No string holds a raw line break, so a lost quote spoils only its own line.
            b'\n' => (false, false),
            b'"' if !escaped => (!in_string, false),
            b'\\' => (in_string, in_string && !escaped),
            _ => (in_string, false),
        };
        let opens = is_structure && b"{[".contains(&byte);
        let closes = is_structure && b"}]".contains(&byte);
        depth += usize::from(opens);
        let record = if in_list && depth > 2 { &mut message } else { &mut header };
        let is_padding = is_structure && (byte <= b' ' || depth == 0 || in_list && depth == 2 && !closes);
        if !is_padding && record.len() < MESSAGE_BYTES {
            record.extend(&chunk[..length]);
        }
        input.consume(length);
        let stop = match depth {
            2 if opens && header.ends_with(br#""messages":["#) => {
                in_list = true;
                offer(&[&header[..], b"]}"].concat(), &mut lost)
            }
            3 if closes && in_list => offer(&std::mem::take(&mut message), &mut lost),
            1 if closes => offer(&std::mem::take(&mut header), &mut lost),
            _ => false,
        };
        if stop {
            return Ok(lost);
        }
        depth = depth.saturating_sub(usize::from(closes));
        in_list &= depth >= 2;
    }
    lost.damaged += u64::from(depth > 0);
    Ok(lost)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn records(document: &str) -> (Vec<String>, u64) {
        let mut records = Vec::new();
        // So small a buffer that strings and escapes straddle its end.
        let lost = split(BufReader::with_capacity(3, document.as_bytes()), |record| {
            serde_json::from_str::<serde_json::Value>(record)?;
            records.push(record.to_owned());
            Ok(false)
        });
        (records, lost.unwrap().damaged)
    }

    #[test]
    fn a_document_is_cut_into_its_messages_as_far_as_it_goes() {
        let document =
            "{\n \"a\": [{}],\n \"messages\": [\n {\"t\": \"} \\\" \\\\\"},\n {\"messages\": [{}]}\n ], \"z\": 1}";
        let expected = [
            r#"{"a":[{}],"messages":[]}"#,
            r#"{"t":"} \" \\"}"#,
            r#"{"messages":[{}]}"#,
            r#"{"a":[{}],"messages":[],"z":1}"#,
        ];
        assert_eq!(records(document), (expected.map(String::from).to_vec(), 0));
        assert_eq!(records(&document[..document.len() - 16]), (expected.map(String::from)[..2].to_vec(), 1));
    }
}
