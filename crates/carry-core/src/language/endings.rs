//! Reads a turn's last reply for signs that the work is not over.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::patterns::any_of;
use super::questions::is_offer;
use crate::text::{is_question, one_line, prose_lines, sentences};

/// A reply says how things stand in its first and last sentences. Its middle explains, and may be about anything.
const TELLING_SENTENCES: (usize, usize) = (3, 12);

/// The stems of the verbs with which an assistant announces its next call.
const STEPS: &str = "add|appl|build|chang|check|clean|commit|continu|creat|debug|delet|dig|edit|examin|find|finish|fix|\
    go ahead|implement|inspect|instal|investigat|look|migrat|mov|open|patch|proceed|push|read|rebas|refactor|remov|\
    renam|replac|rerun|re-run|rewrit|run|search|start|tackl|test|trac|try|updat|verif|wir|work on|writ";

static INTENT: LazyLock<Regex> = LazyLock::new(|| {
    let lead = r"^(?i)\W*(\w+,? |after that, ){0,2}?";
    let adverbs = "((now|also|next|then|first|just|quickly) )*";
    any_of(&[
        &format!(r"{lead}(I'll|I will|let me|I'm going to|I am going to|I need to) {adverbs}({STEPS})\w{{0,2}}\b"),
        &format!(r"{lead}(I'm|I am) {adverbs}({STEPS})\w?ing\b"),
        &format!(r"^(now|next),? (let's ({STEPS})\w?\b|({STEPS})\w?ing\b|on to |onto )|^moving on to "),
        r"^(now )?(I'll|I will|let me) .* now\.$",
    ])
});

/// With these words an intent is a promise for some later occasion.
static LATER: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"(?i)\b(if|when|whenever|once|unless|until|as soon as|always|each|every|from now on|going forward|future|later",
        r"tomorrow|next time|for now|let me know|after you|before (any|I|committing|pushing)|instead)\b",
    ])
});

static WAITING: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"(?i)\b(is|are|it's|they're|remains?|still|both) ((still|currently|now|already) )?(running|in progress|in flight|under ?way|queued|deploying)( (now|in|on|for|and|but|so|with|at|as)\b| ?[^\w ]|$)",
        r"\b(ci|checks?|builds?|pipeline|workflows?|jobs?|deploy\w*|reviews?)\b[^.]{0,30}\bpending\b",
        r"\b(\w*agents?|workers?|teammates?)\b[^.]{0,30}\b(is|are) ((still|now) )?(working|active|at work)\b",
        r"(^\W*|\b(I'm|I am|I'll|I will|we're|still|now|just) )(wait|waiting) (for|on|until)\b",
        r"\bI('ll| will) (report|let you know|update you|notify you|ping you|check back|get back|bring you|monitor|keep (watching|monitoring|an eye))",
        r"\bI'm (watching|monitoring)\b",
        r"\bI('ll| will) [^.]*\b(once|when|as soon as) [^.]*\b(complet\w+|finish\w*|lands?|done|pass(es)?|reports?|returns?|green|back)\b",
        r"\b(once|when|as soon as) [^.]*\b(complet\w+|finish\w*|lands?|done|pass(es)?|reports?|returns?|green|back),? I('ll| will) ",
        r"\b(launched|started|kicked off|spawned|dispatched|running)\b[^.]* in the background",
    ])
});

/// What runs for good is not waited for, and neither is what the sentence denies or only supposes.
static NO_WAIT: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"(?i)\b(servers?|app|api|containers?|daemon|service|tunnel|localhost|port|database)\b[^.]*\b(running|background)\b",
        r"\brunning (on|at) \W*(port|http|localhost)",
        r"\b(no|nothing|none|if|whether)\b[^.,;]*\b(running|progress|pending|queued|working|active)\b",
        r"\b(for|on|until|once|when) (you|your)\b",
    ])
});

static OPEN: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"(?i)(\bnot|n't|\bunable to|n't able to)\W{1,3}((yet|been|fully|actually) )*(run|tested|test|verif\w+|committed|commit|pushed|merged|implemented|finish\w*|deployed|confirm\w*|reproduc\w+|fixed|done|resolved)\b",
        r"\b(untested|unverified|unconfirmed|not yet|half done|left to do|still to do|to be done)\b",
        r"\bstill (fails?|failing|broken|needs?|have to|open|missing|pending|outstanding|red)\b",
        r"^\W*(remaining|next|next steps?|todo|to do|outstanding|left|not done)\W{0,2}:|\bremaining (tasks?|work|steps?|items?|phases?)\b",
        r"\bremains? (pending|open|to)\b|\bthe next step is\b",
        r"\b(tests?|build|lint|checks?|ci) (fails?|(is|are) (failing|red))\b",
        r"\b(waiting|wait) (for|on) (you|your)\b",
        r"(^\W*|\b(then|please|now) )(try( it| again| now| \w+ing\b|\.)|give it (a|another) (try|shot|go))",
        r"\blet me know (if|whether) (it|that|this) (works|fixes|helps)|\bshould (now )?(fix|work|be fixed)\b",
    ])
});

