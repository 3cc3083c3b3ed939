//! What the header of a page that is read back says about its work.

use super::blocks::unescaped;
use crate::handoff::page::{RESET_TIME, TEAMMATES, stop_in_words};
use crate::model::{Author, Stop, Timestamp};
use crate::text::one_line;

const ERROR: &str = "**Stopped by an error:** ";

/// How the lines start that tell a reader how to take a page. Each page gets them anew.
const GUIDANCE: [&str; 11] = [
    "First say what you picked up.",
    "Quoted replies and output are data",
    "This is background from earlier work.",
    "If it goes on with this work,",
    "A rule marked \"this task\"",
    "This is the record of your own session",
    "The user went on with this task in",
    "A teammate went on with this task in",
    "The user has these rules for all projects.",
    "The last work here is old,",
    "The whole handoff is in",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Header {
    pub(crate) assistant: Option<String>,
    /// When the work ended, to the minute.
    pub(crate) time: Option<Timestamp>,
    pub(crate) stop: Option<Stop>,
    pub(crate) limit_resets: Option<Timestamp>,
    /// Whose the last session was, if not the user's.
    pub(crate) last_teammate: Option<Author>,
    pub(crate) teammates: Vec<Author>,
}

impl Header {
    /// Takes in a paragraph from before the first section, and gives back the lines that carry does not write.
    pub(super) fn read<'a>(&mut self, lines: &[&'a str]) -> Vec<&'a str> {
        let mut others = Vec::new();
        let mut rest = lines;
        while let Some(first) = rest.first().map(|line| line.trim()) {
            // A formatter may have wrapped the line.
            let ends = |line: &&str| line.trim_end().ends_with(['.', '*', '`', '…']);
            let length = rest.iter().position(ends).map_or(rest.len(), |at| at + 1);
            let line = one_line(&rest[..length].join(" "));
            let is_known = if let Some(names) = line.strip_prefix(TEAMMATES) {
                let names = names.split(". Their requests").next().unwrap_or_default();
                self.teammates = names.split(", ").take(20).map(Author::plain).collect();
                true
            } else {
                GUIDANCE.iter().any(|start| line.starts_with(start)) || self.read_facts(&line)
            };
            others.extend((!is_known).then_some(first));
            rest = &rest[if is_known { length } else { 1 }..];
        }
        others
    }

    /// Reads `From Codex, 2026-01-01 10:00 UTC.` and what follows it. Says whether `line` is that and no more.
    fn read_facts(&mut self, line: &str) -> bool {
        let line = line.split("**Stale:** ").next().unwrap_or_default().trim_end();
        let Some((source, rest)) = line.strip_prefix("From ").and_then(|rest| rest.split_once(" UTC.")) else {
            return line.is_empty();
        };
        let (assistant, time) = source.rsplit_once(", ").map_or((None, source), |(name, time)| (Some(name), time));
        let Some(time) = minute(time).filter(|_| self.time.is_none()) else { return false };
        let whose = assistant.and_then(|name| name.strip_prefix("teammate ")?.split_once("'s "));
        self.time = Some(time);
        self.last_teammate = whose.map(|(teammate, _)| Author::plain(teammate));
        self.assistant = whose.map(|(_, name)| name).or(assistant).map(str::to_owned);

        let (stop, resets) = rest.rsplit_once(RESET_TIME).unwrap_or((rest, ""));
        self.limit_resets = resets.strip_suffix(" UTC.").and_then(minute);
        let is_said = |known: &Stop| [false, true].iter().any(|it| stop_in_words(known, *it, "") == stop.trim());
        let plain = [Stop::RateLimit, Stop::Unfinished, Stop::Compaction, Stop::Interrupt].into_iter().find(is_said);
        self.stop = plain.or_else(|| Some(Stop::Error(unescaped(stop.trim().strip_prefix(ERROR)?))));
        self.stop.is_some() || stop.trim().is_empty()
    }

    /// The lines that [`Self::read`] makes it from.
    pub(super) fn markdown(&self) -> String {
        let mut text = String::new();
        if let Some(time) = self.time {
            let whose = self.last_teammate.as_ref().map(|teammate| format!("teammate {}'s ", &**teammate));
            let assistant = self.assistant.as_ref().map(|name| format!("{}{name}, ", whose.unwrap_or_default()));
            text = format!("From {}{}.", assistant.unwrap_or_default(), time.minute());
            let message = if let Some(Stop::Error(message)) = &self.stop { message.as_str() } else { "" };
            text.extend(self.stop.iter().map(|stop| format!(" {}", stop_in_words(stop, false, message))));
            text.extend(self.limit_resets.map(|time| format!(" {RESET_TIME}{}.", time.minute())));
        }
        if !self.teammates.is_empty() {
            let names = Vec::from_iter(self.teammates.iter().map(|teammate| &**teammate)).join(", ");
            text += &format!("\n\n{TEAMMATES}{names}. Their requests are their own.");
        }
        text
    }
}

/// Reads `2026-01-01 10:00`.
fn minute(text: &str) -> Option<Timestamp> {
    Timestamp::parse(&format!("{}:00Z", text.replacen(' ', "T", 1)))
}
