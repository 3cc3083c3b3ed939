//! The forms that an instruction takes in English. Every function takes lower-case text.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// Where a clause starts, with the words that people put before a command.
const CLAUSE: &str = r"(^|[,;:(] ?| - |\.\.\. ?|\xE2\x80[\x93\x94] ?| (and|but|so|then|please) )((ok|okay|no|yes|yeah|nah|oh|hey|so|also|and|but|then|now|just|again|actually|please|pls|btw|let'?s|remember),? )*";
const NOT: &str = r"(do not|don'?t)";

/// Commands, looked for at the start of a clause.
const COMMANDS: &[&str] = &[
    r"(never|always|avoid|prefer|no more|no need to|stick (to|with)|refrain from) \S",
    r"NOT \S",
    r"(stop|quit) \w+ing\b",
    r"only (use|ever|run|edit|change|modify|touch|commit|push|add|include|write|make|do|work|focus|update|fix|test)\b",
    r"(be sure|remember) to \w",
    r"make sure (to|you|that you|we (always|never|only|NOT))\b",
    r"(use|keep|put|write|call|name|run|go with) .{1,80}(\b(instead|rather than)\b|, not \S)",
    r"(use|keep|put|write|run|commit|ask|check|test|update) .{0,80}\b(for (all|every|everything)|everywhere|every time|each time|at all times|before (each|every|you|committing|pushing)|after (each|every))\b",
    r"keep (it|them|things|everything|the|all|your|our|this|\w+) .{0,40}\b(simple|short|small|minimal|brief|concise|as is|as it is|unchanged|intact|separate|consistent|compatible|private|free|under|below|above|out of|in sync|aligned)\b",
    r"leave .{1,60} (alone|as is|as it is|as they are|untouched|unchanged)\b",
    r"(ask|check with|confirm with|tell) me (first|before)\b",
    r"(answer|reply|respond|write|speak|talk)( to me)? (only )?in (english|spanish|french|german|portuguese|italian|russian|chinese|japanese|korean)\b",
    r"(whenever|every time|each time|any ?time|when|before|after) you .{3,80}, (please |always )?(run|use|ask|add|update|make|check|commit|write|tell|include|keep)\b",
    r"no (\w+ ){0,2}(comments|emojis?|mocks|fallbacks|dependencies|hacks|workarounds|placeholders)( please)?($|[,.;!]| in | anywhere)",
];

/// Statements of policy, preference or correction, looked for anywhere.
const POLICIES: &[&str] = &[
    r"\b(you|we) (should|must|have to|need to|will|'ll|are to) (always|never|only|not)\b",
    r"\b(you|we) (shouldn'?t|mustn'?t|must|may not|are not allowed|aren'?t allowed|can never)\b",
    r"\b(should|must) (always|never)\b",
    r"\bwe (always|never|only|NOT) (use|commit|push|support|allow|want|deploy|merge|do)\b",
    r"^((no|btw|fyi|also|and),? )?we use \S+( here|, not | here, not |$|\.)",
    r"\b(i|we)( would|'d)? (always |strongly |generally |really )?(prefer|rather)\b",
    r"\b(i|we) (really )?(NOT|never) want\b",
    r"\bi (want|need|expect) you to (always|never|only|not|stop)\b",
    r"\bi (already |just )?(told|asked) you( (to|not)| already,| before,) \w+ \w|\b(like|as|what) i (said|told you),? \w+ \w+ \w",
    r"^(\w+ )?(rule|important|reminder|constraint|convention|policy): \S",
];

/// Words that say outright that an instruction stands.
const STANDING: &str = r"\b(from now on|going forward|moving forward|from here on|henceforth|in (the )?future,|^in (the )?future |as a (general )?rule)";

/// Words that carry an instruction beyond this project.
const ALL_PROJECTS: &str = r"\b((in|for|across|on) (all( of)?|any( of)?|each of|every one of) my (repos?|repositories|projects?|codebases?)|across my (repos|repositories|projects)|(in|for|across) (all|any|every) (repos?|repositor(y|ies)|projects?) (i|we) \w+|(in|across) (all|any|every) repos?\W*$)";

/// What has the form of a prohibition and is none: remarks with the subject left out, and figures of speech.
const REMARKS: &str = r"\b(NOT (know|think|see|understand|get|mind|worry|care|remember|recall|believe|seem|have|feel|like|really|even|quite|work|exist|match|show|appear|look)|never ?mind|(never|always) (\w+ed|\w{3,}ing|\w+[^su]s|been|seen|got|had|was|saw|heard|thought|knew|the|a|an|true|false|null|empty)|(avoid|prefer|never|always) is|no more than)\b";

