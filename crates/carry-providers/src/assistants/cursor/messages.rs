//! Tells the user's words from the messages that Cursor sends in their role, which are the same in both its stores.

use std::collections::HashMap;

use carry_core::{Call, CallKind, EventId, Outcome, PromptKind};

use crate::kit::calls::finish;
use crate::kit::dialogue::Dialogue;
use crate::kit::tags::{Element, leading_element};
use crate::kit::text::{heading, labelled, number_after};
use crate::kit::tools::Arguments;

/// How the requests begin that the client sends when a command or a subagent has ended in the background.
const FOLLOW_UPS: [&str; 2] = [
    "Briefly inform the user about the task result",
    "Perform any necessary follow-up actions in response to the subagent completion",
];

/// The sentences that the button under a plan sends, after the plan's title.
const BUILD: [&str; 6] = [
    "Implement the plan as specified, it is attached for your reference.",
    "Do NOT edit the plan file itself.",
    "To-do's from the plan have already been created.",
    "Do not create them again.",
    "Mark them as in_progress as you work, starting with the first one.",
    "Don't stop until you have completed all the to-dos.",
];

/// A message in the user's role, taken apart.
#[derive(Default)]
pub(super) struct Wrapped<'a> {
    /// The elements that come before the query.
    pub(super) context: Vec<Element<'a>>,
    pub(super) query: Option<&'a str>,
}

impl<'a> Wrapped<'a> {
    /// An attached file may hold the query's tag, so each element before the query is passed over whole.
    pub(super) fn of(text: &'a str) -> Self {
        let (mut wrapped, mut rest) = (Self::default(), text.trim_start());
        // Each search for an end that is not there scans the rest of the text, so only a few are made.
        let mut unclosed = 0;
        while !rest.is_empty() {
            if let Some(query) = rest.strip_prefix("<user_query>") {
                // The user's own text may hold the closing tag.
                wrapped.query = query.rsplit_once("</user_query>").map(|(words, _)| words);
                break;
            } else if let Some(element) = (unclosed < 16).then(|| leading_element(rest)).flatten() {
                rest = element.rest.trim_start();
                wrapped.context.push(element);
            } else {
                unclosed += usize::from(rest.starts_with('<'));
                rest = rest.split_once('\n').map_or("", |(_, rest)| rest.trim_start());
            }
        }
        wrapped
    }

    /// The bodies of the elements of this name.
    pub(super) fn bodies(&self, name: &str) -> impl Iterator<Item = &'a str> {
        self.context.iter().filter(move |element| element.name == name).map(|element| element.body)
    }
}

/// What the client's messages refer back to.
#[derive(Default)]
pub(super) struct Messages {
    /// The commands and subagents, by the titles that a notification may give them. It has no id that a call has.
    tasks: HashMap<String, EventId>,
    /// The name and the text of the plan that awaits approval.
    plan: Option<(String, String)>,
}

impl Messages {
    /// Notes the call of `tool` that is about to be added.
    pub(super) fn note_call(&mut self, tool: &str, arguments: &impl Arguments, dialogue: &Dialogue) {
        if matches!(tool, "CreatePlan" | "create_plan") {
            let plan = arguments.text("plan").filter(|plan| !plan.trim().is_empty());
            self.plan = plan.map(|plan| (arguments.first_text(&["name"]), plan));
        } else if !dialogue.is_outlining() {
            for title in ["command", "description", "commandDescription"].iter().filter_map(|it| arguments.text(it)) {
                self.tasks.insert(title, dialogue.transcript.next_id());
            }
        }
    }

    /// Ends the calls that the notifications in a message tell of.
    pub(super) fn notifications(&mut self, message: &Wrapped, dialogue: &mut Dialogue) {
        for task in message.bodies("system_notification").flat_map(|body| body.split("<task>").skip(1)) {
            let field = |name| labelled(task, name);
            let code = number_after(field("detail:"), "exit_code=").filter(|_| field("kind:") == "shell");
            let outcome = match (field("status:"), code) {
                ("aborted", _) => Outcome::Interrupted,
                ("success", code) => Outcome::of_exit(code.unwrap_or(0)),
                ("error", code) => Outcome::Failed(code.filter(|code| *code != 0)),
                _ => continue,
            };
            if let Some(call) = self.tasks.remove(field("title:")) {
                finish(call, outcome, "", dialogue.transcript);
            } else if matches!(outcome, Outcome::Failed(_)) {
                // Which command failed is not known, and to blame the last one could be wrong.
                dialogue.add_call("task", Call::new(CallKind::Other, "background task", field("title:")));
                dialogue.result("task", outcome, "");
            }
        }
    }

    /// Adds a query, less the client's sentences. Says whether it approves the last plan.
    pub(super) fn query(&mut self, query: &str, dialogue: &mut Dialogue) -> bool {
        if FOLLOW_UPS.iter().any(|opening| query.trim_start().starts_with(opening)) {
            return false;
        }
        let Some((title, after)) = split_at_build(query) else {
            dialogue.prompt(PromptKind::Typed, query);
            return false;
        };
        let added = BUILD.iter().fold(after, |rest, it| rest.trim_start().strip_prefix(it).unwrap_or(rest)).trim();
        let title = title.trim().trim_start_matches(['#', ' ']);
        let Some((name, plan)) = self.plan.take() else {
            dialogue.prompt(PromptKind::Typed, &[title, "Implement the plan.", added].join("\n\n"));
            return false;
        };
        dialogue.plan(&plan);
        if title != name && Some(title) != heading(plan.trim_start()).as_deref() {
            dialogue.prompt(PromptKind::MidTurn, title);
        }
        dialogue.prompt(PromptKind::MidTurn, added);
        true
    }
}

/// The text before the sentences of the plan's button, and the text from there on, if they begin a line of `query`.
pub(super) fn split_at_build(query: &str) -> Option<(&str, &str)> {
    let (before, after) = query.split_at(query.find(BUILD[0])?);
    (before.is_empty() || before.ends_with('\n')).then_some((before, after))
}
