//! The calls that a code-mode script makes.

use carry_core::{Call, CallKind, Outcome, Transcript};

use super::super::output::{Output, exited};
use super::super::record::Payload;
use super::super::script::Script;
use super::super::tools;
use super::{Calls, Effect, Open, Role};
use crate::kit::jsonl::Json;

impl Calls {
    pub(super) fn script(&mut self, item: &Payload, transcript: &mut Transcript) {
        let source = item.input.text();
        let script = Script::parse(&source);
        let start = transcript.next_id();
        for invocation in script.invocations() {
            let argument = |name: &str| if name == "patch" { invocation.text() } else { invocation.argument(name) };
            let mut call = tools::call(invocation.tool, &|name| argument(name).map(String::from));
            let is_computed = call.kind == CallKind::Shell && (call.subject.is_empty() || call.subject.contains("${"));
            let role = match invocation.tool {
                "write_stdin" => Role::Poll(invocation.argument("session_id").unwrap_or_default().to_owned()),
                "update_plan" => {
                    self.effects.push(Effect::Todos(invocation.todos()));
                    Role::Plain
                }
                _ if is_computed => Role::Script,
                _ => Role::Plain,
            };
            if is_computed && call.subject.is_empty() {
                call = Call::new(CallKind::Other, "exec", source.trim());
            }
            self.enter(item.call(), call, role, transcript).scripted = true;
        }
        if transcript.next_id() == start {
            self.enter(item.call(), Call::new(CallKind::Other, "exec", source.trim()), Role::Script, transcript)
                .scripted = true;
        }
    }

    /// Takes in what a script printed. That can be anything, so it gives a call's outcome only where it matches the
    /// call.
    pub(super) fn script_output(&mut self, script: &str, printed: Json, transcript: &mut Transcript) {
        let mut parts: Vec<_> = printed.items().into_iter().map(Json::content).collect();
        if parts.is_empty() {
            parts.push(printed.text());
        }
        let header = Output::parse(&parts[0]);
        let pieces: Vec<_> = parts[1..].iter().map(|part| Output::parse(part)).collect();
        let texts = [&header].into_iter().chain(&pieces).map(|piece| &*piece.text);
        let text = texts.filter(|text| !matches!(*text, "" | "{}")).collect::<Vec<_>>().join("\n");
        let is_own = |open: &Open| open.id == script && open.state.process.is_none();
        let own: Vec<_> = self.open.iter().filter(|open| is_own(open)).map(|open| open.event).collect();
        let results: Vec<_> = pieces.iter().filter(|piece| piece.outcome != Outcome::Unknown).collect();
        for (index, event) in own.iter().enumerate() {
            let Some(Open { state, .. }) = self.open.at(*event) else { continue };
            let is_last = index + 1 == own.len();
            let mut output =
                Output { outcome: header.outcome, running: None, text: if is_last { &*text } else { "" }.into() };
            if header.outcome == Outcome::Running {
                state.cell.clone_from(&header.running);
                state.output.push_str(&output.text);
                // The script has yet to end. Its last call stands for it, or the command that that call polls.
                if is_last {
                    let polled = if let Role::Poll(process) = &state.role { Some(process.clone()) } else { None };
                    let running = polled.map_or(Some(*event), |process| self.command_of(&process));
                    if let Some(call) = running.and_then(|event| transcript.call_mut(event)) {
                        call.outcome = Outcome::Running;
                    }
                }
                continue;
            }
            if let Some(result) = results.get(index).filter(|_| results.len() == own.len()) {
                output =
                    Output { outcome: result.outcome, running: result.running.clone(), text: (*result.text).into() };
            } else if own.len() > 1 && header.outcome != Outcome::Interrupted {
                output.outcome = Outcome::Unknown;
                // A script that prints once for each call is taken to print each one's output.
                if pieces.len() == own.len() {
                    output.text = (*pieces[index].text).into();
                }
            } else if header.outcome == Outcome::Unknown {
                output.outcome = printed_exit(&text);
            }
            // A tool other than a command throws when it fails, which would have failed the script.
            let throws =
                transcript.call_mut(*event).is_some_and(|call| !matches!(call.kind, CallKind::Shell | CallKind::Edit));
            if output.outcome == Outcome::Unknown
                && header.outcome == Outcome::Unknown
                && throws
                && !matches!(state.role, Role::Poll(_))
            {
                output.outcome = Outcome::Succeeded;
            }
            self.advance(*event, output, transcript);
        }
    }

    /// Ends the scripts that the model was still waiting for when its turn was aborted.
    pub(super) fn interrupt_scripts(&mut self, transcript: &mut Transcript) {
        for open in self.open.iter().filter(|open| open.state.cell.is_some() && open.state.process.is_none()) {
            if let Some(call) = transcript.call_mut(open.event).filter(|call| call.outcome == Outcome::Running) {
                call.outcome = Outcome::Interrupted;
            }
        }
    }
}

/// The outcome in a last line such as `exit_code=1`, which models print since the script's own status hides it.
fn printed_exit(text: &str) -> Outcome {
    let line =
        text.trim_end().rsplit('\n').next().filter(|line| line.len() < 24).unwrap_or_default().to_ascii_lowercase();
    let code = line.strip_prefix("exit").map(|rest| rest.trim_start_matches(['_', ' ']).trim_start_matches("code"));
    code.and_then(|code| code.strip_prefix([':', '='])?.trim().parse().ok()).map_or(Outcome::Unknown, exited)
}