/// "This repo" points to nothing that was said, and to no passing job.
static PLACE: LazyLock<Regex> = LazyLock::new(|| compile(r"\bthis (repo|repository|project|codebase|app|team)\b"));

fn compile(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u){}", pattern.replace("NOT", NOT))).expect("a valid pattern")
}

fn pattern(cell: &LazyLock<Regex>, text: &str) -> bool {
    cell.is_match(text.as_bytes())
}

/// Text without the phrases that look like [`STANDING`] and tell of progress or of plans.
pub(super) fn without_look_alikes(text: String) -> String {
    static ALIKE: LazyLock<Regex> = LazyLock::new(|| {
        compile(concat!(
            r"\b(before|keep|without|from|i'm|am|is|are|we're|be|not) (going|moving) forward|(going|moving) forward with",
            r"|in (the )?future,? (we|i|it|they|the|this|there|users)\b|so that,? (from now on|going forward)"
        ))
    });
    if !["forward", "future", "so that"].iter().any(|word| text.contains(word)) {
        return text;
    }
    String::from_utf8_lossy(&ALIKE.replace_all(text.as_bytes(), b"x")).into_owned()
}

pub(super) fn is_rule(text: &str) -> bool {
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| compile(&format!("{CLAUSE}({})", COMMANDS.join("|"))));
    static POLICY: LazyLock<Regex> = LazyLock::new(|| compile(&format!("{STANDING}|{}", POLICIES.join("|"))));
    static BARE: LazyLock<Regex> =
        LazyLock::new(|| compile(r"^\W*(\w+,? )?(NOT|never|always)( do)?( it| that| this)?\W*$"));

    // Words for the product to show, and a report of what it does wrong.
    static ABOUT_THE_PRODUCT: LazyLock<Regex> = LazyLock::new(|| {
        compile(
            r"\b(to|say|says|read|reads|text|message|label|title): (never|always|NOT|avoid|please)\b|\bshould .* but (it|they) ",
        )
    });
    if pattern(&ABOUT_THE_PRODUCT, text) {
        return false;
    }

    pattern(&POLICY, text) || is_for_all_projects(text) || (has_command(&COMMAND, text) && !pattern(&BARE, text))
}

/// Whether `command` matches where the words really are one, and not a remark or a part of a story.
fn has_command(command: &Regex, text: &str) -> bool {
    static REMARK: LazyLock<Regex> = LazyLock::new(|| compile(REMARKS));
    // "I tried it and never got an answer", "the tests run but don't pass".
    static NARRATION: LazyLock<Regex> = LazyLock::new(|| {
        compile(
            r"^(\w+, |(ok|okay|so|and|but|now|also|then) )?(i|it|they|he|she|the|these|those|this|that|there|my|our|some|why|how|what)\b[^,;:]* (and|but|so|then) $",
        )
    });
    command.find_iter(text.as_bytes()).any(|found| {
        let joined = found.as_bytes().strip_prefix(b" ").and_then(|rest| rest.iter().position(|byte| *byte == b' '));
        let narrated = joined.is_some_and(|at| NARRATION.is_match(&text.as_bytes()[..found.start() + at + 2]));
        let clause = &text.as_bytes()[found.start()..text.len().min(found.end() + 16)];
        !narrated && !REMARK.is_match(clause)
    })
}

/// "Can you stop adding comments?"
pub(super) fn is_polite_rule(text: &str) -> bool {
    static POLITE: LazyLock<Regex> = LazyLock::new(|| {
        compile(&format!(
            r"{CLAUSE}(can|could|would) (you not \w|(you|we) (please )?((always|never|please not|avoid) \w|stop \w+ing\b|.*{STANDING}))"
        ))
    });
    pattern(&POLITE, text)
}

/// A title that makes rules of the list under it.
pub(super) fn is_list_title(text: &str) -> bool {
    let title = text.trim_matches(['#', ':', ' ']);
    let is_title = title.len() < text.len() && title.split(' ').count() <= 3;
    is_title
        && ["rules", "constraints", "conventions", "guidelines", "guardrails"].iter().any(|last| title.ends_with(last))
}

