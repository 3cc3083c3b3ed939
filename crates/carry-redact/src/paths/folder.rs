//! One folder, in all the ways that systems and tools spell it.

use std::ops::Range;

use crate::text::{byte, byte_before, ends_with_any, skip, skip_back, starts_word};

/// What stands before a drive's letter in Git Bash, WSL and Cygwin, or in a URL.
const MOUNTS: [&str; 3] = ["/mnt/", "/cygdrive/", "/"];

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Folder {
    /// In lower case.
    drive: Option<u8>,
    /// Whether case is ignored and backslashes separate.
    windows: bool,
    /// Never empty.
    parts: Vec<String>,
}

/// A folder's place in a text.
pub(super) struct Mention<'a> {
    pub(super) range: Range<usize>,
    separator: &'a str,
}

impl Folder {
    /// `None` for a relative path and for the root of a file system.
    pub(super) fn parse(path: &str) -> Option<Self> {
        let path = path.strip_prefix(r"\\?\").unwrap_or(path);
        let mounted = MOUNTS.iter().find_map(|mount| path.strip_prefix(mount).filter(|rest| byte(rest, 1) == b'/'));
        let on_drive = mounted
            .or(Some(path).filter(|path| byte(path, 1) == b':'))
            .filter(|rest| byte(rest, 0).is_ascii_alphabetic());
        let rest = on_drive.map_or(path, |rest| &rest[2..]);
        let windows = on_drive.is_some() || path.starts_with('\\');
        // On macOS these two folders are reached with and without `/private`.
        let rest = rest
            .strip_prefix("/private")
            .filter(|rest| rest.starts_with("/tmp/") || rest.starts_with("/var/"))
            .unwrap_or(rest);
        let parts = rest.split(|letter| letter == '/' || (windows && letter == '\\'));
        let parts: Vec<_> = parts.filter(|part| !matches!(*part, "" | ".")).map(str::to_owned).collect();
        let drive = on_drive.map(|rest| byte(rest, 0).to_ascii_lowercase());
        ((windows || path.starts_with('/')) && !parts.is_empty()).then_some(Self { drive, windows, parts })
    }

    /// The home folder that this one lies in, where its place shows that.
    pub(super) fn home(&self) -> Option<Self> {
        let parts: Vec<_> = self.parts.iter().take(4).map(String::as_str).collect();
        let depth = match parts[..] {
            ["root", ..] if !self.windows => 1,
            [_, "Shared" | "Public", ..] => return None,
            ["home" | "Users" | "users", _, ..] => 2,
            ["var" | "usr" | "export", "home", _, ..] => 3,
            ["wsl$" | "wsl.localhost", _, "home", _] => 4,
            _ => return None,
        };
        Some(Self { parts: self.parts[..depth].to_vec(), ..*self })
    }

    pub(super) fn name(&self) -> &str {
        self.parts.last().map_or("", String::as_str)
    }

    pub(super) fn depth(&self) -> usize {
        self.parts.len()
    }

    /// The folder, if the slash or backslash at `slash` comes before its first part.
    pub(super) fn at<'a>(&self, text: &'a str, slash: usize) -> Option<Mention<'a>> {
        let (mut end, mut separator) = (slash, "");
        for part in &self.parts {
            let next = match text.as_bytes()[end..] {
                [b'/', ..] => end + 1,
                [b'\\', b'/', ..] => end + 2,
                [b'\\', ..] if self.windows => skip(text, end, 8, |byte| byte == b'\\'),
                _ => return None,
            };
            separator = &text[end..next];
            end = self.after_part(text, next, part)?;
        }
        let start = self.start(text, slash)?;
        let is_closing_tag = byte_before(text, start) == b'<' && byte(text, end) == b'>';
        (!name_goes_on(&text[end..]) && !is_closing_tag).then_some(Mention { range: start..end, separator })
    }

    /// Passes over `part`, which a URL or a shell may have escaped.
    fn after_part(&self, text: &str, mut at: usize, part: &str) -> Option<usize> {
        for wanted in part.bytes() {
            let here = byte(text, at);
            at += match here {
                _ if here == wanted || (self.windows && here.eq_ignore_ascii_case(&wanted)) => 1,
                b'\\' if !wanted.is_ascii_alphanumeric() && byte(text, at + 1) == wanted => 2,
                b'%' if u8::from_str_radix(text.get(at + 1..at + 3)?, 16) == Ok(wanted) => 3,
                _ => return None,
            };
        }
        (at <= text.len() && text.is_char_boundary(at)).then_some(at)
    }

    /// Where the path begins, with its drive and any `file://`. `None` if this is the middle of another path.
    fn start(&self, text: &str, slash: usize) -> Option<usize> {
        let before = &text[..slash];
        let with_colon =
            before.strip_suffix(':').or_else(|| before.strip_suffix("%3A")).or_else(|| before.strip_suffix("%3a"));
        let before = match self.drive {
            Some(drive) => {
                let rest = with_colon
                    .unwrap_or(before)
                    .strip_suffix([char::from(drive), char::from(drive.to_ascii_uppercase())])?;
                let unmounted = MOUNTS.iter().find_map(|mount| rest.strip_suffix(mount));
                let unprefixed =
                    || [r"\\\\?\\", r"\\?\"].iter().find_map(|prefix| rest.strip_suffix(prefix)).unwrap_or(rest);
                if rest.ends_with("file://") { rest } else { unmounted.or(with_colon.map(|_| unprefixed()))? }
            }
            None if with_colon.is_some_and(ends_in_drive_letter) => return None,
            None => before.strip_suffix("/private").unwrap_or(before),
        };
        match before.strip_suffix("file://") {
            Some(before) => Some(before.len()),
            None => starts_path(text, before.len()).then_some(before.len()),
        }
    }
}

