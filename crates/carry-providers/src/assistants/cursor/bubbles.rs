//! Reads the messages of a chat in the editor's database, which calls them bubbles.

use carry_core::{CallKind, Outcome};

use super::messages::{Messages, Wrapped, split_at_build};
use crate::kit::dialogue::Dialogue;
use crate::kit::jsonl::{Fields, Json};

pub(super) fn read(bubble: &Fields, messages: &mut Messages, dialogue: &mut Dialogue) {
    dialogue.at(bubble.get("createdAt").time());
    let (text, tool, error) = (bubble.get("text").text(), bubble.get("toolFormerData"), bubble.get("errorDetails"));
    match bubble.get("type").raw() {
        "1" => user(&text, bubble.get("isSimulatedMsg").is_true(), messages, dialogue),
        "2" => {
            dialogue.reasoning(&bubble.get("thinking").get("text").text());
            dialogue.reply(&text);
            if tool.get("name").exists() {
                call(&tool.fields(), messages, dialogue);
            }
            if error.exists() {
                dialogue.fail(&error.first_of(&["message", "title", "error"]).embedded(), None);
            }
        }
        other => dialogue.transcript.skip_unknown(other),
    }
}

/// What the user types is stored bare. Only a notification is wrapped.
fn user(text: &str, is_simulated: bool, messages: &mut Messages, dialogue: &mut Dialogue) {
    let mut query = text;
    if ["<timestamp>", "<system_notification>"].iter().any(|tag| text.starts_with(tag)) {
        let wrapped = Wrapped::of(text);
        messages.notifications(&wrapped, dialogue);
        query = wrapped.query.or(wrapped.context.last().map(|last| last.rest)).unwrap_or(text);
    }
    if !is_simulated || split_at_build(query).is_some() {
        messages.query(query, dialogue);
    }
}

fn call(tool: &Fields, messages: &mut Messages, dialogue: &mut Dialogue) {
    let sources = ["params", "rawArgs", "result"].map(|name| tool.get(name).embedded());
    let [params, raw, result] = sources.each_ref().map(|source| Json::of(source));
    let arguments = [params, raw].into_iter().flat_map(Json::members).map(|(name, value)| (name.word(), value));
    let (name, arguments, result) = (tool.get("name").word(), Fields::from_iter(arguments), result.fields());
    messages.note_call(name, &arguments, dialogue);
    dialogue.call_with("", name, &arguments);
    let kind = dialogue.kind_of("");
    let outcome = outcome(tool, &arguments, &result, kind == Some(CallKind::Shell));
    let error = tool.get("error").embedded();
    let error = Json::of(&error).first_of(&["modelVisibleErrorMessage", "clientVisibleErrorMessage"]);
    dialogue.result("", outcome, &result.get("output").or(error).text());
    if kind == Some(CallKind::Question) {
        let answers = result.get("answers").items();
        if answers.is_empty() && outcome == Outcome::Succeeded {
            dialogue.set_aside(name);
        }
        for given in answers {
            answer(given, arguments.get("questions"), dialogue);
        }
    }
}

fn outcome(tool: &Fields, arguments: &Fields, result: &Fields, is_command: bool) -> Outcome {
    let is_refused = result.get("rejected").is_true() || tool.get("userDecision").word() == "rejected";
    let is_in_background = result.get("isRunningInBackground").is_true()
        || arguments.first_of(&["isBackground", "is_background"]).is_true();
    let (code, reason) = (result.first_of(&["exitCodeV2", "exitCode"]).number(), result.get("endedReason").word());
    match (tool.get("status").word(), tool.get("additionalData").get("status").word()) {
        _ if is_refused => Outcome::Rejected,
        ("cancelled", _) | (_, "cancelled") => Outcome::Interrupted,
        // A command that was stopped, or that has only started, may have the exit code 0.
        _ if reason.ends_with("ABORTED") => Outcome::Interrupted,
        ("completed", status) if is_command && is_in_background && status != "error" && code.unwrap_or(0) == 0 => {
            Outcome::Running
        }
        _ if result.get("notInterrupted").raw() == "false" => Outcome::Interrupted,
        _ if code.is_some() => code.map_or(Outcome::Unknown, Outcome::of_exit),
        ("error", _) | (_, "error") => Outcome::Failed(None),
        // A command that failed is completed too.
        ("completed", status) if !is_command || status == "success" => Outcome::Succeeded,
        _ => Outcome::Unknown,
    }
}

/// An answer has the ids of its question and of the options that were chosen, and what was typed.
fn answer(given: Json, questions: Json, dialogue: &mut Dialogue) {
    let question = with_id(questions, given.get("questionId"));
    let chosen = given.get("selectedOptionIds").items();
    let labels = chosen.iter().filter_map(|id| with_id(question.get("options"), *id).get("label").string());
    let words = Vec::from_iter(labels.chain(given.get("freeformText").string()));
    if words.is_empty() {
        dialogue.set_aside("ask_question");
    }
    dialogue.answer(&question.get("prompt").text(), &words.join("\n"));
}

fn with_id<'a>(list: Json<'a>, id: Json) -> Json<'a> {
    list.items().into_iter().find(|item| item.get("id").raw() == id.raw()).unwrap_or_default()
}
