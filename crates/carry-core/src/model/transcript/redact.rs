//! Makes a redacted conversation of a transcript.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use carry_redact::{KnownValues, Redactor};

use super::conversation::Conversation;
use super::event::{Call, Event, EventKind, Outcome, Prompt, PromptKind, Stop};
use super::prompts::redact_prompts;
use super::{Transcript, edit_texts, paths, shell_changes};
use crate::model::session::Session;
use crate::model::timestamp::Timestamp;
use crate::parallel::map_in_parallel;

/// The redactor for each folder that a session has been in. The first is for the one that it began in.
struct Redactors(Vec<(Option<Arc<Path>>, Redactor)>);

impl Redactors {
    fn of(&self, event: &Event) -> &Redactor {
        &self.0.iter().find(|(folder, _)| *folder == event.folder).unwrap_or(&self.0[0]).1
    }
}

impl Transcript {
    /// Ends the reading. Paths in the session's folder become `./`.
    pub fn redact(self, redactor: &Redactor) -> Conversation {
        let (conversation, _) = self.redact_by(|folder| match folder {
            Some(folder) => redactor.clone().with_project(&folder.to_string_lossy()),
            None => redactor.clone(),
        });
        conversation
    }

    /// Ends the reading. Each event is redacted by what `redactor_in` gives for the folder that it happened in.
    ///
    /// Also returns the secrets that were recognised and are worth knowing. They are masked all through the session.
    pub(crate) fn redact_by(mut self, redactor_in: impl Fn(Option<&Path>) -> Redactor) -> (Conversation, Vec<String>) {
        self.drop_copied_turns();
        let findings = Arc::clone(&self.findings);
        let redactor_in = |folder: Option<&Path>| redactor_in(folder).noting(&findings);
        let cwd = self.session().cwd.clone();
        let mut redactors = Redactors(vec![(None, redactor_in(cwd.as_deref()))]);
        for folder in self.events.iter().flatten().filter_map(|event| event.folder.as_ref()) {
            if redactors.0.iter().all(|(known, _)| known.as_ref() != Some(folder)) {
                redactors.0.push((Some(Arc::clone(folder)), redactor_in(Some(folder))));
            }
        }
        for (id, ends) in std::mem::take(&mut self.clipped) {
            let Some(event) = &mut self.events[id.0] else { continue };
            let redacted = redactors.of(event).redact_ends(&ends).into_string();
            match &mut event.kind {
                EventKind::Call(call) => call.subject = redacted,
                EventKind::Reasoning(text) => *text = redacted,
                _ => {}
            }
        }
        let edit_texts = std::mem::take(&mut self.edit_texts);
        map_in_parallel(self.events.iter_mut().flatten().collect(), |event| {
            let redactor = redactors.of(event);
            let folder = event.folder.as_deref().or(cwd.as_deref());
            if let (EventKind::Call(call), Some(folder)) = (&mut event.kind, folder) {
                for change in call.all_changes_mut() {
                    paths::anchor(&mut change.path, &folder.to_string_lossy());
                }
            }
            if !matches!(event.kind, EventKind::Prompt(_)) {
                redact_event(event, redactor);
            }
            if let EventKind::Call(call) = &mut event.kind {
                for change in call.all_changes_mut() {
                    edit_texts.restore(change, redactor);
                }
            }
        });
        drop(edit_texts);
        redact_prompts(&mut self.events, |event| redactors.of(event));
        let kept = std::mem::take(&mut self.outputs).into_kept().collect();
        let outputs = map_in_parallel(kept, |(id, ends)| {
            Some((id, redactors.of(self.events[id.0].as_ref()?).redact_ends(&ends).into_string()))
        });
        for (id, output) in outputs.into_iter().flatten() {
            if let Some(call) = self.call_mut(id) {
                call.output = output;
            }
        }
        for event in self.events.iter_mut().flatten() {
            if let EventKind::Call(call) = &mut event.kind {
                shell_changes::drop_failed(call);
            }
        }
        let mut conversation = self.conversation;
        // `filter_map` collects in place, where `flatten` would make a second list.
        conversation.events = self.events.into_iter().filter_map(|event| event.filter(has_content)).collect();
        conversation.drop_passed_compaction_stops();
        conversation.complete_session();
        conversation.mark_reversed_edits();
        for (_, redactor) in &redactors.0 {
            conversation.redact_outline(redactor);
        }
        let secrets = conversation.mask_everywhere(findings.take());
        (conversation, secrets)
    }
}

