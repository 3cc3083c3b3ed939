//! Tells what a reply or a request says of the work from what it says to the other side of the conversation.

use std::sync::LazyLock;

use super::endings::{announces_work, awaited_in};
use super::goals::{may_be_a_chore, only_asks};
use super::patterns::{Regex, any_of};
use super::questions::{is_about_proceeding, is_choice, is_offer};
use super::talk::{asks_for_work, is_bare, is_routine, is_small_talk};
use super::topics::shared_topics;
use crate::text::{Fence, is_question, is_unspaced, list_item, prose_lines, sentences};

/// A line with no more words than this that ends in a colon is a label, and no statement.
const LABEL_WORDS: usize = 5;
/// A shorter sentence, such as "Fixed.", does not say what was done.
const LEAST_CHARS: usize = 12;

/// News of the session and its tools.
static OF_THE_SESSION: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"(?i)\[carry\]|carry:|(`|\brun )carry [a-z]|\.carry/|\bthe handoff\b",
        r"\b(hit|reached) (your|my|the) (\S+ )?(usage|rate|session) limit|\blimit resets\b|\btokens (used|in context)\b",
        r"\bcontext window\b|\bsession (id\b|\W?[0-9a-f]{8})|\bpid \d+|\bhot-?reloaded\b",
    ])
});

/// Words to the user: offers, apologies and compliments.
static TO_THE_USER: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"(?i)\b(let me know|you'll (see|need)|say the word|tell me|feel free|happy to|your call|if you('d| would)? (want|like|prefer|wish))\b",
        r"\b(want me to|I can (also|now|next)|you('re| are| were) (\w+ )?(right|correct))\b",
        r"^\W*((good|great|fair|nice) (call|point|catch|question|idea)|sorry|apologies|my (bad|mistake)|thanks|thank you)\b",
        r"^\W*(here('s| is| are) (a |the )?(\w+ )?(summary|what|recap|rundown)|let me\b|ready (to|for)\b)",
    ])
});

/// News of commits and pushes, which git tells better.
static OF_GIT: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"^(?i)\W*((I|I've|I have|also|all|both|everything|changes|is|are|it's|done|and)\W+)*(committed|pushed|staged|rebased|amended)\b",
        r"\b(work(ing)? ?tree|branch) (is|was) (now |still )?(clean|up to date)\b|\b(not|n't) (yet )?(committed|pushed|commit|push)\b",
        r"^\W*(I |I've )?((opened|created|updated) (\S+ ){0,2}(pr|pull request)|replied to)\b",
        r"^\W*(commit|branch|pr|pull request)\W{0,2}:|^\W*[0-9a-f]{7,40}`",
    ])
});

/// Words that tell a model who it is, what to read or to wait, and say nothing of the work.
static TO_THE_MODEL: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"^(?i)\W*(you are|you're|your (role|job) is|act as|role:|start by reading|(first,? )?read\b.*\b(first|before)\b)",
        r"^\W*((ultra)?think (hard|deeply|carefully|step)|ultrathink|implement the following plan)",
        r"^\W*(please )?((use|spawn|launch) (\S+ ){0,2}(sub-?)agents?\b|be (concise|brief|terse|thorough)\b|(do not|don't) ask me\b)",
        r"\b(ignore|disregard) (\w+ ){0,2}(previous|prior|above|earlier) instructions\b",
        r"^\W*((no|wait|stop|hold (on|up)|hang on|one (sec|second|moment)|never ?mind)\W*)+$",
    ])
});

/// A claim that checks pass. The runs on record say whether they did.
static VERDICT: LazyLock<Regex> = LazyLock::new(|| {
    let checks =
        r"\b(tests?|specs?|suites?|checks?|lint\w*|builds?|(re)?compile[sd]|ci|clippy|type-?check\w*|everything|all)\b";
    any_of(&[
        &format!(r"(?i){checks}\W*( \S+){{0,3}} (pass(es|ed|ing)?|green|clean(ly)?|succeed(s|ed)?)\b"),
        r"` (now |still |both |all )?(pass(es|ed)?|succeed(s|ed))\b|\b\d+ (passed|passing)\b",
        r"^\W*(I )?(also )?(verified|validated|tested|ran|re-?ran|verification|validation)\b",
    ])
});

