//! Long random strings that the user typed and gave no other role.

use std::ops::Range;

use super::Line;
use crate::secrets::looks::{Look, is_hex, is_scrambled, look};
use crate::secrets::value;
use crate::secrets::words::{Word, words_after};
use crate::text::{ends_with_any, is_listed, words_backwards};
use crate::vocabulary::is_common;

/// A shorter string is more often an id, and a longer one is data.
const LENGTHS: Range<usize> = 20..400;
/// Words that say what else a random string is.
const ROLES: &str = "id ids identifier uid uuid guid ulid cid sid hash hashes sha md checksum digest etag integrity fingerprint signature commit commits \
    revision rev change ref branch tag build job run workflow pipeline deployment deploy release version container image pod node \
    instance volume trace span request req transaction tx order invoice customer price product plan subscription charge payment event \
    message thread session conversation task ticket issue record row document doc sheet spreadsheet folder file bucket object video \
    playlist channel project org organization workspace team tenant user account item entry asset cursor nonce slug address wallet \
    contract mint public pubkey publishable ssh-rsa ssh-ed rsa ed base class function variable named called checkpoint snapshot \
    sequence string text example sample input output fixture revert cherry-pick checkout";
/// How a vendor marks a key, where `cus_` and `req_` mark an id.
const KEY_PREFIXES: &str = "sk rk ak key api apikey token tok pat secret sec live prod auth access";

pub(super) fn find(text: &str, lines: &[Line], after: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let question = after.trim_end().rsplit(['\n', '.']).next().filter(|last| last.ends_with('?') && last.len() < 400);
    let is_asked_for = || question.is_some_and(|question| words_after(question, 0).any(|word| is_role(word.text)));
    let may_have_key = |line: &Line| {
        !line.text.contains(' ') || line.text.split(' ').any(|word| word.len() >= LENGTHS.start && is_scrambled(word))
    };
    for (number, line) in lines.iter().enumerate().filter(|(_, line)| line.text.len() >= 8 && may_have_key(line)) {
        for (index, word) in line.words().iter().enumerate() {
            let is_whole_message = lines.len() == 1 && line.words().len() == 1;
            if !is_key(word.text, is_whole_message) || (is_asked_for() && line.words().len() <= 3) {
                continue;
            }
            let is_free = if line.words().len() > 1 {
                let is_argument = index > 0 && line.words()[index - 1].text.starts_with("--");
                !line.is_pasted && !is_argument && !has_role(line.words(), index) && !is_in_code(text, word)
            } else {
                // A line among others of its kind is part of a list or of an encoded file.
                let previous = number.checked_sub(1).map(|number| &lines[number]);
                let is_among = |other: &Line| {
                    other.is_pasted == line.is_pasted
                        && (line.is_pasted || other.only_word().is_some() && other.text.len() >= 60)
                };
                let is_item = text[..word.range.start].ends_with("  \"") || word.punctuation.contains(',');
                !is_item
                    && !previous.into_iter().chain(lines.get(number + 1)).any(is_among)
                    && previous
                        .is_none_or(|previous| !previous.words().iter().rev().take(4).any(|word| is_role(word.text)))
            };
            // What the assistant has shown in the open is something that it knows by that name.
            if is_free && !after.contains(word.text) {
                found.push(word.range.clone());
            }
        }
    }
    found
}

fn is_key(word: &str, is_whole_message: bool) -> bool {
    if !(if is_whole_message { 8..LENGTHS.end } else { LENGTHS }).contains(&word.len()) || look(word) != Look::Odd {
        return false;
    }
    if word.len() < LENGTHS.start {
        return word.trim_end_matches(['?', '!']).contains(['!', '#', '$', '%', '^', '&', '*', '@']);
    }
    if is_hex(word) {
        // Commits, checksums and ids have other lengths, or come with a word for what they are.
        return is_whole_message
            && word.len() >= 32
            && !value::is_hash(word)
            && !value::is_uuid(word)
            && !word.starts_with("0x");
    }
    let parts: Vec<_> = word.split(['-', '_', '/', '.', ':']).collect();
    let is_word = |part: &str| part.len() >= 2 && part.bytes().all(|byte| byte.is_ascii_lowercase());
    let names = parts.iter().take_while(|part| is_word(part)).count();
    let is_marked = parts[..names].iter().any(|part| is_listed(part, KEY_PREFIXES)) && parts[0] != "pk";
    let has_name = names > 0 && (parts[0].len() > 2 || is_common(parts[0]) || word.as_bytes()[parts[0].len()] == b'_');
    let is_sortable_id = word.len() == 26 && word.starts_with('0') && !word.contains(char::is_lowercase);
    let is_public = word.starts_with("AAAA") || word.starts_with("sha") || (word.starts_with("Qm") && word.len() == 46);
    let has_hex_part = parts.iter().any(|part| part.len() >= 8 && is_hex(part));
    let is_token = word.bytes().all(|byte| byte.is_ascii_graphic() && !b"()[]{}<>\\\"',;".contains(&byte))
        && !word.trim_end_matches('=').contains('=');
    let longest =
        word.split(|sign: char| !sign.is_ascii_alphanumeric()).max_by_key(|run| run.len()).unwrap_or_default();
    is_token
        && longest.len() >= 10
        && (is_marked && longest.len() >= LENGTHS.start || !has_name && !has_hex_part)
        && !is_sortable_id
        && !is_public
}

/// Whether the words around the one at `index` say that it is an id, a hash or the like.
pub(super) fn has_role(words: &[Word], index: usize) -> bool {
    let before =
        words[..index].iter().rev().filter(|word| !word.is("is was the a this that of for with = : - # number"));
    let after = words[index + 1..].iter().filter(|word| !word.is("is was the a my our as")).take(1);
    let is_clause_end = words[index].ends_clause();
    before.take(1).chain(after.filter(|_| !is_clause_end)).any(|word| is_role(word.text) && !word.is("user account"))
        || words[..index]
            .iter()
            .rev()
            .take(6)
            .take_while(|word| !word.punctuation.contains([',', '.']))
            .any(|word| word.is("id ids hash checksum commit sha public"))
}

pub(super) fn is_role(word: &str) -> bool {
    let last = words_backwards(word).next().unwrap_or_default();
    word.len() <= 32 && (is_listed(last, ROLES) || is_listed(last.trim_end_matches('s'), ROLES))
}

/// Whether it is the value of a field or an argument, whose name gives it its role.
fn is_in_code(text: &str, word: &Word) -> bool {
    let before = text[..word.range.start].trim_end_matches(['"', '\'', '`']);
    ends_with_any(before.trim_end_matches(' '), &["=", "\":", "':", "(", "["]) && !before.ends_with(" (")
}
