//! Makes a redacted conversation of a transcript.

use carry_redact::Redactor;

use super::{Conversation, Event, EventKind, Prompt, PromptKind, Stop, Transcript, paths};
use crate::{Session, Timestamp, cores};

impl Transcript {
    /// Ends the reading. Paths in the session's folder become `./`.
    pub fn redact(self, redactor: &Redactor) -> Conversation {
        match self.session().cwd.as_deref().map(|cwd| cwd.to_string_lossy().into_owned()) {
            Some(cwd) => self.redact_as_is(&redactor.clone().with_project(&cwd)),
            None => self.redact_as_is(redactor),
        }
    }

    /// Ends the reading with a redactor that already knows the project's root.
    pub(crate) fn redact_as_is(mut self, redactor: &Redactor) -> Conversation {
        for (id, ends) in std::mem::take(&mut self.clipped) {
            match self.events[id.0].as_mut().map(|event| &mut event.kind) {
                Some(EventKind::Call(call)) => call.subject = redactor.redact_ends(&ends).into_string(),
                Some(EventKind::Reasoning(text)) => *text = redactor.redact_ends(&ends).into_string(),
                _ => {}
            }
        }
        let cwd = self.session().cwd.as_deref().map(|cwd| cwd.to_string_lossy().into_owned());
        cores::for_each(&mut self.events, |event| {
            let Some(event) = event else { return };
            if let (EventKind::Call(call), Some(cwd)) = (&mut event.kind, &cwd) {
                call.changes.iter_mut().for_each(|change| paths::anchor(&mut change.path, cwd));
            }
            redact_event(event, redactor);
        });
        let kept = std::mem::take(&mut self.outputs).into_kept();
        let mut outputs: Vec<_> = kept.map(|(id, ends)| (id, Some(ends), String::new())).collect();
        cores::for_each(&mut outputs, |(_, ends, output)| {
            *output = ends.take().map(|ends| redactor.redact_ends(&ends).into_string()).unwrap_or_default();
        });
        for (id, _, output) in outputs {
            if let Some(call) = self.call_mut(id) {
                call.output = output;
            }
        }
        let mut conversation = self.conversation;
        // `filter_map` collects in place, where `flatten` would make a second list.
        conversation.events = self.events.into_iter().filter_map(|event| event.filter(has_content)).collect();
        conversation.complete_session();
        conversation.redact_outline(redactor);
        conversation
    }
}

impl Conversation {
    /// Redacts a stored conversation again, so that newer patterns apply.
    pub(crate) fn redact_again(&mut self, redactor: &Redactor) {
        self.events.iter_mut().for_each(|event| redact_event(event, redactor));
        self.redact_outline(redactor);
    }

    fn redact_outline(&mut self, redactor: &Redactor) {
        let Session { title, first_prompt, model, .. } = &mut self.session;
        let todos = self.todos.iter_mut().map(|todo| &mut todo.text);
        [title, first_prompt, model].into_iter().flatten().chain(todos).for_each(|text| redactor.redact_in_place(text));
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
        let first_prompt = self.events.iter().find_map(|event| match &event.kind {
            EventKind::Prompt(prompt) => Some(prompt.text.clone()),
            _ => None,
        });
        self.session.first_prompt = first_prompt.or(self.session.first_prompt.take());
    }
}

fn has_content(event: &Event) -> bool {
    match &event.kind {
        EventKind::Prompt(Prompt { text, .. })
        | EventKind::Reply(text)
        | EventKind::Reasoning(text)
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
            [&mut call.tool, &mut call.subject, &mut call.output].into_iter().for_each(redact);
            for change in &mut call.changes {
                redact(&mut change.path);
                paths::use_forward_slashes(&mut change.path);
            }
        }
        EventKind::Reply(text)
        | EventKind::Reasoning(text)
        | EventKind::Plan(text)
        | EventKind::Compaction(text)
        | EventKind::Stop(Stop::Error(text)) => redact(text),
        EventKind::Stop(Stop::RateLimit | Stop::Interrupt) => {}
    }
}
