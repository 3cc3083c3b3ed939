//! Tells small talk and routine from words that say something about the task.

use crate::text::is_in;

// These lists cover the languages that rules are looked for in.
const YES: &str = "sure y yea yeah yep yes yup si sí sim oui ja sì да 是 是的 はい 네";
const NO: &str = "nah no nope non não nein нет 不 いいえ 아니";
const AGREEMENT: &str = "absolutely agreed correct do exactly go lets proceed sounds claro dale давай 好 好的 可以 응";
const THANKS: &str =
    "thank thanks thx ty gracias obrigada obrigado merci danke grazie спасибо 谢谢 ありがとう 감사합니다";
const PRAISE: &str = "awesome cool excellent good great lovely nice ok okay perfect you";
const GREETINGS: &str = "hello hey hi morning hola oi olá bonjour salut hallo ciao привет 你好 こんにちは 안녕";
/// The other words with which people nod or say "go on".
const FILLERS: &str = "again ah ahead alright and approved are carry continue fine going got hm hmm it k keep kk lgtm \
    looks next now oh on please pls resume retry right so still that then there this try works \
    adelante bien bueno continua continúa hazlo perfecto sigue vale pode daccord parfait vas vasy bitte gut mach weiter \
    avanti procedi va bene дальше ок продолжай продолжи хорошо 继续 繼續 嗯 行 お願いします 続けて 続けてください \
    계속 계속해 좋아";

/// Words of routine requests about git and the session, which set no task.
const ROUTINE: &str = "a all amend are as back be both branch branches bring can change changes checkout commit \
    commits could create date dev develop everything far fetch files for from get git have in into is latest main \
    make master me merge merged my new now off open origin our pr prs pull push pushed raise rebase remote request \
    stage staged stash status switch sync the them these those to u up update upstream we what whats where with work \
    your";

pub(super) fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| c.is_whitespace() || ",.;:!?…，。！？、".contains(c));
    words.map(crate::text::key).filter(|word| !word.is_empty())
}

pub(super) fn is_assent(word: &str) -> bool {
    [YES, AGREEMENT, THANKS, PRAISE, GREETINGS, FILLERS].iter().any(|list| is_in(list, word))
}

/// Whether the words only agree, as "ok", "yes, do it" and "continue" do. A list of requests loses nothing without
/// them.
pub(crate) fn is_bare(text: &str) -> bool {
    text.len() < 80 && words(text).all(|word| is_assent(&word))
}

/// Whether the words only give thanks, and so ask for nothing. "Great" with no thanks may be a go-ahead.
pub(crate) fn is_thanks(text: &str) -> bool {
    text.len() < 60
        && words(text).any(|word| is_in(THANKS, &word))
        && words(text).all(|word| is_in(THANKS, &word) || is_in(PRAISE, &word))
}

/// Whether the words are what people send to see if the assistant answers: "hi", "test", "are you back?".
pub(crate) fn is_small_talk(text: &str) -> bool {
    const PROBES: &str = "alive anyone back online ping ready sup test testing working yo";
    text.len() < 40 && words(text).all(|word| is_assent(&word) || is_in(PROBES, &word))
}

/// Whether the words ask only for a chore, such as "commit and push" or "switch to the release branch".
pub(crate) fn is_routine(text: &str) -> bool {
    let names_chore = || words(text).any(|word| is_in("branch commit pr prs pull push rebase", &word));
    let is_usual =
        || words(text).all(|word| is_assent(&word) || is_in(ROUTINE, &word)) && (names_chore() || !asks_for_work(text));
    let has = |list: &str| words(text).any(|word| is_in(list, &word));
    // A shop has a checkout too.
    let moves_branch = || match has("branch") {
        true => has("checkout go move switch") && words(text).count() <= 14,
        false => {
            has("checkout")
                && words(text).filter(|word| !is_assent(word) && !is_in("git", word)).count() == 2
                && !has("broken fails")
        }
    };
    text.len() < 160 && (is_usual() || (moves_branch() && !asks_for_work(text)))
}

pub(super) fn asks_for_work(text: &str) -> bool {
    const WORK: &str = "add build create debug explain fix implement make refactor remove review test update why write";
    words(text).any(|word| is_in(WORK, &word))
}

/// Whether the words ask a question or report a fault, so that they say little without the reply.
pub(crate) fn needs_its_reply(text: &str) -> bool {
    const ASKING: &str = "are did does how is should what whats when where which who why";
    const TROUBLE: &str = "broke broken bug crash crashed crashes doesnt error errors exception fail failed failing fails \
        panic traceback wrong";
    let opening = crate::text::clip(text, 400);
    opening.contains(['?', '？'])
        || words(&opening).take(2).any(|word| is_in(ASKING, &word))
        || words(&opening).any(|word| is_in(TROUBLE, &word))
}

