//! Reads a turn's last reply for signs that the work is not over.

use std::sync::LazyLock;

use super::patterns::{Regex, any_of};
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
        r"^(now )?(I'll|I will|let me) .* now\.$|^(I'm|I am) \w+ing [^,;]* now\b",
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
    let job = r"\b(ci|checks?|builds?|pipeline|workflows?|jobs?|deploy\w*|reviews?|benchmarks?|migration)\b";
    let ends = r"\b(complet\w+|finish\w*|lands?|done|pass(es)?|reports?|returns?|green|back)\b";
    any_of(&[
        r"(?i)\b(is|are|it's|they're|remains?|still|both) ((still|currently|now|already) )?(running|going|in progress|in flight|under ?way|queued|deploying)( (now|in|on|for|and|but|so|with|at|as)\b| ?[^\w ]|$)",
        &format!(
            r"{job}[^.]{{0,30}}\b(pending|(re-?)?triggered|kicked off|should (finish|complete|be done)|will take)\b|\beta\W+\d"
        ),
        r"\b(\w*agents?|workers?|teammates?)\b[^.]{0,30}\b(is|are) (still \w+ing|(now )?(working|active|at work))\b",
        r"\bthe (active|running) (\S+ )?(\w*agent|worker)\b",
        r"((^\W*(still |now |just )?|\b(I'm|I am|we're) (still |now |just )?)(waiting|standing by)|\b(I'll|I will|let me|let's) wait) (for|on|until)\b",
        r"\bI('ll| will) (report|let you know|update you|notify you|ping you|check back|get back|bring you|monitor|keep (watching|monitoring|an eye))",
        &format!(r"(^\W*|\bI'm )(watching|monitoring) (the|it|ci|for)\b|\blet's see (if|whether) [^.]*{job}"),
        &format!(r"\b(I'll|I will|it will (land|merge)) [^.]*\b(once|when|as soon as) [^.]*{ends}"),
        &format!(r"\b(once|when|as soon as) [^.]*{ends},? I('ll| will) "),
        r"\b(launched|started|kicked off|spawned|dispatched|running)\b[^.]* in the background",
        r"\b(ich warte auf|estoy esperando|j'attends)\b",
    ])
});

/// What runs for good is not waited for, and neither is what the sentence denies, supposes or describes.
static NO_WAIT: LazyLock<Regex> = LazyLock::new(|| {
    let server = r"\b(servers?|app|api|containers?|daemon|service|tunnel|database|frontend|backend)\W{0,2}";
    let state = r"\b(running|going|progress|flight|way|pending|queued|working|active|waiting)\b";
    any_of(&[
        &format!(r"(?i){server} ((is|are) )?((still|now|already|up and) )*(running|in the background)"),
        r"\brunning (on|at) \W*(port|http|localhost)",
        &format!(
            r"\b(no|nothing|none|if|whether|while|whenever)( \w+){{0,2}}( (is|are|remains?))?( (still|currently|now|in|under))* {state}"
        ),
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
        r"\b(tests?|build|lint|checks?|ci) (fails?|failed|(is|are) (failing|red))\b",
        r"\b(step|phase|part) (\d+|one|two)( of \d+)? (is )?(done|complete|finished|in)\b|\b(is|are|comes?) next\b",
        r"\bI('ll| will|'m)? (stop|stopping|stopped|pause|pausing) here\b",
        r"\b(waiting|wait) (for|on) (you|your)\b",
        r"(^\W*|\b(then|please|now) )(try( it| again| now| \w+ing\b|\.)|give it (a|another) (try|shot|go))",
        r"\blet me know (if|whether) (it|that|this) (works|fixes|helps)|\bshould (now )?(fix|work|be fixed)\b",
    ])
});

static NOTHING_OPEN: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"(?i)\b(no|nothing|none|0)\b[^.,;]*\b(remain|left|still|fail)|\b(if|when) [^.,]*\bfail",
        r"\b(step|phase|part) (\d+|one|two)\b.*\b(last|final|all)\b|\bfailed\b.*\b(because|before|so I|now)\b",
    ])
});

/// A later sentence with these words tells how a failure or a step came out.
static MENDED: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[r"(?i)\b(now pass|pass(es)? now|I fixed|is fixed|(all|everything)\b[^.]*\b(pass\w*|green|done|complete))"])
});

