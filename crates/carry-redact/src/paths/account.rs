//! The account's name, where it plainly is that. People are called `dev`, `admin` and `mark`, so the word alone proves
//! nothing.

use std::ops::Range;

use memchr::memmem::Finder;

use super::folder::name_goes_on;
use crate::edit::Edit;
use crate::text::{byte, byte_before, eat, is_listed, skip, skip_back, skip_blanks, starts_word};

#[derive(Clone, Debug)]
pub(super) struct Account {
    name: String,
    /// Finds the name up to its first dot or space, which a flattened path writes as a dash.
    first_word: Finder<'static>,
}

impl Account {
    pub(super) fn new(name: &str) -> Self {
        let first_word = name.split(['.', ' ', '_']).next().filter(|word| !word.is_empty()).unwrap_or(name);
        Self { name: name.to_owned(), first_word: Finder::new(first_word).into_owned() }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn find(&self, text: &str, edits: &mut Vec<Edit>) {
        for start in self.first_word.find_iter(text.as_bytes()) {
            let name = start..start + self.name.len();
            let Some(found) = text.get(name.clone()) else { continue };
            let is_alike = found
                .bytes()
                .zip(self.name.bytes())
                .all(|(here, wanted)| here == wanted || (here == b'-' && !wanted.is_ascii_alphanumeric()));
            if !is_alike
                || !starts_word(text, start)
                || byte(text, name.end).is_ascii_alphanumeric()
                || text[..start].ends_with('<')
            {
                continue;
            }
            let is_whole = found == self.name && (!name_goes_on(&text[name.end..]) || byte(text, name.end) == b'@');
            if is_in_flattened_path(&text[..start]) || (is_whole && is_account(text, &name)) {
                edits.push(Edit::text(name, "<user>"));
            }
        }
    }
}

/// `-home-ada-shop` and `C--Users-ada-shop`, as assistants name a project's folder.
fn is_in_flattened_path(before: &str) -> bool {
    before.ends_with("-Users-") || before.strip_suffix("-home-").is_some_and(|rest| starts_word(before, rest.len()))
}

fn is_account(text: &str, name: &Range<usize>) -> bool {
    let line = &text[skip_back(text, name.start, 160, |byte| byte != b'\n')..name.start];
    let line = line.rsplit("\\n").next().filter(|_| !line.contains("Users\\")).unwrap_or(line);
    is_home_in_other_path(line)
        || is_variable(line)
        || is_at_host(text, line, name.end)
        || is_in_listing(text, line, name.end)
        || is_in_identity(text, line, name)
}

/// `/mnt/backup/home/ada`, `%2FUsers%2Fada`, `/tmp/pytest-of-ada`.
fn is_home_in_other_path(line: &str) -> bool {
    let path = line.rsplit([' ', '"', '\'', '`', '(']).next().unwrap_or(line);
    let parent = path.strip_suffix("%2F").unwrap_or_else(|| path.trim_end_matches(['/', '\\']));
    let above = ["home", "Users", "run/media", "var/mail"].iter().find_map(|homes| parent.strip_suffix(homes));
    let is_home =
        parent.len() < path.len() && above.is_some_and(|above| above.ends_with(['/', '\\']) || above.ends_with("%2F"));
    (is_home && eat(path, 0, &["./", "http"]).is_none()) || path.ends_with("pytest-of-")
}

/// `USER=ada` or `"LOGNAME": "ada"`.
fn is_variable(line: &str) -> bool {
    let variable = line.trim_end_matches(['"', '\'', '\\', ' ', '=', ':']);
    let start = skip_back(variable, variable.len(), 16, |byte| byte.is_ascii_uppercase() || byte == b'_');
    line[variable.len()..].contains(['=', ':']) && is_listed(&variable[start..], "USER USERNAME LOGNAME SUDO_USER")
}

/// A shell's prompt, or a login to another machine. An e-mail address is neither.
fn is_at_host(text: &str, line: &str, end: usize) -> bool {
    if byte(text, end) != b'@' {
        return false;
    }
    let host = skip(text, end + 1, 64, |byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    let folder = skip(text, skip_blanks(text, host), 128, |byte| byte > b' ' && byte != b']');
    let is_prompt = eat(text, host, &[":~", ":/", ":.", ": ~", " ~", " MINGW"]).is_some()
        || eat(text, folder, &["]$", "]#", " % "]).is_some();
    host > end + 1 && (is_prompt || line.split(' ').any(|word| matches!(word, "ssh" | "scp" | "sftp" | "rsync")))
}

/// The owner and group in `ls -l`, or the first column of `ps`.
fn is_in_listing(text: &str, line: &str, end: usize) -> bool {
    let is_number = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let is_mode =
        |word: &str| (10..=11).contains(&word.len()) && word.bytes().all(|byte| b"-dlbcpsrwxStT@+.".contains(&byte));
    if byte(text, end) != b' ' {
        return false;
    }
    if line.is_empty() {
        let rest = &text[end..skip(text, end, 40, |byte| byte != b'\n')];
        return rest.split_whitespace().take(3).filter(|word| is_number(word)).count() == 3;
    }
    let mut columns = line.split_whitespace().rev();
    line.ends_with(' ') && columns.by_ref().take(2).any(is_number) && columns.next().is_some_and(is_mode)
}

/// What `id` and `whoami` print, a line of `/etc/passwd`, `chown ada:ada` and `~ada/`.
fn is_in_identity(text: &str, line: &str, name: &Range<usize>) -> bool {
    let is_id = line.contains("uid=") && line.ends_with('(') && byte_before(line, line.len() - 1).is_ascii_digit();
    let is_answer = line.is_empty() && text[..name.start].trim_end().ends_with("whoami");
    let is_owner = line.rsplit_once("chown ").is_some_and(|(_, rest)| !rest.trim_start_matches("-R ").contains(' '));
    is_id
        || is_answer
        || is_owner
        || text[name.end..].starts_with(":x:")
        || (line.ends_with('~') && byte(text, name.end) == b'/')
}
