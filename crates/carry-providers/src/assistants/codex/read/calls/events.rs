//! The events that say how a call ended.

use carry_core::{Actor, Call, CallKind, EventId, Outcome, Transcript};

use super::super::output::exited;
use super::super::record::Payload;
use super::super::tools;
use super::{Calls, Open, Role};
use crate::kit::jsonl::Json;

impl Calls {
    /// Takes in an event, if it is the end of a call.
    pub(in super::super) fn event(&mut self, event: &Payload, transcript: &mut Transcript) {
        match event.r#type.word() {
            "exec_command_end" | "CommandExecution" => {
                let call = Call::new(CallKind::Shell, "exec_command", tools::command_line(event.command));
                let kind = tools::kind_of_command(event.parsed_cmd);
                let id = self.end(event, call, &event.aggregated_output.text(), transcript);
                match transcript.call_mut(id) {
                    Some(call) if event.source.word() == "user_shell" => call.actor = Actor::User,
                    Some(call) if call.kind == CallKind::Shell => call.kind = kind,
                    _ => {}
                }
            }
            "patch_apply_end" | "FileChange" => {
                self.end(event, tools::edit(tools::recorded_changes(event.changes)), &event.stderr.text(), transcript);
            }
            "mcp_tool_call_end" | "McpToolCall" => {
                let field = |name, own: Json<'_>| own.or(event.invocation.get(name)).word().to_owned();
                let tool = format!("mcp__{}__{}", field("server", event.server), field("tool", event.tool));
                let call = tools::call_with(&tool, event.arguments.or(event.invocation.get("arguments")));
                let result = event.result.get("Ok").or(event.result);
                let text = result.first_of(&["content", "Err"]).or(event.error.get("message"));
                self.end(event, call, &text.content(), transcript);
            }
            "SubAgentActivity" | "sub_agent_activity" => self.agent_activity(event, transcript),
            "CollabAgentToolCall" => self.agents_reported(event.agents_states, transcript),
            "turn_aborted" => self.interrupt_scripts(transcript),
            _ => {}
        }
    }

    /// Ends the call that an event is about, or adds `call` if the model's side did not show it.
    fn end(&mut self, event: &Payload, call: Call, output: &str, transcript: &mut Transcript) -> EventId {
        self.has_command_events |= call.kind == CallKind::Shell;
        let script = self.open.iter().rfind(|open| open.state.scripted).map(|open| open.id.clone());
        let found = self.call_of(event, &call, script.as_deref(), transcript);
        let known = match found.and_then(|found| self.open.take_at(found)) {
            Some(open) => Some(open.event),
            None => self.ended.iter().rfind(|ended| ended.id == event.call()).map(|ended| ended.event),
        };
        let id = match known.and_then(|id| Some((id, transcript.call_mut(id)?))) {
            Some((id, known)) if call.changes.is_empty() && known.outcome == Outcome::Rejected => return id,
            Some((id, known)) => {
                if !call.changes.is_empty() {
                    known.subject = call.subject;
                    transcript.set_changes(id, call.changes);
                }
                id
            }
            None => {
                // The event shows what the script did, so the call that stood in for that is taken back.
                let is_stand_in =
                    |open: &Open| matches!(open.state.role, Role::Script) && Some(&open.id) == script.as_ref();
                while let Some(stand_in) = self.newest(is_stand_in) {
                    self.open.take_at(stand_in);
                    transcript.retract_one(stand_in);
                }
                self.add(call, transcript)
            }
        };
        transcript.finish_call(id, outcome_of(event), output.trim_end());
        id
    }

    /// The open call that an event is about. A script's calls have no ids, so they are matched by their likeness to
    /// `call`.
    fn call_of(
        &self,
        event: &Payload,
        call: &Call,
        script: Option<&str>,
        transcript: &mut Transcript,
    ) -> Option<EventId> {
        let process = event.process_id.raw().trim_matches('"');
        let by_id = self.newest(|open| match open.state.role {
            Role::Plain if open.id == event.call() && !open.state.scripted => true,
            _ => !process.is_empty() && open.state.process.as_deref() == Some(process),
        });
        let mut is_alike = |open: &Open| {
            let known = transcript.call_mut(open.event).filter(|known| open.state.scripted && known.kind == call.kind);
            known.is_some_and(|known| match call.kind {
                CallKind::Shell => known.subject == call.subject || known.subject.is_empty(),
                _ => known.tool == call.tool || call.tool.ends_with(known.tool.rsplit("__").next().unwrap_or_default()),
            })
        };
        by_id
            .or_else(|| {
                self.open.iter().find(|open| Some(&*open.id) == script && is_alike(open)).map(|open| open.event)
            })
            .or_else(|| self.newest(|open| call.kind == CallKind::Shell && is_alike(open)))
    }
}

pub(super) fn outcome_of(event: &Payload) -> Outcome {
    let result = event.result;
    let failed = result.get("Err").exists() || result.get("Ok").or(result).first_of(&["isError", "is_error"]).is_true();
    match (event.status.word(), event.exit_code.number()) {
        ("declined", _) => Outcome::Rejected,
        (_, Some(code)) => exited(code),
        ("failed", _) => Outcome::Failed(None),
        _ if failed || event.success.raw() == "false" => Outcome::Failed(None),
        _ => Outcome::Succeeded,
    }
}