impl Mention<'_> {
    /// The separators in the rest of a Windows path.
    pub(super) fn later_backslashes(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let mut at = self.range.end;
        std::iter::from_fn(move || {
            let name = at + self.separator.len();
            let goes_on =
                self.separator.starts_with('\\') && text[at..].starts_with(self.separator) && byte(text, name) != b'\\';
            let separator = goes_on.then_some(at..name)?;
            at = skip(text, name, 255, |byte| byte > b' ' && !b"\\/:*?\"<>|'`,;".contains(&byte));
            Some(separator)
        })
    }
}

fn ends_in_drive_letter(text: &str) -> bool {
    text.ends_with(|letter: char| letter.is_ascii_alphabetic()) && starts_word(text, text.len() - 1)
}

fn starts_path(text: &str, at: usize) -> bool {
    match byte_before(text, at) {
        b'.' | b'/' | b'\\' | b'~' | b'}' | b')' | b']' | b'%' => false,
        // Emphasis or a removed line, unless it ends a name or a glob.
        b'-' | b'_' | b'*' => {
            let before = byte_before(text, skip_back(text, at, 4, |byte| b"-_*".contains(&byte)));
            !before.is_ascii_alphanumeric() && before != b'/'
        }
        b'>' => !ends_with_any(&text[..at], &["<user>"]),
        // An option with its value attached, such as `-I/usr/include`.
        letter if letter.is_ascii_alphabetic() && text[..at - 1].ends_with(" -") => true,
        _ => starts_word(text, at) && !text[..at].ends_with(is_spaced_letter_beyond_ascii),
    }
}

fn is_spaced_letter_beyond_ascii(letter: char) -> bool {
    ('\u{80}'..'\u{2000}').contains(&letter) && letter.is_alphanumeric()
}

/// Whether `rest` makes the name before it a longer one: `shop` is not `shop-old`, `shop.bak` or `shop\ 2`.
pub(super) fn name_goes_on(rest: &str) -> bool {
    let rest = rest
        .strip_prefix("\\ ")
        .or_else(|| rest.strip_prefix("%20"))
        .or_else(|| rest.strip_prefix(['.', '+', '@', '~']))
        .unwrap_or(rest);
    rest.trim_start_matches(['-', '_'])
        .starts_with(|letter: char| letter.is_ascii_alphanumeric() || is_spaced_letter_beyond_ascii(letter))
}