impl Conversation {
    /// Redacts a stored conversation again, so that newer patterns apply.
    pub(crate) fn redact_again(&mut self, redactor: &Redactor) {
        for event in &mut self.events {
            redact_event(event, redactor);
        }
        self.redact_outline(redactor);
    }

    /// Masks `secrets` where no context gave them away, and returns those that it masked. A value that is also part of a
    /// folder's or a branch's name is a word of the project, and stays there.
    fn mask_everywhere(&mut self, mut secrets: Vec<String>) -> Vec<String> {
        if secrets.is_empty() {
            return secrets;
        }
        let folders = self.session.folders().map(|folder| folder.to_string_lossy().to_lowercase());
        let branches = self.events.iter().filter_map(|event| event.branch.as_deref());
        let names: BTreeSet<String> =
            branches.chain(self.session.branch.as_deref()).map(str::to_lowercase).chain(folders).collect();
        secrets.retain(|secret| !names.iter().any(|name| name.contains(&secret.to_lowercase())));
        let redactor = Redactor::without_rules().with_known(&Arc::new(KnownValues::from_iter(&secrets)));
        map_in_parallel(self.events.iter_mut().collect(), |event| redact_event(event, &redactor));
        // The first prompt was clipped, perhaps within a secret.
        self.complete_session();
        self.redact_outline(&redactor);
        secrets
    }

    fn redact_outline(&mut self, redactor: &Redactor) {
        let Session { title, first_prompt, model, .. } = &mut self.session;
        let todos = self.todos.iter_mut().map(|todo| &mut todo.text);
        for text in [title, first_prompt, model].into_iter().flatten().chain(todos) {
            redactor.redact_in_place(text);
        }
    }

    fn drop_passed_compaction_stops(&mut self) {
        let mut later =
            self.events.iter().rposition(|event| !matches!(event.kind, EventKind::Compaction(_))).unwrap_or(0);
        self.events.retain(|event| {
            let is_passed = later > 0 && event.kind == EventKind::Stop(Stop::Compaction);
            later = later.saturating_sub(1);
            !is_passed
        });
    }

    /// Marks each edit that reverses an earlier one, unless that is then made once more.
    fn mark_reversed_edits(&mut self) {
        // For each edit that was made, the call that has reversed it since.
        let mut made: HashMap<(String, u64, u64), Option<&mut Call>> = HashMap::new();
        for event in &mut self.events {
            let EventKind::Call(call) = &mut event.kind else { continue };
            let replacement = call.replacement.take().filter(|_| call.outcome == Outcome::Succeeded);
            let Some((old, new)) = replacement else { continue };
            match made.get_mut(&(call.subject.clone(), new, old)) {
                Some(reversal) => *reversal = Some(call),
                None => _ = made.insert((call.subject.clone(), old, new), None),
            }
        }
        for call in made.into_values().flatten() {
            call.undoes = true;
        }
    }

    fn complete_session(&mut self) {
        let mut times = self.events.iter().filter_map(|event| event.time);
        if let Some(first) = times.next() {
            self.session.created = first;
            self.session.updated = times.fold(first, Timestamp::max);
        }
        let mut moves: Vec<_> = self.events.iter().filter_map(|event| event.folder.as_deref()).collect();
        moves.dedup();
        self.session.moves = moves.into_iter().map(Into::into).collect();
        self.session.first_prompt = self.first_prompt().or(self.session.first_prompt.take());
    }
}

fn has_content(event: &Event) -> bool {
    match &event.kind {
        EventKind::Prompt(Prompt { text, .. })
        | EventKind::Reply(text)
        | EventKind::Reasoning(text)
        | EventKind::Recap(text)
        | EventKind::Plan(text) => !text.trim().is_empty(),
        EventKind::Call(_) | EventKind::Compaction(_) | EventKind::Stop(_) => true,
    }
}

