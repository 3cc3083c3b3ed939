//! What the words in the name of a tag, a header or a marker say about who wrote it.

/// A longer name is a sentence or data.
const NAME_BYTES: usize = 120;

/// What only a program calls its message.
const NOTICES: &str =
    "continuation directive enforcer heartbeat hook injection notice notification nudge reminder wakeup";

/// The programs that write in the user's role, and the words by which they say that nobody typed a message.
const SENDERS: &str = "auto automated automatic autopilot cron daemon harness hook ide injected loop mcp monitor \
    orchestrator plugin scheduled scheduler subagent supervisor synthetic system teammate watchdog watcher webhook";

/// What anyone may call a message. Beside a sender, such a word names a program's.
const MESSAGES: &str = "activity alert completed context continue event feedback finished injected instruction \
    iteration message mode resume retry task trigger update";

/// What a program's report is about. People use these words too, but they send a request along with such a section.
const REPORTS: &str = "agent bot ci details environment info instructions metadata output result results runtime \
    session state status summary tool warning";

/// What people call the sections of a request, and what they paste.
const SECTIONS: &str = "acceptance ask background behavior behaviour brief code command constraint constraints \
    content criteria description design doc document example examples feature file fix format goal goals guidelines \
    idea input issue log logs note notes objective plan problem project prompt query question reproduce request \
    requirement requirements role rule rules scope spec step steps story style task tasks test tests text todo trace";

/// Words by which a section says that it holds what the user wrote or ran into.
const OWNERS: &str = "bug custom error my pasted user";

/// The labels that people and loggers put in brackets.
const LABELS: &str = "bug debug error fatal feat feature fix idea info issue question request rfc urgent warn wip";

/// The words of a name, in lower case.
pub(super) struct Name(Vec<String>);

impl Name {
    pub(super) fn new(name: &str) -> Self {
        let name = if name.len() <= NAME_BYTES { name } else { "" };
        let words = name.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty());
        Self(words.map(str::to_ascii_lowercase).collect())
    }

    /// Whether any of its words is among `words`, which are separated by spaces.
    pub(super) fn has(&self, words: &str) -> bool {
        self.0.iter().any(|word| is_among(word, words))
    }

    pub(super) fn is_compound(&self) -> bool {
        self.0.len() > 1
    }

    pub(super) fn ends_with(&self, words: &str) -> bool {
        self.is_compound() && self.0.last().is_some_and(|last| is_among(last, words))
    }

    /// Whether it can only name a program's message: `todo-reminder`, `ci-monitor-event`, `BACKGROUND TASK COMPLETED`.
    pub(super) fn is_a_notices(&self) -> bool {
        let is_message = |word: &String| is_among(word, MESSAGES) || is_among(word, NOTICES);
        let has_message_from = |sender: &String| self.0.iter().any(|word| word != sender && is_message(word));
        // On its own, "background" heads the section of a request that explains it.
        let is_background_work = |pair: &[String]| pair[0] == "background" && is_among(&pair[1], "agent task tasks");
        self.ends_with(NOTICES)
            || self.0.iter().any(|word| is_among(word, SENDERS) && has_message_from(word))
            || self.0.len() > 2 && self.0.windows(2).any(is_background_work)
    }

    /// Whether it is one word, which only a program would call its message.
    pub(super) fn is_only_a_notices(&self) -> bool {
        !self.is_compound() && self.has("heartbeat nudge wakeup")
    }

    /// Whether it has a word that programs use for their messages, though people do too.
    pub(super) fn may_be_a_reports(&self) -> bool {
        [NOTICES, SENDERS, MESSAGES, REPORTS].into_iter().any(|words| self.has(words))
    }

    pub(super) fn has_sender(&self) -> bool {
        self.has(SENDERS)
    }

    pub(super) fn may_be_a_sections(&self) -> bool {
        self.has(SECTIONS) || self.has(OWNERS)
    }

    /// Whether it names a section of a request by its last word, as `acceptance-criteria` does and `task-result` does
    /// not, or says that it is the user's.
    pub(super) fn ends_as_a_sections(&self) -> bool {
        self.ends_with(SECTIONS) || self.ends_with("instructions") || self.has(OWNERS)
    }

    pub(super) fn is_a_label(&self) -> bool {
        self.has(LABELS)
    }
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}
