//! Passwords that no grammar ties to their name. It is enough that the user speaks of one nearby.

use std::ops::Range;

use super::strays::has_role;
use super::{ACCOUNTS, Line};
use crate::secrets::cues::{self, Cue, cue};
use crate::secrets::looks::{Look, is_address, is_hex, look, may_be_more_than_plain};
use crate::secrets::sentences::{NAMERS, after_user};
use crate::secrets::words::Word;
use crate::text::is_listed;
use crate::vocabulary::is_common;

/// A list of passwords, or a pasted chat, has them up to so many lines below the word.
const LINES_BELOW: usize = 3;

/// How near a line is to talk of a password.
#[derive(Clone, Copy, PartialEq)]
enum Nearness {
    Far,
    Below,
    Same,
}

pub(super) fn find(text: &str, lines: &[Line]) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut spoken = None;
    for (number, line) in lines.iter().enumerate() {
        if speaks_of_password(text, line) {
            spoken = Some(number);
        }
        let nearness = match spoken.map(|spoken| number - spoken) {
            Some(0) => Nearness::Same,
            Some(1..=LINES_BELOW) => Nearness::Below,
            _ => Nearness::Far,
        };
        let may_have_account = !line.is_pasted && line.text.contains(['/', ':', '@']);
        if (nearness != Nearness::Far || may_have_account) && line.has_more_than_plain_word() {
            for index in 0..line.words().len() {
                found.extend(after_account(text, line, index, nearness).filter(|_| !line.is_pasted));
                found.extend(is_password(line, index, nearness).then(|| line.words()[index].range.clone()));
            }
        }
    }
    found
}

fn speaks_of_password(text: &str, line: &Line) -> bool {
    let is_cue = |word: &Word| cues::may_be_in(word.text) && cue(text, word) == Some(Cue::Password);
    cues::may_be_password_in(line.text)
        && (line.words().iter().any(is_cue) || !line.is_pasted && cues::speak_of_access(line.words()))
}

/// `admin / X`, `ada@shop.test X` or `u: ada p: X`, where the word at `index` is the account.
fn after_account(text: &str, line: &Line, index: usize, nearness: Nearness) -> Option<Range<usize>> {
    let words = line.words();
    let (account, next) = (words[index].text.split(['/', ':']).next()?, words.get(index + 1));
    if index > 0 && words[index - 1].is("u") && next.is_some_and(|label| label.is("p")) {
        return words.get(index + 2).filter(|word| look(word.text) >= Look::Mixed).map(|word| word.range.clone());
    }
    let is_email = account.contains('@') && is_address(account);
    if !is_email && !is_listed(account, ACCOUNTS) {
        let password = (nearness == Nearness::Same).then(|| after_user(text, &words[index]))?;
        return password.filter(|password| {
            text[..password.start].ends_with([':', '/']) && look(&text[password.clone()]) >= Look::Chosen
        });
    }
    // `admin/users2` is a path, and `admin / moderator` two roles.
    let is_path = |password: &Range<usize>| {
        look(&text[password.clone()]) < if text[..password.start].ends_with(' ') { Look::Mixed } else { Look::Chosen }
    };
    let beside = next.filter(|next| is_email && look(next.text) >= Look::Chosen && !is_hex(next.text));
    after_user(text, &words[index]).filter(|password| !is_path(password)).or(beside.map(|word| word.range.clone()))
}

fn is_password(line: &Line, index: usize, nearness: Nearness) -> bool {
    let words = line.words();
    let (word, before) = (&words[index], index.checked_sub(1).map(|index| &words[index]));
    if nearness == Nearness::Far || !may_be_more_than_plain(word.text) || is_hex(word.text) {
        return false;
    }
    let is_led_by = |list| before.is_some_and(|before| before.is(list));
    let is_near_enough = match (look(word.text), nearness) {
        (Look::Odd, Nearness::Same) => !line.is_pasted,
        (Look::Odd, _) => !line.is_pasted && word.is_last,
        (Look::Chosen, Nearness::Same) => !is_led_by(NAMERS),
        (Look::Chosen, _) => word.is_last && !is_led_by(NAMERS),
        // An item of a list of passwords.
        (Look::Mixed, Nearness::Below) => {
            words.len() == 3
                && words[0].is("- *")
                && words[1].punctuation == ":"
                && !word.text.contains(['-', '_'])
                && !is_common(words[1].text)
        }
        (Look::Mixed, Nearness::Same) => !line.is_pasted && is_led_by("try it's its it’s"),
        _ => false,
    };
    is_near_enough && !has_role(words, index)
}