fn redact_event(event: &mut Event, redactor: &Redactor) {
    let redact = |text: &mut String| redactor.redact_in_place(text);
    match &mut event.kind {
        EventKind::Prompt(prompt) => {
            redact(&mut prompt.text);
            if let PromptKind::Answer(question) = &mut prompt.kind {
                redact(question);
            }
        }
        EventKind::Call(call) => {
            redact(&mut call.tool);
            redact(&mut call.subject);
            redact(&mut call.output);
            for change in call.all_changes_mut() {
                redact(&mut change.path);
                paths::use_forward_slashes(&mut change.path);
                for hunk in &mut change.hunks {
                    redact(&mut hunk.old);
                    redact(&mut hunk.new);
                }
                edit_texts::drop_replaced_secrets(change);
            }
        }
        EventKind::Reply(text)
        | EventKind::Reasoning(text)
        | EventKind::Plan(text)
        | EventKind::Compaction(text)
        | EventKind::Recap(text)
        | EventKind::Stop(Stop::Error(text)) => redact(text),
        EventKind::Stop(Stop::RateLimit | Stop::Interrupt | Stop::Compaction | Stop::Unfinished) => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::CallKind;

    const SECRET: &str = concat!("blue", "heron", "77");

    fn transcript() -> Transcript {
        Transcript::new("", Session::default())
    }

    fn run(transcript: &mut Transcript, kind: CallKind, subject: &str, output: &str) {
        let call = transcript.call(Call::new(kind, "tool", subject));
        transcript.finish_call(call, Outcome::Succeeded, output);
    }

    /// The secrets that were learned, once it is checked that nothing of the conversation has [`SECRET`].
    fn learned(transcript: Transcript) -> Vec<String> {
        let (conversation, secrets) = transcript.redact_by(|_| Redactor::new());
        let all = format!("{conversation:?}");
        assert!(!all.contains(&SECRET[..6]), "{all}");
        secrets
    }

    #[test]
    fn an_answer_is_masked_before_and_after_the_question() {
        for padding in 0..300 {
            let mut transcript = transcript();
            transcript.session_mut().title = Some(format!("Try {SECRET}"));
            transcript.prompt(PromptKind::Typed, format!("{} {SECRET} fails", "a".repeat(padding)));
            transcript.reply("What is the database password?");
            run(&mut transcript, CallKind::Bookkeeping, "wait", "");
            transcript.prompt(PromptKind::Typed, SECRET);
            run(&mut transcript, CallKind::Shell, &format!("./connect ada {SECRET}"), &format!("tried {SECRET}"));
            assert_eq!(learned(transcript), [SECRET]);
        }
    }

    #[test]
    fn a_question_may_come_through_a_tool_or_from_the_user() {
        let mut asked = transcript();
        asked.prompt(PromptKind::Answer("Which password should I use?".into()), SECRET);
        assert_eq!(learned(asked), [SECRET]);

        let mut announced = transcript();
        announced.prompt(PromptKind::Typed, "I will paste the password next.");
        announced.reply("Go ahead.");
        announced.prompt(PromptKind::Typed, SECRET);
        assert_eq!(learned(announced), [SECRET]);

        let mut delayed = transcript();
        delayed.reply("What is the password?");
        delayed.prompt(PromptKind::Typed, "one sec");
        delayed.reply("Take your time.");
        delayed.prompt(PromptKind::Typed, SECRET);
        assert_eq!(learned(delayed), [SECRET]);
    }

    #[test]
    fn what_a_tool_printed_is_known_where_it_is_used() {
        let filler = "workers: 4\n".repeat(500);
        let settings = format!("{filler}db_password: {SECRET}\n{filler}");
        for (kind, subject, output) in [
            (CallKind::Shell, "printenv DB_PASSWORD", SECRET),
            (CallKind::Read, "/run/secrets/db", SECRET),
            (CallKind::Read, "config/database.yml", &settings),
        ] {
            let mut transcript = transcript();
            run(&mut transcript, kind, subject, output);
            transcript.reply(format!("I connected with {SECRET}."));
            assert_eq!(learned(transcript), [SECRET], "{subject}");
        }
    }

    #[test]
    fn what_was_written_to_settings_is_known_where_it_is_used() {
        let mut transcript = transcript();
        let mut call = Call::new(CallKind::Edit, "tool", "compose.yaml");
        call.set_written(|| format!("POSTGRES_PASSWORD: {SECRET}"));
        transcript.call(call);
        transcript.reply(format!("The file now has {SECRET}."));
        assert_eq!(learned(transcript), [SECRET]);
    }

    #[test]
    fn a_password_that_is_the_projects_name_stays_elsewhere() {
        let mut transcript = transcript();
        transcript.session_mut().cwd = Some(format!("/srv/{SECRET}").into());
        transcript.prompt(PromptKind::Typed, format!("Start {SECRET} with DB_PASSWORD={SECRET}"));
        let (conversation, secrets) = transcript.redact_by(|_| Redactor::new());
        assert_eq!(
            conversation.session.first_prompt,
            Some(format!("Start {SECRET} with DB_PASSWORD=[REDACTED:password]"))
        );
        assert_eq!(secrets, [""; 0]);
    }
}