static NOTHING_OPEN: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[r"(?i)\b(no|nothing|none)\b[^.,;]*\b(remain|left|still|fail)", r"\b(if|when) [^.,]*\bfail"])
});

/// Whether a reply ends by announcing a call, as "I'll run it now." does. As a turn's last words, the call never came.
pub(crate) fn announces_work(reply: &str) -> bool {
    let Some(line) = reply.trim_end().lines().next_back() else { return false };
    if line.ends_with([':', '：']) {
        return true;
    }
    let last = sentences(line).pop().unwrap_or_default();
    !is_question(last) && !line.starts_with('>') && INTENT.is_match(last.as_bytes()) && !LATER.is_match(last.as_bytes())
}

/// Whether a reply opens by saying that the work could not be done, or by asking what it needs to know.
pub(crate) fn falls_short(reply: &str) -> bool {
    const ADMISSIONS: [&str; 7] =
        ["I couldn't ", "I could not ", "I can't ", "I cannot ", "I was unable ", "I wasn't able ", "I was not able "];
    let Some(first) = prose_lines(reply).flat_map(sentences).next() else { return false };
    let plain = first.replace('’', "'");
    let plain = ["Sorry, ", "Unfortunately, ", "Unfortunately "]
        .iter()
        .fold(&*plain, |text, lead| text.trim_start_matches(lead));
    ADMISSIONS.iter().any(|admission| plain.starts_with(admission)) || (is_question(first) && !is_offer(first))
}

/// The last sentence of a reply that `pattern` matches and `exception` does not.
fn last_saying(reply: &str, pattern: &Regex, exception: &Regex) -> Option<String> {
    let mut all: Vec<&str> = prose_lines(reply).flat_map(sentences).collect();
    let (first, last) = TELLING_SENTENCES;
    if all.len() > first + last {
        all.drain(first..all.len() - last);
    }
    let says = |sentence: &&str| {
        !is_question(sentence) && pattern.is_match(sentence.as_bytes()) && !exception.is_match(sentence.as_bytes())
    };
    all.into_iter().rfind(says).map(one_line)
}

/// The sentence in which a reply says that it waits for CI, an agent or a command.
pub(crate) fn awaited_in(reply: &str) -> Option<String> {
    last_saying(reply, &WAITING, &NO_WAIT)
}

/// The sentence in which a reply says that something is unchecked, failing or left to do.
pub(crate) fn left_open_in(reply: &str) -> Option<String> {
    last_saying(reply, &OPEN, &NOTHING_OPEN)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_announced_step_is_no_promise_for_later() {
        for cut in [
            "The parser works. Now let me commit:",
            "That part passes. Next I'll migrate the callers.",
            "I’m rerunning the suite and committing after that.",
            "Moving on to the docs.",
            "Let me rotate them now.",
        ] {
            assert!(announces_work(cut), "{cut}");
        }
        for closed in [
            "Understood. I'll run the linter before each commit.",
            "Added. Let me know if it needs more.",
            "I'll use pnpm.",
            "I'll push it when you say so.",
            "Shall I run it?",
        ] {
            assert!(!announces_work(closed), "{closed}");
        }
    }

    #[test]
    fn a_reply_waits_for_what_will_end() {
        for waiting in [
            "Pushed. CI is running.",
            "Two checks are still in progress, and the others pass.",
            "The review agent is still working.",
            "Waiting for the pipeline.",
            "I'll merge it once the build is green.",
            "I kicked off the import in the background.",
        ] {
            assert!(awaited_in(waiting).is_some(), "{waiting}");
        }
        for over in [
            "The dev server is running on port 3000.",
            "No checks are still running.",
            "The tests are running faster now.",
            "Waiting for your review.",
            "CI passed.",
        ] {
            assert_eq!(awaited_in(over), None, "{over}");
        }
    }

    #[test]
    fn a_reply_owns_up_to_what_is_open() {
        for open in [
            "Added. I haven't run the tests.",
            "Scaffolded; the test fails.",
            "Remaining: the docs.",
            "The cache is cleared. Try logging in again.",
            "Two cases still fail.",
        ] {
            assert!(left_open_in(open).is_some(), "{open}");
        }
        for closed in ["All 12 tests pass.", "Nothing is left to do.", "The old file remains readable."] {
            assert_eq!(left_open_in(closed), None, "{closed}");
        }
    }
}
