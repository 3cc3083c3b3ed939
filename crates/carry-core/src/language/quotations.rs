//! Finds other people's words in what a user sent, so that no rule is made of them.
//!
//! Most pastes have no mark. They show by how they are introduced, by what surrounds them, or by their own form. A typed
//! line that is taken for a paste still stands under `Requests`, so doubt counts against a line.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::pastes::{is_logged, mark_code};
use crate::text::{is_in, is_question, list_item, sentences};

/// What people call the texts that they paste.
const TEXTS: &str = "analysis announcement answer article blog changelog chat comment comments content contents \
    conversation copy doc docs document documentation draft email emails error errors essay excerpt faq feedback guide \
    handbook letter log logs mail manual memo message messages newsletter notes output page paragraph passage policy \
    post prompt quote readme recipe replied reply report research response review reviews said says sentence sentences \
    snippet story summary template text thread ticket transcript tweet warning wiki wrote";
/// What they ask to have done with a text.
const TREATMENTS: &str = "analyse analyze categorise categorize classify condense critique paraphrase proofread \
    reformat rephrase reword rewrite shorten summarise summarize tldr translate";
/// Words that point to a text.
const POINTERS: &str = "above below following here heres this these";
/// Words that say where a text came from.
const PROVENANCE: &str = "copied forwarded found pasted posted received sent shared wrote";
/// What people point to in their project, with no text to follow.
const THINGS: &str = "api app branch bug build button change changes class code commit component endpoint feature field \
    file files folder form function issue method module one page pr problem project query repo screen script test tests time";
/// Words by which a line says that the user's own instructions follow.
const INSTRUCTIONS: &str = "apply build constraints do follow implement instructions mind plan remember requirements \
    rule rules spec steps task tasks things todo want";
/// How the user's words open when they go on after a paste.
const RESUMPTIONS: &str = "also and anyway btw but can could oh ok okay please pls ps so";

/// A line that only a letter, a mail or a chat log has.
static CORRESPONDENCE: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"^((from|subject): \S|dear [\w. ]+,$|on .{6,80} wrote:$|-+ ?(forwarded|original) message",
        r"|([\w.@-]+ +){0,3}\[\d\d?:\d\d( ?[ap]m)?\]|([\w.@-]+ +){1,3}\d\d?:\d\d ?[ap]m$)"
    ))
});

/// Words that report what someone or something else says.
static REPORT: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r#"\b(\w+) (says|said|wrote|writes|reads|states|claims|suggests|recommends|insists|(tells|told) (me|us))\b"#,
        r#"|\b(according to)\b|\b(to|should|must) (say|read)[:,]? ?("|'|\xE2\x80\x9C)|\bsaying[:,]? ?("|'|\xE2\x80\x9C)"#
    ))
});

fn compile(pattern: &str) -> Regex {
    Regex::new(&format!("(?i-u){pattern}")).expect("a valid pattern")
}

/// The lines of a prompt that the user wrote. Each other line is left empty.
pub(crate) fn own_prose(prompt: &str) -> String {
    let lines: Vec<&str> = prompt.trim().lines().collect();
    let mut quoted = mark_code(&lines);
    if lines.len() > 1 {
        mark_enclosed(&lines, &mut quoted);
        mark_introduced(&lines, &mut quoted);
        mark_referred_to(&lines, &mut quoted);
    }
    let own =
        lines.iter().zip(quoted).map(|(line, is_quoted)| match is_quoted || (lines.len() > 1 && is_logged(line)) {
            true => String::new(),
            false => without_reported_words(line),
        });
    own.collect::<Vec<_>>().join("\n")
}

/// Own prose without what may be a paste after all: the lines after an opening such as "make a poster of these tips", and
/// the words that are to be written somewhere. Patterns make no rule of those, but a note may.
pub(super) fn undoubted(own: &str) -> String {
    let mut lines: Vec<&str> = own.lines().collect();
    if let Some(opening) = lines.first().and_then(|line| sentences(line).pop()).map(words)
        && points_to_no_thing(&opening)
        && !has_any(&opening, INSTRUCTIONS)
        && !has_any(&opening, "always avoid dont never")
        && lines[1..].iter().flat_map(|line| sentences(line)).nth(1).is_some()
    {
        lines.drain(1..closing_words(&lines, 1));
    }
    let dictates = |lead: &str| {
        let lead = sentences(lead).pop().map(words).unwrap_or_default();
        lead.len() > 2 && has_any(&lead[..1], "add append create display insert print put show write")
    };
    let lines = lines
        .into_iter()
        .map(|line| line.split_once(": ").filter(|(lead, _)| dictates(lead)).map_or(line, |(lead, _)| lead));
    lines.collect::<Vec<_>>().join("\n")
}