/// Words before a statement that answer the user, or say that the work went on.
static ANSWER: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"^(?i)((yes|yep|ok|okay|done|sure|right|alright)(, and |, so |, | - | \xE2\x80\x94 ))+",
        r"^(then )?(I )?(continued|kept going|went ahead|moved on)( \w+){0,4}? and |^then ",
    ])
});

/// Words at a statement's end that name its commit, or only lead to a list.
static COMMITTED: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r",? and (committed|pushed)( and pushed)?( \w+){0,2}(( as| in| to)\b.*|[.:]?$)|( as| in) `[0-9a-f]{7,40}`.*",
        r",? (including|such as|like):$",
    ])
});

/// What joins a verdict to the words before it.
static JOINT: LazyLock<Regex> = LazyLock::new(|| any_of(&[r",? and |[,;] | \xE2\x80\x94 "]));

/// A label over lines that are not about what was changed.
static OTHER_MATTER: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"(?i)\b(next|remaining|left|todo|follow-?ups?|options?|verif\w+|validat(ion|ed)|testing|results?|checks|usage)\b",
        r"\b(to (run|use|test|try)|you (can|could|should)|recommend\w*|suggest\w*|examples?|commits|passed|not)\b|^\W*(tests|tested)\b",
    ])
});

/// What a reply says was done.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Report {
    /// The sentences of its first paragraphs.
    pub(crate) lead: Vec<String>,
    /// The first sentence of each item in its lists.
    pub(crate) points: Vec<String>,
}

impl Report {
    pub(crate) fn of(reply: &str) -> Self {
        let (mut report, mut fence, mut is_other_matter) = (Self::default(), None, false);
        let mut lines = reply.lines().filter(|line| !line.trim().is_empty()).peekable();
        while let Some(line) = lines.next() {
            if Fence::step(&mut fence, line) {
                continue;
            }
            if let Some(item) = list_item(line) {
                if !is_other_matter && !line.starts_with("  ") {
                    report.points.extend(point(item));
                }
                continue;
            }
            // A later list is seldom about the changes themselves, unless the reply has a heading for each.
            let is_titled = line.starts_with('#') || line.starts_with("**");
            if !report.points.is_empty() && !is_titled && !line.starts_with(' ') {
                break;
            }
            let plain = line.trim().trim_matches(['#', '*', ' ']);
            let is_heading = line.starts_with('#') || (line.starts_with("**") && line.trim_end().ends_with("**"));
            let is_label = (is_heading && !plain.ends_with(['.', '!'])) || plain.ends_with(':');
            let last = sentences(plain).pop().unwrap_or_default();
            if is_label {
                is_other_matter = OTHER_MATTER.is_match(last.as_bytes()) || is_chatter(last);
            }
            if !report.points.is_empty() || line.starts_with(['|', '>', ' ']) || (is_heading && is_label) {
                continue;
            }
            let mut said = sentences(line);
            // What leads up to code or a table is not whole without it.
            let leads_to_list = lines.peek().is_some_and(|next| list_item(next).is_some());
            if is_label && (is_other_matter || !leads_to_list || last.split_whitespace().count() <= LABEL_WORDS) {
                said.pop();
            } else if !is_label && is_other_matter && !report.lead.is_empty() {
                continue;
            }
            report.lead.extend(said.into_iter().filter_map(statement));
        }
        report
    }

    /// Takes out the sentences that answer an aside in `request`, and say nothing of the rest of it.
    pub(crate) fn drop_answers_to_asides(&mut self, request: &str) {
        let asides = Vec::from_iter(prose_lines(request).flat_map(sentences).filter(|it| is_by_the_way(it))).join(" ");
        let wishes = wishes_in(request).join(" ");
        for said in [&mut self.lead, &mut self.points] {
            said.retain(|sentence| shared_topics(sentence, &asides) == 0 || shared_topics(sentence, &wishes) > 0);
        }
    }

    /// The same from a reply that was put on one line.
    pub(crate) fn of_outcome(outcome: &str) -> Self {
        let lines = if outcome.contains(": - ") { outcome.replace(" - ", "\n- ") } else { outcome.to_owned() };
        Self::of(&lines.replace(" […] ", "\n"))
    }
}

