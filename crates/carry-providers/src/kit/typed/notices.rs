//! Whole messages that a program wrote, and that have neither a tag nor a header.

use super::names::Name;
use crate::kit::jsonl::Json;

/// A longer message is not parsed to see whether it is an event.
const EVENT_BYTES: usize = 64 << 10;
/// A stock answer is a sentence or three.
const ANSWER_BYTES: usize = 600;

/// Whether the first or the last line of `text` is a comment by which a plugin knows its own messages. The comments
/// that open and close a generated part of a document are not.
pub(super) fn has_marker(text: &str) -> bool {
    let first = text.strip_prefix("<!--").and_then(|rest| rest.lines().next()?.strip_suffix("-->"));
    let last = text.strip_suffix("-->").and_then(|rest| rest.lines().next_back()?.strip_prefix("<!--"));
    first.into_iter().chain(last).any(|comment| {
        let name = Name::new(comment);
        let is_one_token = name.is_compound() && !comment.trim().replace(": ", ":").contains(' ');
        let is_a_programs = name.is_a_notices() || name.has("initiator injected internal synthetic");
        is_one_token && is_a_programs && !name.has("begin end only start")
    })
}

pub(super) fn is_notice(text: &str) -> bool {
    is_task_event(text) || is_hooks_report(text) || says_loaded(text) || speaks_for_absent_user(text)
}

/// Whether `text` is a JSON object that tells of a background task, or several with a line each.
fn is_task_event(text: &str) -> bool {
    let text = text.strip_prefix('[').and_then(|list| list.strip_suffix(']')).unwrap_or(text);
    let is_object = text.starts_with('{') && text.ends_with('}') && text.len() <= EVENT_BYTES;
    is_object && (tells_of_task(text) || text.lines().all(tells_of_task))
}

fn tells_of_task(json: &str) -> bool {
    let event = Json::of(json).fields();
    let names_event = ["type", "subtype", "event", "kind"].into_iter().any(|key| {
        let name = Name::new(event.get(key).word());
        name.has("agent background idle monitor shell subagent task teammate")
            && name.has("completed event exited failed finished notification progress result started terminated")
    });
    let has_id = event.first_of(&["task_id", "taskId", "agent_id", "agentId", "shell_id", "shellId"]).is_string();
    let has_call = event.first_of(&["tool_use_id", "toolUseId", "task_type", "taskType", "output_file"]).exists();
    // A service's answer that someone pastes has an id and a status too, but is mostly laid out over several lines.
    let has_ended = matches!(event.get("status").word(), "completed" | "failed" | "killed") && !json.contains('\n');
    names_event || has_id && (has_call || has_ended)
}

/// Whether `text` opens as `Stop hook feedback:` does, with the name of a hook's event.
fn is_hooks_report(text: &str) -> bool {
    let Some((event, rest)) = text[..text.floor_char_boundary(80)].split_once(" hook ") else { return false };
    let is_event = event.starts_with(char::is_uppercase) && !event.contains([' ', '-', '\n']);
    let reports = ["additional context:", "blocking error:", "feedback:\n", "success:"];
    is_event && reports.iter().any(|report| rest.starts_with(report))
}

/// Whether `text` only confirms that the model has been given a tool or a skill.
fn says_loaded(text: &str) -> bool {
    matches!(text.strip_suffix(" loaded."), Some("Tool" | "Tools" | "Skill" | "Skills"))
}

/// Whether `text` opens by saying that the user is away, and then leaves the matter to the model. Nobody says that of
/// themselves, though they may say its first half of their own program's users.
pub(super) fn speaks_for_absent_user(text: &str) -> bool {
    const SUBJECTS: &[&str] = &["the user ", "user ", "the human ", "the operator ", "no ", "nobody "];
    const VERBS: &[&str] =
        &["is", "was", "has", "did", "does", "may", "will", "cannot", "seems", "after", "within", "unavailable", "not"];
    const ABSENCES: &[&str] = &[
        "not available",
        "unavailable",
        "user is available",
        "human is available",
        "one is available",
        "nobody is available",
        "away",
        "not present",
        "not respond",
        "n't respond",
        "not answer",
        "no response",
    ];
    const DELEGATIONS: &[&str] = &[
        "autonomous",
        "best judg",
        "own judg",
        "your judg",
        "on your own",
        "yourself",
        "assumption",
        "your best",
        "your work",
        "proceed with",
        "continue without",
    ];
    let text = text.trim_start_matches(['[', '(']);
    let opens_with =
        |subject: &&str| text.get(..subject.len()).is_some_and(|start| start.eq_ignore_ascii_case(subject));
    if text.len() > ANSWER_BYTES || !SUBJECTS.iter().any(opens_with) {
        return false;
    }
    let text = text.to_lowercase();
    let first = text.split(['.', '\n']).next().unwrap_or_default();
    // In "the user list is unavailable", the person only qualifies another noun.
    let is_person = |(_, rest): (&str, &str)| {
        let next = rest.split_whitespace().next().filter(|word| word.starts_with(char::is_alphabetic));
        next.is_none_or(|word| VERBS.iter().any(|verb| word.trim_end_matches("n't") == *verb))
    };
    let is_about_user =
        ["user", "human", "operator", "nobody", "no one"].iter().any(|it| first.split_once(it).is_some_and(is_person));
    let cannot_answer = ["available to respond", "available to answer"].iter().any(|end| first.ends_with(end))
        || first.contains("timed out");
    is_about_user
        && ABSENCES.iter().any(|absence| first.contains(absence))
        && (cannot_answer || DELEGATIONS.iter().any(|delegation| text.contains(delegation)))
}