/// Whether a rule means nothing alone, since a word such as "that" or "our own" stands for what it is about.
pub(super) fn needs_context(text: &str) -> bool {
    static STAND_IN: LazyLock<Regex> = LazyLock::new(|| {
        compile(concat!(
            r"\b(it|them|there|so|either|otherwise|(our|your|my) own|(an)?others?|ones?|the (same|former|latter)|that|this|these|those|(that|this) way)",
            r"( (again|anymore|at all|ever|here|instead|please|yet))*\W*$",
            r"|\b(NOT|never|always|avoid|stop)( ever)? (\w+( or \w+)? )?(it|them|that|those|these|this|such)\b"
        ))
    });
    // A later clause may well point to the words before it.
    let command = text
        .split([',', ';', '('])
        .flat_map(|clause| clause.split(" and "))
        .find(|clause| is_rule(clause.trim()))
        .unwrap_or(text);
    let is_long = command.split_whitespace().nth(11).is_some();
    !is_long && STAND_IN.is_match(&PLACE.replace_all(command.trim().as_bytes(), b"x"))
}

/// Whether a sentence tells what the assistant did.
pub(super) fn is_reproach(text: &str) -> bool {
    ["you ", "you'", "it ", "that "].iter().any(|subject| text.starts_with(subject))
}

/// Whether the wording says that an instruction stands. "The total should always be shown" is about the product.
pub(super) fn plainly_lasts(text: &str) -> bool {
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
        compile(&format!(r"{CLAUSE}((make sure|be sure|remember) (to|you) )?(never|always|NOT ever) \S"))
    });
    static POLICY: LazyLock<Regex> = LazyLock::new(|| {
        compile(&format!(
            r"{STANDING}|{}|{}|{}",
            r"\b((you|we) (should|must|have to|need to|can)|(can|could|would) you( please)?|i (want|need|expect) you to) (always|never)\b",
            r"\bwe (always|never) (use|commit|push|support|allow|want|deploy|merge|do)\b|\bi never want\b|\bmust (always|never)\b",
            r"\b(whenever|every time|each time|any ?time) you\b",
        ))
    });
    let is_about_one_thing = ["it ", "this ", "that "].iter().any(|subject| text.starts_with(subject));
    (pattern(&POLICY, text) && !is_about_one_thing) || has_command(&COMMAND, text)
}

/// "In all my repos, sign the commits." A chore for several repositories, such as a release, is not meant.
pub(super) fn is_for_all_projects(text: &str) -> bool {
    static HABIT: LazyLock<Regex> = LazyLock::new(|| {
        compile(&format!(
            r"({CLAUSE}|(repos|repositories|projects) )(always|never|NOT|avoid|(i )?prefer|use|write|keep|follow|sign|name|indent|stick) \S"
        ))
    });
    static CHORE: LazyLock<Regex> = LazyLock::new(|| compile(r"\buse \S+ to \w|\bforget\b"));
    names_all_projects(text) && (plainly_lasts(text) || (has_command(&HABIT, text) && !pattern(&CHORE, text)))
}

pub(super) fn names_all_projects(text: &str) -> bool {
    static NAMES: LazyLock<Regex> = LazyLock::new(|| compile(ALL_PROJECTS));
    ["repo", "project", "codebase"].iter().any(|word| text.contains(word)) && pattern(&NAMES, text)
}

/// Whether an instruction says when it ends. That holds even against "never".
pub(super) fn has_an_end(text: &str) -> bool {
    static END: LazyLock<Regex> = LazyLock::new(|| {
        compile(concat!(
            r"\b(yet|for now|right now|just now|for the (moment|time being)|at (the moment|this (point|stage))|this (time|once)|today|tonight|",
            r"(in|for|on|with|of) this (pr|pull request|commit|change|task|session|chat|conversation|one|run|step|case|review|job)|",
            r"(during|just for|only for|^for) this \w+|while (you|we)('re| are)? (do|doing|work|working|at it)|",
            r"until (\w+ ){1,3}(is|are) (done|back|merged|finished)|until i say)(\W|$)"
        ))
    });
    END.is_match(&PLACE.replace_all(text.as_bytes(), b"x"))
}

/// Whether an instruction is about the step at hand.
pub(super) fn is_momentary(text: &str) -> bool {
    static MOMENTARY: LazyLock<Regex> = LazyLock::new(|| {
        compile(concat!(
            r"\b(until|till|NOT forget|NOT \w+( it| them)?(,|\.?$)|instead\.?$|^it|let'?s|keep going|no need to|",
            r"this (button|page|file|function|test|screen|component|endpoint|line|method|class|bug|feature)|",
            r"(NOT|without) \w+( any)? (anything|code|changes|files|edits))(\W|$)"
        ))
    });
    pattern(&MOMENTARY, text)
}
