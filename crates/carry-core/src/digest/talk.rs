//! Tells small talk and routine from words that say something about the task.

use crate::text::is_in;

/// Words that agree, thank, greet or say "go on", in the languages that rules are looked for in.
const ASSENT: &str = "absolutely agreed ah ahead alright and approved awesome carry continue cool correct do exactly \
    excellent fine go going good got great hello hey hi hm hmm it k keep kk lets lgtm looks lovely morning next nice now \
    oh ok okay on perfect please pls proceed resume right so sounds sure thank thanks that then there this thx ty works \
    y yea yeah yep yes you yup again are retry still try \
    adelante bien bueno claro continua continúa dale gracias hazlo hola perfecto si sigue sí vale \
    obrigada obrigado oi olá pode sim bonjour daccord merci oui parfait salut vas vasy bitte danke gut hallo ja mach \
    weiter avanti ciao grazie procedi sì va bene да давай дальше ок привет продолжай продолжи спасибо хорошо \
    好 好的 是 是的 可以 继续 繼續 谢谢 你好 嗯 行 はい お願いします ありがとう 続けて 続けてください こんにちは \
    네 응 계속 계속해 좋아 감사합니다 안녕";

/// Words of routine requests about git and the session, which set no task.
const ROUTINE: &str = "a all branch change changes checkout commit fetch files latest main master merge my origin pr \
    pull push rebase stage staged stash status switch the them these to up what whats where are we is";

fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| c.is_whitespace() || ",.;:!?…，。！？、".contains(c));
    words.map(crate::text::key).filter(|word| !word.is_empty())
}

/// "ok", "yes, do it", "continue": nothing is lost by leaving it out of a list of requests.
pub(super) fn is_bare(text: &str) -> bool {
    text.len() < 80 && words(text).all(|word| is_in(ASSENT, &word))
}

/// "great, thanks": it asks for nothing, where "great" alone may be a go-ahead.
pub(super) fn is_thanks(text: &str) -> bool {
    const THANKS: &str =
        "thank thanks thx ty gracias obrigada obrigado merci danke grazie спасибо 谢谢 ありがとう 감사합니다";
    const PRAISE: &str = "awesome cool excellent good great lovely nice ok okay perfect you";
    text.len() < 60
        && words(text).any(|word| is_in(THANKS, &word))
        && words(text).all(|word| is_in(THANKS, &word) || is_in(PRAISE, &word))
}

/// "hi", "test", "are you back?": what people send to see whether the assistant answers.
pub(crate) fn is_small_talk(text: &str) -> bool {
    const PROBES: &str = "alive anyone back online ping sup test testing working yo";
    text.len() < 40 && words(text).all(|word| is_in(ASSENT, &word) || is_in(PROBES, &word))
}

/// "commit and push", "switch to the release branch".
pub(super) fn is_routine(text: &str) -> bool {
    let is_usual = || words(text).all(|word| is_in(ASSENT, &word) || is_in(ROUTINE, &word));
    let moves_branch = || words(text).any(|word| word == "branch" || word == "checkout") && words(text).count() <= 14;
    text.len() < 160 && (is_usual() || (moves_branch() && !asks_for_work(text)))
}

fn asks_for_work(text: &str) -> bool {
    const WORK: &str = "add build create debug explain fix implement make refactor remove review test update why write";
    words(text).any(|word| is_in(WORK, &word))
}

/// Whether the words say yes or no, or pick an option, and so answer whatever was asked just before.
pub(super) fn is_an_answer(text: &str) -> bool {
    const VERDICTS: &str =
        "both either first nah neither no nope option second skip non não nein нет 不 不要 いいえ 아니";
    const AGREEMENT: &str = "absolutely agreed correct do exactly go lets proceed sounds sure y yea yeah yep yes yup \
        claro dale si sí sim oui ja sì да давай 好 好的 是 是的 可以 はい 네 응";
    let opens = |word: String| is_in(VERDICTS, &word) || is_in(AGREEMENT, &word) || word.parse::<u8>().is_ok();
    is_bare(text) || words(text).take(2).any(opens)
}

/// Whether the words open with a plain yes or no.
pub(super) fn is_verdict(text: &str) -> bool {
    const VERDICTS: &str =
        "y yea yeah yep yes yup sure nah no nope si sí sim oui ja да non não nein нет 是 是的 不 はい いいえ 네 아니";
    words(text).next().is_some_and(|word| is_in(VERDICTS, &word))
}

/// Whether the words make sense only beside the reply that they follow.
pub(super) fn needs_context(text: &str) -> bool {
    let points_back = || words(text).any(|word| is_in("it that this these those them both", &word));
    match text.chars().count() {
        0..=25 => !asks_for_work(text) || is_an_answer(text) || points_back() || words(text).count() <= 2,
        26..=120 => is_an_answer(text) || (words(text).count() <= 8 && points_back()),
        _ => false,
    }
}

/// Whether the words say that the message before them was a mistake: "wrong window, ignore my last message".
pub(super) fn takes_back(text: &str) -> bool {
    let opening: Vec<String> = words(text).take(12).filter(|word| !is_in("my the that", word)).collect();
    opening.windows(2).any(|pair| pair[0] == "wrong" && is_in("chat window terminal session tab", &pair[1]))
        || opening.windows(3).any(|run| {
            is_in("ignore disregard forget", &run[0])
                && is_in("last previous", &run[1])
                && is_in("message prompt", &run[2])
        })
}

/// Whether the opening words of a session plainly say to go on with earlier work.
pub(crate) fn goes_on(text: &str) -> bool {
    const GREETINGS: &str =
        "hello hey hi morning thanks hola oi olá bonjour salut hallo ciao привет 你好 こんにちは 안녕";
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
    (is_bare(text) && !words(text).any(|word| is_in(GREETINGS, &word))) || (text.len() < 240 && PHRASES.iter().any(has))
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
    fn a_greeting_does_not_go_on() {
        assert!(goes_on("go ahead") && goes_on("Pick up where we left off."));
        assert!(!goes_on("hi there") && !goes_on("Discontinue the old plan page") && !goes_on("Add a logo on top"));
    }
}