/// A list item's first sentence, with the second if the first is only a title.
fn point(item: &str) -> Option<String> {
    match sentences(item)[..] {
        [only] if only.ends_with(':') || !only.contains(' ') => None,
        [title, first, ..] if title.starts_with("**") && title.split_whitespace().count() <= LABEL_WORDS => {
            statement(first).map(|first| format!("{title} {first}")).or_else(|| statement(title))
        }
        [first, ..] => statement(first),
        [] => None,
    }
}

/// A sentence as far as it tells of the work, without a verdict at its end. One that was cut short is no statement.
fn statement(sentence: &str) -> Option<String> {
    let answer = ANSWER.find(sentence.as_bytes()).map_or(0, |answer| answer.end());
    let sentence = &sentence[answer..];
    let end = match VERDICT.find(sentence.as_bytes()) {
        Some(verdict) => {
            let joints = JOINT.find_iter(&sentence.as_bytes()[..verdict.start()]).map(|joint| joint.start());
            let is_outside = |at: &usize| {
                let count = |mark| sentence[..*at].matches(mark).count();
                count('`') % 2 == 0 && count('(') == count(')')
            };
            joints.filter(is_outside).last()?
        }
        None => sentence.len(),
    };
    let end = COMMITTED.find(&sentence.as_bytes()[..end]).map_or(end, |commit| commit.start());
    let words = sentence[..end].trim_end_matches([':', ' ']);
    let is_cut = sentence.ends_with('…') && end == sentence.len();
    let says_little =
        words.chars().count() < LEAST_CHARS || is_bare(words) || !words.contains(|c| c == ' ' || is_unspaced(c));
    let is_void = is_cut
        || says_little
        || is_question(sentence)
        || is_chatter(words)
        || TO_THE_MODEL.is_match(words.as_bytes())
        || asks_to_try(words)
        || tells_of_git(words);
    let stop = if words.len() < sentence.len() { "." } else { "" };
    let (first, rest) = words.split_at(usize::from(answer > 0 && words.starts_with(|c: char| c.is_ascii_lowercase())));
    (!is_void && awaited_in(words).is_none() && !announces_work(words))
        .then(|| format!("{}{rest}{stop}", first.to_uppercase()))
}

/// Whether a sentence of the assistant's is about the conversation, and so tells a stranger nothing.
pub(crate) fn is_chatter(sentence: &str) -> bool {
    OF_THE_SESSION.is_match(sentence.as_bytes()) || TO_THE_USER.is_match(sentence.as_bytes())
}

/// Whether a sentence asks the user to try the work out.
pub(crate) fn asks_to_try(sentence: &str) -> bool {
    static TRY: LazyLock<Regex> = LazyLock::new(|| {
        any_of(&[
            r"(?i)(^\W*|\b(then|please|now) )(try\b|give it (a|another) (try|shot|go))|\blet me know (if|whether) \w+ (works|fixes|helps)",
        ])
    });
    TRY.is_match(sentence.as_bytes())
}

/// Whether a sentence only says what was or was not committed or pushed.
pub(crate) fn tells_of_git(sentence: &str) -> bool {
    OF_GIT.is_match(sentence.as_bytes())
}

/// The sentences of a commit's body that is on one line, without those that sign it or only name an issue.
pub(crate) fn explanation_in(body: &str) -> Vec<&str> {
    static BULLET: LazyLock<Regex> = LazyLock::new(|| any_of(&[r"(^| )([-*]|\d\.) "]));
    static LIST: LazyLock<Regex> = LazyLock::new(|| any_of(&[r"(^|[:.] )([-*]|1\.) "]));
    static TRAILER: LazyLock<Regex> =
        LazyLock::new(|| any_of(&[r"^(?i)\W*(\w+(-\w+)+: |generated with\b|(clos|fix|resolv|ref)\w*:? \S*#\d+\W*$)"]));
    // Before a list begins, a dash or a number is part of a sentence.
    let list = LIST.find(body.as_bytes()).map_or(body.len(), |first| first.start() + usize::from(first.start() > 0));
    let (prose, list) = body.split_at(list);
    let items = [prose].into_iter().chain(BULLET.split(list).map(|item| &list[item.range()])).flat_map(sentences);
    items.filter(|sentence| !TRAILER.is_match(sentence.as_bytes())).collect()
}