/// Whether a reply ends by announcing a call, as "I'll run it now." does. As a turn's last words, the call never came.
pub(crate) fn announces_work(reply: &str) -> bool {
    let Some(line) = reply.trim_end().lines().next_back() else { return false };
    if line.ends_with([':', '：']) {
        return true;
    }
    let last = sentences(line).pop().unwrap_or_default();
    // A condition in a clause that only comments is not the step's own.
    let step = last.split(", which ").next().unwrap_or_default().as_bytes();
    !is_question(last) && !line.starts_with('>') && INTENT.is_match(step) && !LATER.is_match(step)
}

/// Whether a reply opens by saying that the work could not be done, or by asking what it needs to know.
pub(crate) fn falls_short(reply: &str) -> bool {
    const ADMISSIONS: [&str; 10] = [
        "I'm blocked",
        "I am blocked",
        "I need ",
        "I couldn't ",
        "I could not ",
        "I can't ",
        "I cannot ",
        "I was unable ",
        "I wasn't able ",
        "I was not able ",
    ];
    let Some(first) = prose_lines(reply).flat_map(sentences).next() else { return false };
    let plain = first.replace('’', "'");
    let plain = ["Sorry, ", "Unfortunately, ", "Unfortunately "]
        .iter()
        .fold(&*plain, |text, lead| text.trim_start_matches(lead));
    ADMISSIONS.iter().any(|admission| plain.starts_with(admission)) || (is_question(first) && !is_offer(first))
}

/// The sentences in which a reply may say how things stand.
fn telling_sentences(reply: &str) -> Vec<&str> {
    let mut all: Vec<&str> = prose_lines(reply).flat_map(sentences).filter(|it| !is_question(it)).collect();
    let (first, last) = TELLING_SENTENCES;
    if all.len() > first + last {
        all.drain(first..all.len() - last);
    }
    all
}

/// The sentence in which a reply says that it waits for CI, an agent or a command.
pub(crate) fn awaited_in(reply: &str) -> Option<String> {
    let waits = |sentence: &&str| WAITING.is_match(sentence.as_bytes()) && !NO_WAIT.is_match(sentence.as_bytes());
    telling_sentences(reply).into_iter().rfind(waits).map(one_line)
}

/// The sentence in which a reply says that something is unchecked, failing or left to do.
pub(crate) fn left_open_in(reply: &str) -> Option<String> {
    let all = telling_sentences(reply);
    let at = all.iter().rposition(|it| OPEN.is_match(it.as_bytes()) && !NOTHING_OPEN.is_match(it.as_bytes()))?;
    let is_told_as_past = ["failed", "Step", "Phase"].iter().any(|word| all[at].contains(word));
    (!is_told_as_past || !all[at + 1..].iter().any(|later| MENDED.is_match(later.as_bytes())))
        .then(|| one_line(all[at]))
}

/// The sentence with which a reply ends, if it offers work without asking: "If you like, I can add the flag."
pub(crate) fn offered_in(reply: &str) -> Option<String> {
    let last = telling_sentences(reply).pop()?;
    ["I can ", "I could ", "I'll ", "I’ll "]
        .iter()
        .any(|words| last.starts_with("If you") && last.contains(words))
        .then(|| one_line(last))
}

/// Whether a commit settles what a sentence leaves open.
pub(crate) fn is_about_committing(sentence: &str) -> bool {
    sentence.contains("commit") || sentence.contains("pushed")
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
            "I'm splitting the module now, which should help if the cycle is the cause.",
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
            "The API tests are still running in CI.",
            "No failures so far and CI is still running.",
            "Pushed, CI re-triggered.",
            "Monitoring the workflow run now.",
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
            "Added a spinner that shows while the upload is still running.",
            "The handler is now waiting for the lock.",
            "CI passed, and nothing is in flight.",
            "To avoid that, wait for each command to finish.",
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
            "3 tests failed.",
            "Step 1 is done: the schema is in place.",
        ] {
            assert!(left_open_in(open).is_some(), "{open}");
        }
        for closed in [
            "All 12 tests pass.",
            "The build failed at first. I fixed the import.",
            "Nothing is left to do.",
            "The old file remains readable.",
        ] {
            assert_eq!(left_open_in(closed), None, "{closed}");
        }
    }
}
