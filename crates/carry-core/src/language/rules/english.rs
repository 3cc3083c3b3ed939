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
    r"(call|name) (it|them|this) \S+($|[,.;])",
    r"(do|make|write|use|create) (\w+ ){1,2}commits\b",
    r"no (\w+ ){0,2}(comments|emojis?|mocks|fallbacks|dependencies|hacks|workarounds|placeholders)( please)?($|[,.;!]| in | anywhere)",
];

/// Statements of policy, preference or correction, looked for anywhere.
const POLICIES: &[&str] = &[
    r"\b(you|we) (should|must|have to|need to|will|'ll|are to) (always|never|only|not)\b",
    r"\b(you|we) (shouldn'?t|mustn'?t|must|may not|are not allowed|aren'?t allowed|can never)\b",
    r"\b(should|must) (always|never)\b",
    r"\bwe (always|never|only|NOT) (use|commit|push|support|allow|want|deploy|merge|do)\b",
    r"^((no|btw|fyi|also|and),? )?we use \S+( here|, not | here, not |$|\.)",
    r"\byou NOT (have (access|permission)|need to|have to)\b",
    r"\b(i|we)( would|'d)? (always |strongly |generally |really )?(prefer|rather)\b",
    r"\b(i|we) (really )?(NOT|never) want\b",
    r"\bi (want|need|expect) you to (always|never|only|not|stop)\b",
    r"\b(i|we) NOT think (we|you) (need|should)\b",
    r"\b(is|are) (always |much |strongly )?(preferred|forbidden|off[ -]limits|out of scope|mandatory)\b",
    r"\b(better|best) (not to|to not|to avoid)\b",
    r"\bi (already |just )?(told|asked) you( (to|not)| already,| before,) \w+ \w|\b(like|as|what) i (said|told you),? \w+ \w+ \w",
    r"\b(as|in) (a separate|its own|a follow[ -]?up) (pr|pull request|commit|branch)\b",
    r"\b(is|are|it'?s) (now )?(called|named) .{1,40}\bnot\b",
    r"^(\w+ )?(rule|important|reminder|constraint|convention|policy): \S",
];

/// Words that say outright that an instruction stands.
const STANDING: &str = r"\b(from now on|going forward|moving forward|from here on|henceforth|in (the )?future,|as a (general )?rule|standing (orders?|rules?|instructions?|items?|policy))";

/// What has the form of a prohibition and is none: remarks with the subject left out, and figures of speech.
const REMARKS: &str = r"\b(NOT (know|think|see|understand|get|mind|worry|care|remember|recall|believe|seem|have|feel|like|really|even|quite|work|exist|match|show|appear|look)|never ?mind|(never|always) (\w+ed|\w{3,}ing|\w+[^su]s|been|seen|got|had|was|saw|heard|thought|knew|the|a|an|true|false|null|empty)|(avoid|prefer|never|always) is|no more than)\b";

fn compile(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u){}", pattern.replace("NOT", NOT))).expect("a valid pattern")
}

fn pattern(cell: &LazyLock<Regex>, text: &str) -> bool {
    cell.is_match(text.as_bytes())
}

pub(super) fn is_rule(text: &str) -> bool {
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| compile(&format!("{CLAUSE}({})", COMMANDS.join("|"))));
    static POLICY: LazyLock<Regex> = LazyLock::new(|| compile(&format!("{STANDING}|{}", POLICIES.join("|"))));
    static REMARK: LazyLock<Regex> = LazyLock::new(|| compile(REMARKS));
    // "I tried it and never got an answer", "the tests run but don't pass".
    static NARRATION: LazyLock<Regex> = LazyLock::new(|| {
        compile(
            r"^(\w+, |(ok|okay|so|and|but|now|also|then) )?(i|it|they|he|she|the|these|those|this|that|there|my|our|some|why|how|what)\b[^,;:]* (and|but|so|then) $",
        )
    });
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

    let commands = COMMAND.find_iter(text.as_bytes()).filter(|found| {
        let joined = found.as_bytes().strip_prefix(b" ").and_then(|rest| rest.iter().position(|byte| *byte == b' '));
        let narrated = joined.is_some_and(|at| NARRATION.is_match(&text.as_bytes()[..found.start() + at + 2]));
        let clause = &text.as_bytes()[found.start()..text.len().min(found.end() + 16)];
        !narrated && !REMARK.is_match(clause)
    });
    pattern(&POLICY, text) || (commands.count() > 0 && !pattern(&BARE, text))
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

/// Whether a rule leans on the sentence before it: it is short and has a pronoun, or one is its verb's object.
pub(super) fn points_back(text: &str) -> bool {
    static OBJECT: LazyLock<Regex> = LazyLock::new(|| {
        compile(
            r"^(please )?(NOT|never|always) \w+( or \w+)? (it|them|(that|this|those|these) (unless|until|without|again))\b",
        )
    });
    let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty());
    let is_short = words.clone().count() <= 7;
    is_short && words.any(|word| ["it", "that", "this", "them", "those", "these"].contains(&word))
        || pattern(&OBJECT, text)
}

pub(super) fn is_explicit(text: &str) -> bool {
    static EXPLICIT: LazyLock<Regex> =
        LazyLock::new(|| compile(&format!(r"{STANDING}|\b(never|always|ever|whenever|(every|each) time)\b")));
    // "It should never block" is about the thing at hand.
    pattern(&EXPLICIT, text) && !text.starts_with("it ")
}

pub(super) fn is_momentary(text: &str) -> bool {
    static MOMENTARY: LazyLock<Regex> = LazyLock::new(|| {
        compile(concat!(
            r"\b(yet|for now|right now|just now|for the (moment|time being)|at (the moment|this (point|stage))|this time|today|tonight|until|till|",
            r"(in|for|on|with) this (pr|pull request|commit|change|task|session|one|run|step|case|review)|(separate|its own|follow[ -]?up) (pr|pull request|commit|branch)|",
            r"NOT forget|NOT \w+( it| them)?(,|\.?$)|instead\.?$|^it|this (button|page|file|function|test|screen|component|endpoint|line|method|class|bug|feature)|",
            r"let'?s|keep going|i (said|told you|asked you)|no need to|NOT (think|need)|(NOT|without) \w+( any)? (anything|code|changes|files|edits))(\W|$)"
        ))
    });
    // "Don't push it" is about one thing, where "don't do that" and "call it so" are about a habit.
    let last = text.rsplit(". ").next().unwrap_or(text);
    pattern(&MOMENTARY, text) || (points_back(last) && !last.contains("call") && !last.contains(" do th"))
}

/// The two sides of "A instead of B".
pub(super) fn preference(text: &str) -> Option<(&str, &str)> {
    let (chosen, other) =
        [" instead of ", " rather than ", ", not "].iter().find_map(|joint| text.split_once(joint))?;
    Some((chosen.rsplit(' ').next()?, other.split(' ').next()?))
}
