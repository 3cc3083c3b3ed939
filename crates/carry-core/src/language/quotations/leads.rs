//! Judges the words with which people introduce a paste, refer back to one, or go on after one.

use crate::text::{is_in, is_question, sentences};

/// What people call the texts that they paste.
const TEXTS: &str = "analysis announcement answer article blog changelog chat comment comments content contents \
    conversation copy doc docs document documentation draft email emails error errors essay excerpt faq feedback \
    guide handbook letter log logs mail manual memo message messages newsletter notes output page paragraph passage \
    policy post prompt quote readme recipe replied reply report research response review reviews said says sentence \
    sentences snippet story summary template text thread ticket transcript tweet warning wiki wrote";
/// What they ask to have done with a text.
const TREATMENTS: &str = "analyse analyze categorise categorize classify condense critique paraphrase proofread \
    reformat rephrase reword rewrite shorten summarise summarize tldr translate";
/// The same in other languages. Those that have no spaces are looked for anywhere.
const OTHER_TREATMENTS: &str = "fasse résume résumer resuma resumir resúmeme riassumi traduce traduci traduis \
    traduza traducir übersetze zusammenfassen переведи перескажи 总结 總結 翻译 翻譯 翻訳 要約 번역 요약";
/// Words that point to a text.
const POINTERS: &str = "above below following here heres this these";
/// Words that say where a text came from.
const PROVENANCE: &str = "copied forwarded found pasted posted received sent shared wrote";
/// What people point to in their project, with no text to follow.
const THINGS: &str = "api app branch bug build button change changes class code commit component endpoint error \
    feature field file files folder form function issue method module one page pr problem project query repo screen \
    script test tests time";
/// Words by which a line says that the user's own instructions follow.
const INSTRUCTIONS: &str = "apply build carefully constraints do follow implement important instructions mind note \
    plan remember requirements rule rules spec steps task tasks things todo want";
/// What people ask to have done to their project.
const WORK: &str = "add change commit debug delete finish fix merge push remove revert run ship test update";
/// How the user's words open when they go on after a paste.
const RESUMPTIONS: &str = "also and anyway btw but can could oh ok okay ps so";

pub(super) fn words(text: &str) -> Vec<String> {
    let lower = text.to_lowercase().replace(['\'', '’', ';'], "");
    lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

pub(super) fn has_any(words: &[String], list: &str) -> bool {
    words.iter().any(|word| is_in(list, word))
}

fn names_a_treatment(words: &[String]) -> bool {
    let is_named = |word: &String| match word.contains(|c| c > '\u{3000}') {
        true => OTHER_TREATMENTS.split(' ').any(|name| word.contains(name)),
        false => is_in(OTHER_TREATMENTS, word),
    };
    // In Spanish "resume" is to summarize.
    has_any(words, TREATMENTS)
        || words.iter().any(is_named)
        || (has_any(words, "resume") && has_any(words, "esto este esta"))
}

/// Whether a sentence is about a text that comes with it: "summarize this", "what do you make of their reply above?".
pub(super) fn is_about_a_text(sentence: &str) -> bool {
    let words = words(sentence);
    let names_a_text = words
        .iter()
        .enumerate()
        .any(|(at, word)| is_in(TEXTS, word) && has_any(&words[at.saturating_sub(3)..at], POINTERS));
    let points = has_any(&words, POINTERS);
    let asks_for_treatment = names_a_treatment(&words) && (points || words.len() <= 4);
    let is_foreign =
        points && (has_any(&words, PROVENANCE) || (is_question(sentence) && has_any(&words, "mean means true")));
    // "This page" is as often one of the product's.
    let is_product = has_any(&words, "page") && !has_any(&words, "web wiki");
    let names_a_text = names_a_text || (has_any(&words, TEXTS) && has_any(&words, "above below"));
    words.len() <= 20
        && (asks_for_treatment || ((names_a_text || is_foreign) && !is_product && !has_any(&words, INSTRUCTIONS)))
}

/// "Translate this", where "summarize this file" needs no text to follow.
pub(super) fn asks_to_treat_it(sentence: &str) -> bool {
    let words = words(sentence);
    names_a_treatment(&words) && points_to_no_thing(&words)
}

fn points_to_no_thing(words: &[String]) -> bool {
    let points = |(at, word): (usize, &String)| {
        word != "here" && is_in(POINTERS, word) && !has_any(&words[at + 1..words.len().min(at + 3)], THINGS)
    };
    words.iter().enumerate().any(points)
}

/// Whether the words before a colon introduce someone else's text.
pub(super) fn introduces_a_text(lead: &str) -> bool {
    let words = words(lead);
    let last_words = &words[words.len().saturating_sub(7)..];
    let is_own = has_any(last_words, INSTRUCTIONS) || has_any(&words, "my always never dont avoid");
    names_a_treatment(&words)
        || has_any(&last_words[last_words.len().saturating_sub(1)..], TEXTS)
        || (!is_own && (has_any(last_words, TEXTS) || has_any(last_words, POINTERS)))
}

/// Within a line a colon is common, so the words before it must name a text or say what to do with one.
pub(super) fn hands_over_a_text(lead: &str, is_report: impl Fn(&str) -> bool) -> bool {
    let words = words(lead);
    let names_a_text = has_any(&words[words.len().saturating_sub(1)..], TEXTS) && !has_any(&words, "for i my");
    let is_speech = has_any(&words[words.len().saturating_sub(1)..], "complains prints read reads say shows warns");
    words.len() <= 20
        && (is_speech || names_a_treatment(&words) || (names_a_text && (has_any(&words, POINTERS) || is_report(lead))))
}

/// Whether a line says that the user's own instructions follow.
pub(super) fn leads_instructions(line: &str) -> bool {
    has_any(&words(line), INSTRUCTIONS)
}

/// Whether a tag such as `email` is for a text.
pub(super) fn names_a_text(tag: &str) -> bool {
    has_any(&words(tag), TEXTS)
}

/// Whether the `sentences_after` an opening such as "make a poster of these tips" may be what it points to.
pub(super) fn may_point_to(opening: &str, sentences_after: usize) -> bool {
    let words = words(opening);
    // After "fix this", one more sentence is the user's own.
    sentences_after > usize::from(has_any(&words, WORK))
        && points_to_no_thing(&words)
        && !has_any(&words, INSTRUCTIONS)
        && !has_any(&words, "always avoid dont never")
}

/// Whether the words before a colon ask for what follows it to be written somewhere.
pub(super) fn dictates(lead: &str) -> bool {
    let words = sentences(lead).pop().map(words).unwrap_or_default();
    words.len() > 2 && has_any(&words[..1], "add append create display insert print put show write")
}

/// Whether a paragraph after a paste is the user's again. A notice says "please" too, but asks for no work.
pub(super) fn resumes(paragraph: &str) -> bool {
    let words = words(paragraph);
    let first = &words[..words.len().min(1)];
    has_any(first, RESUMPTIONS)
        || (has_any(first, "please pls") && has_any(&words, WORK))
        || ["from now on", "going forward"].iter().any(|phrase| words.join(" ").starts_with(phrase))
        || sentences(paragraph).into_iter().any(|sentence| is_question(sentence) || is_about_a_text(sentence))
}
