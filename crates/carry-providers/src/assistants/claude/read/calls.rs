//! What Claude Code's calls and results mean: todo lists, plans and the user's answers.

use std::collections::VecDeque;
use std::path::PathBuf;

use carry_core::{Actor, CallKind, Change, ChangeKind, EventId, EventKind, Outcome, Transcript};

use super::background::{Intent, Tasks};
use super::messages::before;
use super::record::{Block, Record};
use super::todos::TodoEdit;
use super::{results, tools};
use crate::kit::calls::{OpenCall, OpenCalls, finish};

/// A result is kept to wait for its call up to this size.
const EARLY_BYTES: usize = 1 << 20;

/// What follows if a call succeeds.
enum Effect {
    None,
    Todo(TodoEdit),
    Plan(Option<String>),
    Background(Intent),
}

#[derive(Default)]
pub(super) struct Calls {
    /// The session's own folder, beside its file.
    folder: PathBuf,
    open: OpenCalls<Effect>,
    pub(super) tasks: Tasks,
    /// A quick tool's result can be written before its call. These are the last such results, as the call's id and the
    /// line.
    early: VecDeque<(String, String)>,
    pub(super) todo_edits: Vec<(EventId, TodoEdit)>,
}

impl Calls {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self { folder, ..Self::default() }
    }

    pub(super) fn start(&mut self, block: &Block, record: &Record, actor: Actor, transcript: &mut Transcript) {
        let tool = block.name.word();
        let input = &block.input;
        let effect = match tool {
            // A subagent shares the session's tasks, but has a TodoWrite list of its own.
            "TodoWrite" | "ExitPlanMode" if actor == Actor::Subagent => Effect::None,
            "ExitPlanMode" | "exit_plan_mode" => Effect::Plan(input.get("plan").string()),
            _ => (TodoEdit::of_call(tool, input).map(Effect::Todo))
                .or_else(|| Intent::of_call(tool, input).map(Effect::Background))
                .unwrap_or(Effect::None),
        };
        let mut call = tools::call(tool, input, record);
        call.actor = actor;
        self.open.start(block.id.word(), call, effect, transcript);

        let early = self.early.iter().position(|(id, _)| id == block.id.word()).and_then(|at| self.early.remove(at));
        if let Some((id, line)) = early {
            let record = Record::parse(&line).unwrap_or_default();
            let results = record.blocks("tool_result").filter(|result| result.tool_use_id.word() == id);
            for result in results {
                self.finish(result, &record, transcript);
            }
        }
    }

    pub(super) fn finish(&mut self, block: &Block, record: &Record, transcript: &mut Transcript) {
        let text = block.output();
        let text = results::without_reminders(&text);
        let (mut outcome, mut output) = results::outcome(&text, block, record);
        let details = &record.tool_use_result;
        let found = self.open.take(block.tool_use_id.word());
        let call = found.as_ref().and_then(|open| transcript.call_mut(open.event));
        let asked = call.filter(|call| call.kind == CallKind::Question).map(|call| call.subject.as_str());
        // The user's words count even if the call's own record was lost.
        let words = if outcome == Outcome::Rejected {
            results::rejection(&text, record)
        } else {
            results::answers(details, asked)
        };
        if found.is_none() && words.is_empty() && record.line.len() < EARLY_BYTES {
            self.early.drain(..self.early.len().saturating_sub(16));
            self.early.push_back((block.tool_use_id.word().to_owned(), record.line.to_owned()));
        }
        for prompt in words {
            transcript.push(EventKind::Prompt(prompt));
        }

        let Some(OpenCall { event, state: effect, .. }) = found else { return };
        match &effect {
            Effect::Background(intent) if outcome != Outcome::Succeeded => {
                self.tasks.failed(intent, output, transcript)
            }
            Effect::Background(intent) if self.tasks.succeeded(intent, event, output, details, transcript) => {
                outcome = Outcome::Running;
                output = "";
            }
            _ => {}
        }
        let Some(call) = transcript.call_mut(event) else { return };
        match call.kind {
            CallKind::Shell if details.bash_edit_diff.exists() => {
                transcript.set_changes(event, tools::shell_changes(details.bash_edit_diff))
            }
            CallKind::Edit if details.r#type.word() == "create" || output.starts_with("File created") => {
                for change in &mut call.changes {
                    change.kind = ChangeKind::Created;
                }
            }
            // The patch has whole lines, and shows which of a written file's are new. If the user changed the edit
            // before accepting it, the patch has their lines too.
            CallKind::Edit if details.structured_patch.exists() && !details.user_modified.is_true() => {
                let patched = |change: &Change| change.clone().with_hunks(tools::hunks(details.structured_patch));
                let changes = call.changes.iter().map(patched).collect();
                transcript.set_changes(event, changes);
            }
            CallKind::Agent => output = before(output, &["\nagentId: ", "\n<usage>"]),
            _ => {}
        }
        finish(event, outcome, &results::whole_output(output, &self.folder), transcript);
        if outcome == Outcome::Succeeded {
            self.take_effect(effect, event, output, record, transcript);
        }
    }

    fn take_effect(
        &mut self,
        effect: Effect,
        event: EventId,
        output: &str,
        record: &Record,
        transcript: &mut Transcript,
    ) {
        let details = &record.tool_use_result;
        match effect {
            Effect::None | Effect::Background(_) => {}
            Effect::Todo(mut edit) => {
                if let TodoEdit::Create { id, .. } = &mut edit {
                    let in_text = output.strip_prefix("Task #").and_then(|rest| rest.split(' ').next());
                    *id = in_text.unwrap_or_else(|| details.task.get("id").raw().trim_matches('"')).to_owned();
                }
                self.todo_edits.push((event, edit));
            }
            Effect::Plan(proposed) => {
                _ = transcript.push(EventKind::Plan(details.plan.string().or(proposed).unwrap_or_default()))
            }
        }
    }
}