/// Whether the words say yes or no, or pick an option, and so answer whatever was asked just before.
pub(crate) fn is_an_answer(text: &str) -> bool {
    const CHOICES: &str = "both either first neither option second skip 不要";
    let opens = |word: String| {
        [YES, NO, AGREEMENT, CHOICES].iter().any(|list| is_in(list, &word)) || word.parse::<u8>().is_ok()
    };
    is_bare(text) || words(text).take(2).any(opens)
}

/// Whether the words open with a plain yes or no.
pub(crate) fn is_verdict(text: &str) -> bool {
    words(text).next().is_some_and(|word| is_in(YES, &word) || is_in(NO, &word))
}

/// Whether the words say yes, and little else.
pub(super) fn says_yes(text: &str) -> bool {
    is_bare(text) || (text.len() < 40 && words(text).next().is_some_and(|word| is_in(YES, &word)))
}

/// Whether a word stands for something that was named before.
pub(crate) fn points_back(text: &str) -> bool {
    words(text).any(|word| is_in("it that this these those them both", &word))
}

/// Whether the words make sense only beside the reply that they follow.
pub(crate) fn needs_context(text: &str) -> bool {
    match text.chars().count() {
        0..=25 => !asks_for_work(text) || is_an_answer(text) || points_back(text) || words(text).count() <= 2,
        26..=120 => is_an_answer(text) || (words(text).count() <= 8 && points_back(text)),
        _ => false,
    }
}

/// Whether the words say that the message before them was a mistake: "wrong window, ignore my last message".
///
/// That has to be a clause of its own, since "the link opens in the wrong tab" is a bug report.
pub(crate) fn withdraws_last_message(text: &str) -> bool {
    const ASIDES: &str = "ah bad i in just my oh oops pasted please sent sorry that the this to typed was whoops";
    let opening: Vec<&str> = text.trim_start().lines().take(1).flat_map(str::split_whitespace).take(16).collect();
    opening.split_inclusive(|word| word.ends_with([',', '.', ';', ':', '!', '?', '…', '-', '–', '—'])).any(|clause| {
        let mut telling = clause.iter().flat_map(|word| words(word)).filter(|word| !is_in(ASIDES, word));
        let rest: &[&str] = match telling.next().as_deref() {
            Some("wrong") => &["chat window terminal session tab"],
            Some("ignore" | "disregard" | "forget") => &["last previous", "message prompt"],
            _ => return false,
        };
        rest.iter().all(|list| telling.next().is_some_and(|word| is_in(list, &word)))
            && telling.next().is_none_or(|next| is_in("and disregard forget ignore wrong", &next))
    })
}

/// Whether the opening words of a session plainly say to go on with earlier work.
pub(crate) fn goes_on(text: &str) -> bool {
    const PHRASES: [&str; 13] = [
        "continue",
        "carry on",
        "keep going",
        "go on",
        "pick up",
        "resume",
        "left off",
        "where were we",
        "handoff",
        "next step",
        "继续",
        "続き",
        "продолж",
    ];
    let opening = crate::text::clip(text, 80).to_lowercase();
    let has =
        |phrase: &&str| opening.match_indices(phrase).any(|(at, _)| !opening[..at].ends_with(char::is_alphanumeric));
    let greets = || words(text).any(|word| is_in(GREETINGS, &word) || word == "thanks");
    (is_bare(text) && !greets()) || (text.len() < 240 && PHRASES.iter().any(has))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn assent_is_bare_and_a_choice_is_not() {
        for bare in ["ok", "Yes, let's do that!", "好的，继续", "Да, давай"] {
            assert!(is_bare(bare), "{bare}");
        }
        for telling in ["yes, do 2", "no", "ok but use tabs", "don't do that"] {
            assert!(!is_bare(telling), "{telling}");
        }
    }

    #[test]
    fn git_chores_are_routine() {
        assert!(is_routine("commit and push the changes") && is_routine("go to the release-4 branch"));
        assert!(!is_routine("fix the flaky test on this branch") && !is_routine("Add refunds"));
    }

    #[test]
    fn a_bug_report_takes_nothing_back() {
        for mistake in
            ["oops wrong window", "Sorry - sent that to the wrong chat.", "Ignore my last message and add a logo"]
        {
            assert!(withdraws_last_message(mistake), "{mistake}");
        }
        for report in [
            "The link opens in the wrong tab.",
            "Wrong tab-order in the form",
            "The bot should ignore the last message",
        ] {
            assert!(!withdraws_last_message(report), "{report}");
        }
    }

    #[test]
    fn a_greeting_does_not_go_on() {
        assert!(goes_on("go ahead") && goes_on("Pick up where we left off."));
        assert!(!goes_on("hi there") && !goes_on("Discontinue the old plan page") && !goes_on("Add a logo on top"));
    }
}