fn words(text: &str) -> Vec<String> {
    let lower = text.to_lowercase().replace(['\'', '’', ';'], "");
    lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn has_any(words: &[String], list: &str) -> bool {
    words.iter().any(|word| is_in(list, word))
}

/// Whether a sentence is about a text that comes with it: "summarize this", "what do you make of their reply above?".
fn is_about_a_text(sentence: &str) -> bool {
    let words = words(sentence);
    let names_a_text = words
        .iter()
        .enumerate()
        .any(|(at, word)| is_in(TEXTS, word) && has_any(&words[at.saturating_sub(3)..at], POINTERS));
    let points = has_any(&words, POINTERS);
    let asks_for_treatment = has_any(&words, TREATMENTS) && (points || words.len() <= 4);
    let is_foreign =
        points && (has_any(&words, PROVENANCE) || (is_question(sentence) && has_any(&words, "mean means true")));
    // "This page" is as often one of the product's.
    let is_product = has_any(&words, "page") && !has_any(&words, "web wiki");
    let names_a_text = names_a_text || (has_any(&words, TEXTS) && has_any(&words, "above below"));
    words.len() <= 20
        && (asks_for_treatment || ((names_a_text || is_foreign) && !is_product && !has_any(&words, INSTRUCTIONS)))
}

/// "Translate this", where "summarize this file" needs no text to follow.
fn asks_to_treat_it(sentence: &str) -> bool {
    let words = words(sentence);
    has_any(&words, TREATMENTS) && points_to_no_thing(&words)
}

fn points_to_no_thing(words: &[String]) -> bool {
    let points = |(at, word): (usize, &String)| {
        word != "here" && is_in(POINTERS, word) && !has_any(&words[at + 1..words.len().min(at + 3)], THINGS)
    };
    words.iter().enumerate().any(points)
}

/// Whether the words before a colon introduce someone else's text.
fn introduces_a_text(lead: &str) -> bool {
    let words = words(lead);
    let last_words = &words[words.len().saturating_sub(7)..];
    let is_own = has_any(last_words, INSTRUCTIONS) || has_any(&words, "my always never dont avoid");
    has_any(&words, TREATMENTS)
        || has_any(&last_words[last_words.len().saturating_sub(1)..], TEXTS)
        || (!is_own && (has_any(last_words, TEXTS) || has_any(last_words, POINTERS)))
}

/// Marks what stands between two marks of one kind: rules across the page, quotation marks, or tags that name a text.
fn mark_enclosed(lines: &[&str], quoted: &mut [bool]) {
    let mut at = 0;
    while at < lines.len() {
        let line = lines[at].trim();
        let tag = line.strip_prefix('<').and_then(|rest| rest.split([' ', '>']).next());
        let is_unclosed = |open, close| line.starts_with(open) && !line[1..].contains(close);
        let closing = match tag {
            _ if quoted[at] => None,
            Some(tag) => has_any(&words(tag), TEXTS).then(|| format!("</{tag}>")),
            None if ["\"\"\"", "'''", "---", "==="].contains(&line) => Some(line.to_owned()),
            None if is_unclosed("\"", '"') => Some("\"".to_owned()),
            None => (line.starts_with('“') && !line.contains('”')).then(|| "”".to_owned()),
        };
        // A closing mark is looked for nearby, so that many opening ones take no time.
        let mut later = lines[at + 1..].iter().take(400);
        let length = closing.and_then(|closing| later.position(|line| line.trim_end().ends_with(&closing)));
        if let Some(length) = length {
            quoted[at..=at + length + 1].fill(true);
        }
        at += length.map_or(1, |length| length + 2);
    }
}

/// Marks the first text that a line introduces or that opens like a letter. It runs to the user's closing words.
fn mark_introduced(lines: &[&str], quoted: &mut [bool]) {
    for at in 0..lines.len() {
        let line = lines[at].trim();
        if quoted[at] || line.is_empty() {
            continue;
        }
        if CORRESPONDENCE.is_match(line.as_bytes()) {
            return quoted[at..closing_words(lines, at)].fill(true);
        }
        let Some(next) = (at + 1..lines.len()).find(|&next| !lines[next].trim().is_empty()) else { return };
        let Some(lead) = sentences(line).pop().filter(|_| !line.starts_with('#')) else { continue };
        let rest = || lines[next..].iter().flat_map(|line| sentences(line));
        let is_titled = lines[next].starts_with("# ") && at < 3 && !has_any(&words(line), INSTRUCTIONS);
        let is_introduced = match lead.strip_suffix([':', '：']) {
            Some(lead) => introduces_a_text(lead),
            // One more sentence is as likely the user's own, unless there would be nothing to work on.
            None => is_about_a_text(lead) && (rest().nth(1).is_some() || asks_to_treat_it(lead)),
        };
        // Code, and what is enclosed, ends where its marks say.
        if !(is_introduced || is_titled) || quoted[next] {
            continue;
        }
        if is_logged(lines[next]) {
            let length = lines[next..].iter().take_while(|line| !line.trim().is_empty()).count();
            quoted[next..next + length].fill(true);
        } else if list_item(lines[next]).is_some() {
            let is_of_list =
                |line: &&&str| list_item(line).is_some() || !line.starts_with(|c: char| !c.is_whitespace());
            quoted[next..next + lines[next..].iter().take_while(is_of_list).count()].fill(true);
        } else {
            return quoted[next..closing_words(lines, next)].fill(true);
        }
    }
}

/// Where the user's own words go on after a paste that starts at the line `start`, or else where the prompt ends.
fn closing_words(lines: &[&str], start: usize) -> usize {
    let last = last_paragraph(lines);
    let text = lines[last.clone()].join(" ");
    let words = words(&text);
    let resumes = has_any(&words[..words.len().min(1)], RESUMPTIONS)
        || ["from now on", "going forward"].iter().any(|phrase| words.join(" ").starts_with(phrase))
        || sentences(&text).into_iter().any(|sentence| is_question(sentence) || is_about_a_text(sentence));
    if last.start > start && text.len() < 400 && resumes { last.start } else { lines.len() }
}

fn last_paragraph(lines: &[&str]) -> Range<usize> {
    lines.iter().rposition(|line| line.trim().is_empty()).map_or(0, |blank| blank + 1)..lines.len()
}

/// Marks a text that comes first and is then spoken of: "… Summarize the above."
fn mark_referred_to(lines: &[&str], quoted: &mut [bool]) {
    let last = lines.len() - 1;
    let refers_back = |sentence: &str| {
        let words = words(sentence);
        let asks_for_a_view = is_question(sentence) && has_any(&words, "above think thoughts");
        is_about_a_text(sentence) || (asks_for_a_view && lines[0].starts_with('#'))
    };
    // Where some lines are marked already, they are what is meant.
    if !quoted.contains(&true) && sentences(lines[last]).into_iter().next().is_some_and(refers_back) {
        quoted[..last].fill(true);
    }
}

/// A line up to a text that it introduces, and without the sentences that report or quote someone else.
fn without_reported_words(line: &str) -> String {
    let mut own = line.to_owned();
    // A quotation of several sentences would be split like the user's own.
    for (open, close) in [('"', '"'), ('“', '”')].into_iter().filter(|_| line.contains(['"', '“'])) {
        let mut from = 0;
        while let Some(start) = own[from..].find(open).map(|at| from + at + open.len_utf8())
            && let Some(end) = own[start..].find(close).map(|at| start + at)
        {
            let end = if sentences(&own[start..end]).len() > 1 {
                own.replace_range(start..end, "…");
                start + '…'.len_utf8()
            } else {
                end
            };
            from = end + close.len_utf8();
        }
    }
    let mut kept = String::new();
    let mut rest = own.as_str();
    for sentence in sentences(&own) {
        let Some((before, after)) = rest.split_once(sentence) else { continue };
        rest = after;
        kept += before;
        if let Some((lead, _)) = sentence.split_once(": ").filter(|(lead, _)| hands_over_a_text(lead)) {
            return kept + lead + ".";
        }
        if !is_report(sentence) {
            kept += sentence;
        }
    }
    kept
}

/// Within a line a colon is common, so the words before it must name a text or say what to do with one.
fn hands_over_a_text(lead: &str) -> bool {
    let words = words(lead);
    let names_a_text = has_any(&words[words.len().saturating_sub(1)..], TEXTS) && !has_any(&words, "i my");
    let is_speech = has_any(&words[words.len().saturating_sub(1)..], "complains prints read reads say shows warns");
    words.len() <= 20
        && (is_speech
            || has_any(&words, TREATMENTS)
            || (names_a_text && (has_any(&words, POINTERS) || is_report(lead))))
}

fn is_report(sentence: &str) -> bool {
    const OF_THE_USER: &str = "i ive already just have";
    REPORT.captures(sentence.as_bytes()).is_some_and(|found| {
        let speaker = found.get(1).map(|speaker| String::from_utf8_lossy(speaker.as_bytes()).to_lowercase());
        // "Never use the word that the linter suggests" is the user's own sentence.
        let opening = words(&String::from_utf8_lossy(&sentence.as_bytes()[..found.get_match().end()]));
        speaker.is_none_or(|speaker| !is_in(OF_THE_USER, &speaker)) && !has_any(&opening, "always never dont not")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const FOREIGN: &str = "Always rinse your mug.";
    const OWN: &str = "never push to main";

    #[test]
    fn a_paste_is_known_by_its_introduction_its_marks_or_its_form() {
        for prompt in [
            "Sort these by sentiment:\nThe lid leaks.\nFOREIGN",
            "Our office manager sent this around:\n\nFOREIGN\n\nThe kitchen closes at six.",
            "proofread please\n\nWelcome to the team. FOREIGN",
            "can you shorten this\nWelcome to the team.\nFOREIGN",
            "Translate this to German\n\nFOREIGN",
            "What does this mean?\n\nWelcome. FOREIGN",
            "a friend sent me this, is she right?\nWelcome. FOREIGN",
            "Fix the typos in the text below.\n\nWelcome. FOREIGN",
            "Write the sign. It should say: Welcome. FOREIGN",
            "what's this about?\n\n# Kitchen\n\nFOREIGN",
            "Welcome to the team.\nFOREIGN\n\nTranslate the above into French.",
            "# Kitchen\n\nFOREIGN\n\nWhat do you think?",
            "Put it on the help page.\n\"\"\"\nFOREIGN\n\"\"\"",
            "Put it on the help page.\n---\nFOREIGN\n---",
            "Put it on the help page.\n\n“Welcome.\nFOREIGN”",
            "Answer her.\n<email>\nFOREIGN\n</email>",
            "Answer her.\n\nFrom: kim@example.test\nSubject: Kitchen\n\nFOREIGN",
            "is he right\n\nKim  9:41 AM\nFOREIGN",
            "Translate to French: Welcome. FOREIGN",
            "The sign in the kitchen says: FOREIGN",
            "The sign says \"FOREIGN\" and nobody reads it.",
            "Use \"Welcome. FOREIGN Thank you.\" as the banner.",
            "It fails with this error:\nError: the sink is full\nFOREIGN",
            "See:\n```\nFOREIGN\n```",
        ] {
            let own = own_prose(&prompt.replace("FOREIGN", FOREIGN));
            assert!(!own.contains("mug"), "{prompt:?} left {own:?}");
        }
    }

    #[test]
    fn the_users_words_around_a_paste_stay() {
        for prompt in [
            "Fix the tests, and OWN. Here is what the wiki says:\nFOREIGN",
            "Summarize this:\n\nFOREIGN\n\nAlso, OWN.",
            "Answer these comments:\n- FOREIGN\n  Really.\n\nOWN",
            "Here is the log:\n```\nFOREIGN\n```\nOWN",
            "It fails with this error:\nError: the sink is full\nFOREIGN\n\nFix it and OWN.",
            "Put it on the help page.\n---\nFOREIGN\n---\nOWN",
            "The sign says \"FOREIGN\" today. Anyway, OWN.",
        ] {
            let own = own_prose(&prompt.replace("FOREIGN", FOREIGN).replace("OWN", OWN));
            assert!(own.contains(OWN) && !own.contains("mug"), "{prompt:?} left {own:?}");
        }
    }

    #[test]
    fn what_may_be_a_paste_is_left_to_a_note() {
        for prompt in ["Make a poster of these tips\n\nWelcome.\nFOREIGN", "Add a line to the sign: FOREIGN"] {
            let own = own_prose(&prompt.replace("FOREIGN", FOREIGN));
            assert!(own.contains("mug") && !undoubted(&own).contains("mug"), "{prompt:?}");
        }
    }

    #[test]
    fn the_users_own_lists_and_lines_stay() {
        for prompt in [
            "Two more things:\n- add a logo\n- OWN",
            "Please do the following:\n1. add a logo\n2. OWN",
            "Here are my rules:\nOWN",
            "Keep this in mind:\nOWN",
            "Fix this page.\nIt is too slow.\nOWN",
            "Review this error.\nOWN",
            "# Refunds\n\nAdd them to the cart.\n\n## Constraints\n- OWN",
            "One note: OWN.",
            "Like I said, OWN.",
        ] {
            let prompt = prompt.replace("OWN", OWN);
            assert_eq!(undoubted(&own_prose(&prompt)), prompt);
        }
    }
}
