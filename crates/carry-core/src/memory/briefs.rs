//! Takes prose into a task: briefs, edits, imports and `--next`.

use super::standing::reverted_text;
use super::{Memory, Subject};
use crate::digest::{Reach, rules_in, take_backs_in};
use crate::page::ITEM_CHARS;
use crate::page::parse::{Changes, Outline};
use crate::store::{StoredBrief, names};
use crate::text::{clip, key, one_line};
use crate::{Brief, DecisionKind, Error, Origin, Result, Timestamp, printable};

/// Limits on one brief, whoever wrote it.
const PROSE_CHARS: usize = 6_000;
const ITEMS: usize = 40;
/// A model that rambles must not crowd the page.
const MODEL_PROSE_CHARS: usize = 1_500;
const MODEL_ITEMS: usize = 12;

impl Memory<'_> {
    pub(crate) fn take_brief(&mut self, subject: &mut Subject, markdown: &str) -> Result<()> {
        let changes = Outline::parse(markdown).whole();
        if changes == Changes::default() {
            return Err(Error::Other("the brief is empty".to_owned()));
        }
        self.take_changes(subject, changes, Origin::Brief, self.now)
    }

    /// Takes in a handoff from elsewhere as a task of its own. Doing so twice changes nothing.
    pub(crate) fn import(&mut self, markdown: &str) -> Result<Subject> {
        let outline = Outline::parse(markdown);
        if !outline.has_sections() {
            return Err(Error::Other(
                "this is no handoff: it has none of the headings, such as `## Status`".to_owned(),
            ));
        }
        let mut subject = Subject { branch: self.head.clone(), task: Some(names::hash(&[&key(markdown)], 8)) };
        self.take_changes(&mut subject, outline.whole(), Origin::Imported, self.now)?;
        Ok(subject)
    }

    pub(super) fn take_changes(
        &mut self,
        subject: &mut Subject,
        changes: Changes,
        origin: Origin,
        time: Timestamp,
    ) -> Result<()> {
        let (mut brief, notes) = self.bounded(changes.brief, changes.notes, origin);
        let decisions = std::mem::take(&mut brief.decisions);
        let task = self.task_mut(subject)?;
        for item in [&brief.pending, &brief.questions, &brief.gotchas, &notes]
            .into_iter()
            .flatten()
            .filter(|_| origin == Origin::Edited)
        {
            task.dismissed.remove(&key(item));
        }
        task.dismissed.extend(changes.dismissed);
        let is_same = |known: &StoredBrief| (known.origin, &known.brief, &known.notes) == (origin, &brief, &notes);
        // An outdated copy that is saved again repeats its edits, and they must not seem new.
        let is_repeat = matches!(origin, Origin::Edited | Origin::Imported) && task.briefs.iter().any(is_same);
        if !is_repeat && (brief != Brief::default() || !notes.is_empty()) {
            // A summarizer's brief is an update of its last one.
            task.briefs.retain(|known| origin != Origin::Summarizer || known.origin != origin);
            task.briefs.insert(
                task.briefs.partition_point(|known| known.time <= time),
                StoredBrief { origin, time, brief, notes },
            );
        }

        let mut entries = Vec::new();
        for rule in changes.rules.iter().take(ITEMS * 5) {
            let mut entry = self.entry(DecisionKind::Rule, rule, time, subject, origin);
            // Only the user makes rules that outlast a task, and a brief is mostly an assistant's.
            entry.reach = if matches!(origin, Origin::Edited | Origin::Imported) { entry.reach } else { Reach::Task };
            entries.push(entry);
        }
        for decision in &decisions {
            let reverted = decision
                .strip_prefix(reverted_text("").trim_end())
                .and_then(|text| self.standing_decision(&subject.branch, text));
            match reverted {
                Some(id) => _ = self.reverse(&id, decision, subject, origin),
                None => entries.push(self.entry(DecisionKind::Decision, undated(decision), time, subject, origin)),
            }
        }
        entries.retain(|entry| !key(&entry.text).is_empty());
        self.state(&subject.branch.clone(), entries);
        Ok(())
    }

    /// The decision in force that `text` quotes. Prose cannot revert a rule, or a choice that the user made.
    fn standing_decision(&mut self, branch: &str, text: &str) -> Option<String> {
        let (horizons, text) = (self.horizons(branch), key(text));
        let reversals = self.reversals(&horizons);
        let found = self.log.entries().iter().rfind(|entry| {
            let may_be_reverted = entry.kind == DecisionKind::Decision
                && matches!(entry.origin, Origin::Assistant | Origin::Summarizer | Origin::Brief);
            may_be_reverted
                && self.sees(&horizons, entry)
                && !reversals.contains_key(entry.id.as_str())
                && text.contains(&key(&entry.text))
        });
        found.map(|entry| entry.id.clone())
    }

    /// Redacts a brief and holds it to the limits.
    fn bounded(&self, brief: Brief, notes: Vec<String>, origin: Origin) -> (Brief, Vec<String>) {
        let (chars, items) =
            if origin == Origin::Summarizer { (MODEL_PROSE_CHARS, MODEL_ITEMS) } else { (PROSE_CHARS, ITEMS) };
        let clean = |text: &str, max: usize| {
            let text = self.project.redactor.redact(&printable(text));
            let kept = clip(text.trim(), max);
            if kept.len() < text.trim().len() && origin != Origin::Summarizer {
                self.project.warn(format!("a part of the brief was cut to {max} characters"));
            }
            kept.into_owned()
        };
        let list = |list: Vec<String>| {
            if list.len() > items && origin != Origin::Summarizer {
                self.project.warn(format!("a list in the brief was cut to {items} items"));
            }
            list.iter()
                .map(|item| one_line(&clean(item, ITEM_CHARS)))
                .filter(|item| !item.is_empty())
                .take(items)
                .collect()
        };
        let bounded = Brief {
            description: description(&self.project.redactor.redact(&printable(&brief.description))),
            goal: clean(&brief.goal, chars),
            status: clean(&brief.status, chars),
            next_step: clean(&brief.next_step, chars),
            decisions: list(brief.decisions),
            pending: list(brief.pending),
            questions: list(brief.questions),
            gotchas: list(brief.gotchas),
        };
        (bounded, list(notes))
    }

    /// Sets a new goal, which is also the next step.
    pub(crate) fn ask(&mut self, subject: &mut Subject, text: &str) -> Result<()> {
        let text = self.project.redactor.redact(text.trim()).into_string();
        if text.is_empty() {
            return Err(Error::Other("the next step is empty".to_owned()));
        }
        let now = self.now;
        let task = self.task_mut(subject)?;
        // The session's clock may be ahead of this one.
        let time = now.max(Timestamp::from_millis(task.updated().millis() + 1));
        task.asked.retain(|(_, earlier)| *earlier != text);
        task.asked.push((time, text.clone()));
        let rules = rules_in(&text).into_iter().map(|rule| (DecisionKind::Rule, rule));
        let take_backs = take_backs_in(&text).into_iter().map(|sentence| (DecisionKind::Reversal, sentence));
        let entries = rules.chain(take_backs).map(|(kind, text)| self.entry(kind, &text, now, subject, Origin::User));
        self.state(&subject.branch.clone(), entries.collect());
        Ok(())
    }
}

/// At most eight words.
pub(super) fn description(text: &str) -> String {
    let words = text.split_whitespace().take(8).collect::<Vec<_>>().join(" ");
    clip(&words, 80).trim_end_matches(['.', ',', ':', ';', '…', ' ']).to_owned()
}

/// A decision without the date that some handoffs put before it. The log has a date of its own.
fn undated(decision: &str) -> &str {
    let is_dated = decision.get(..10).is_some_and(|start| Timestamp::parse(&format!("{start}T00:00:00Z")).is_some());
    if is_dated { decision[10..].trim_start_matches([':', ' ', '-', '–', '—']) } else { decision }
}