/// A decision without the mark with which an assistant pointed to one of the options.
pub(crate) fn without_advice(decision: &str) -> String {
    decision.replace(" (Recommended)", "")
}

/// Whether a question of the assistant's leaves something about the work undecided, where an offer does not.
pub(crate) fn is_undecided(question: &str) -> bool {
    let weighs_options = question.contains("hould ") && question.contains(" or ");
    is_choice(question)
        && (!is_offer(question) || weighs_options)
        && !is_about_proceeding(question)
        && !is_chatter(question)
}

/// The sentences of a request that say what is wanted, without greetings, chores, code and quotations.
pub(crate) fn wishes_in(request: &str) -> Vec<&str> {
    let is_idle = |sentence: &str| {
        let is_chore = is_routine(sentence) || may_be_a_chore(sentence);
        let is_no_work = [&OF_THE_SESSION, &TO_THE_MODEL].iter().any(|pattern| pattern.is_match(sentence.as_bytes()));
        is_chore || is_bare(sentence) || is_small_talk(sentence) || is_no_work || is_by_the_way(sentence)
    };
    let is_label = |line: &&str| line.starts_with('#') && line.split_whitespace().count() <= 3;
    let lines = prose_lines(request).filter(|line| !is_label(line));
    let lines = lines.map(|line| line.trim_start_matches('#').strip_prefix(' ').unwrap_or(line));
    lines.flat_map(sentences).filter(|sentence| !is_idle(sentence)).collect()
}

/// Whether a sentence of a request is marked as an aside, and asks for no work.
fn is_by_the_way(sentence: &str) -> bool {
    static MARK: LazyLock<Regex> =
        LazyLock::new(|| any_of(&[r"(?i)\b(btw|by the way|unrelated|off[- ]topic|side (note|question))\b"]));
    MARK.is_match(sentence.as_bytes()) && !asks_for_work(sentence) && (only_asks(sentence) || is_remark(sentence))
}

/// Whether a sentence is about the speaker, with none of the words in which people report a fault or a need.
fn is_remark(sentence: &str) -> bool {
    static NEED: LazyLock<Regex> = LazyLock::new(|| {
        any_of(&[
            r"(?i)\b(should|must|needs?|want|please|can you|could you|fails?|broken|wrong|bugs?|errors?|crash\w*)\b|n't\b|`",
        ])
    });
    static OF_ONESELF: LazyLock<Regex> = LazyLock::new(|| any_of(&[r"(?i)(^|, )(my|I'm|I am|I was)\b"]));
    OF_ONESELF.is_match(sentence.as_bytes()) && !NEED.is_match(sentence.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_has_the_changes_and_none_of_the_talk() {
        let reply = "Good catch! I moved the retry into the client, and all tests pass.\n\nWhat changed:\n\
                     - `client.rs` retries twice. It waits in between.\n  - a detail of that\n- Committed as `abc1234`.\n\n\
                     Next steps:\n- Add jitter to the delay\n\nWant me to push?";
        let report = Report::of(reply);
        assert_eq!(report.lead, ["I moved the retry into the client."]);
        assert_eq!(report.points, ["`client.rs` retries twice."]);
        let narrated = Report::of("Then I went ahead and renamed the flag. Opened PR #4. Try it again now.");
        assert_eq!(narrated.lead, ["Renamed the flag."]);
        assert_eq!(Report::of("Done. All 12 tests pass."), Report::default());
    }

    #[test]
    fn a_dash_in_a_commits_body_starts_no_list() {
        let body = "It fell from 7. Why - a cache. It has: - a key - a limit. Fixes #3. Signed-off-by: Ann";
        assert_eq!(explanation_in(body), ["It fell from 7.", "Why - a cache.", "It has:", "a key", "a limit."]);
    }

    #[test]
    fn an_offer_leaves_nothing_undecided() {
        assert!(is_undecided("Should a code also apply to shipping?"));
        assert!(is_undecided("Should I round half up or to even?"));
        assert!(!is_undecided("Want me to add docs or benchmarks?") && !is_undecided("Should I push the branch?"));
    }
}
