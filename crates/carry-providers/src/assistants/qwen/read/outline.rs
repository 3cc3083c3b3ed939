//! What the records say about their session.

use std::time::Duration;

use carry_core::{Locator, Stop, Timestamp};

use super::record::Record;
use crate::kit::limits::limit_in;
use crate::kit::outline::{Format, Outline, keep_latest};

/// After this many tries in a row the client gives up, or waits for minutes. It records neither.
const TRIES: u32 = 7;
/// Within this time of an earlier try, another has failed or its answer has been recorded.
const NEXT_TRY: Duration = Duration::from_secs(180);

#[derive(Default)]
pub(super) struct Qwen {
    is_subagent: bool,
    /// Whether the first reply came with no snapshot for `/rewind` before it. The terminal takes a snapshot at each
    /// prompt and a script takes none, but only in the versions that give records a provenance.
    unattended: Option<bool>,
    /// How often the request that is under way has been refused. `None` between requests, when any that fails was made
    /// on the side, as for a title.
    refusals: Option<u32>,
}

impl Qwen {
    fn note_limit(&mut self, record: &Record, outline: &mut Outline) {
        if let kind @ ("user" | "tool_result" | "assistant") = record.r#type.word() {
            self.refusals = (kind != "assistant").then_some(0);
            outline.limit = None;
        } else if let Some(refusals) = &mut self.refusals
            && let Some((stop, message)) = record.failed_request()
        {
            *refusals += 1;
            let mut limit = limit_in(&message, record.timestamp.time());
            let is_spent = limit.resets.is_some_and(|resets| resets.since(limit.met) > NEXT_TRY);
            limit.retried_until = (*refusals < TRIES && !is_spent).then(|| limit.met.plus(NEXT_TRY));
            outline.limit = (stop == Stop::RateLimit).then_some(limit);
        }
    }
}

impl Format for Qwen {
    type Record<'a> = Record<'a>;

    fn parse(line: &str) -> serde_json::Result<Record<'_>> {
        Record::parse(line)
    }

    fn time(record: &Record) -> Option<Timestamp> {
        record.message_time()
    }

    fn note(&mut self, record: &Record, outline: &mut Outline) {
        // A session that was branched from another starts with that one's records, so the last id counts.
        keep_latest(&mut outline.id, record.session_id);
        // The client looks the branch up only once a turn, so it is not given to each event.
        keep_latest(&mut outline.branch, record.git_branch);
        keep_latest(&mut outline.model, record.model);
        // A record's `cwd` is the session's own folder. It changes with `/cd`, and not with a shell command.
        if record.is_sidechain.is_true() {
            outline.began_in(&record.cwd.text());
        } else {
            outline.works_in(&record.cwd.text());
            self.note_limit(record, outline);
        }
        if record.subtype.word() == "custom_title" {
            outline.title = record.system_payload.get("customTitle").string();
        }
        self.unattended = self.unattended.or(match (record.r#type.word(), record.subtype.word()) {
            ("assistant", _) => Some(record.provenance.exists()),
            (_, "file_history_snapshot" | "session_source") => Some(false),
            _ => None,
        });
    }

    fn note_opening(&mut self, record: &Record, outline: &mut Outline) -> bool {
        outline.created = outline.created.or(record.timestamp.time());
        self.is_subagent = record.is_sidechain.is_true();
        if outline.first_prompt.is_none() {
            outline.first_prompt =
                record.goal().or_else(|| record.command()).or_else(|| record.user_message().into_text());
        }
        self.is_subagent || outline.first_prompt.is_some() && self.unattended.is_some()
    }

    fn is_listed(&self, outline: &Outline) -> bool {
        !self.is_subagent && (outline.first_prompt.is_some() || outline.model.is_some())
    }

    fn completes_tail(record: &Record) -> bool {
        record.model.exists()
    }

    fn finish(self, outline: &mut Outline, locator: &Locator) {
        let path = &locator.path;
        let is_stored = path.parent().is_some_and(|folder| folder.ends_with("chats"));
        // The terminal also leaves a file beside the session, which a script does not.
        outline.headless = is_stored && self.unattended == Some(true) && !path.with_extension("runtime.json").exists();
    }
}
