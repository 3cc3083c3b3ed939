//! Writes an answer as plain text. All that a session said is quoted, so it cannot pose as one of these lines.

use std::fmt;

use carry_redact::printable;

use super::{About, EarlierRequest, Edit, Evidence, Reason, Why};
use crate::model::{ChangeKind, SessionKey, is_file_of_secrets, short_id};
use crate::recall::speaker;
use crate::text::{counted, one_line};

impl fmt::Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let commit = self.commit.as_ref().map(|commit| {
            format!(
                "commit {} · {} · “{}”",
                &commit.id[..commit.id.floor_char_boundary(8)],
                commit.time.date(),
                commit.subject
            )
        });
        let (subject, nothing) = match &self.about {
            About::Line(path, line) => {
                (Some(format!("{path}:{line}")), "No edit on record wrote this line as it stands.")
            }
            About::File(path) => (Some(path.clone()), "No session on record changed this file."),
            About::Commit => (None, "No edit on record is in this commit."),
        };
        let mut blocks = vec![Vec::from_iter(subject.into_iter().chain(commit)).join(" · ")];
        let is_shown = |reason: &Reason| reason.evidence == Evidence::Edit || matches!(self.about, About::File(_));
        if !self.reasons.iter().any(is_shown) {
            blocks[0] += &format!("\n{nothing}");
        } else if matches!(self.about, About::Line(..)) && self.reasons.len() + self.more > 1 {
            blocks[0] += "\nTurns on different branches wrote this line. The record does not show which was kept.";
        }
        blocks.extend(self.reasons.iter().map(|reason| reason.write(&self.about)));
        blocks.extend((self.more > 0).then(|| format!("{} not shown.", counted(self.more, "more turn"))));
        f.write_str(&blocks.join("\n\n"))
    }
}

impl Reason {
    fn write(&self, about: &About) -> String {
        let mut text = format!("{} · turn {} · {}", name(&self.session), self.turn, self.time.date());
        let mut add = |label: &str, said: &str| {
            text += &format!("\n  {}", one_line(&printable(label)));
            for line in printable(said).lines() {
                text += format!("\n    > {line}").trim_end();
            }
        };
        if let Some(caveat) = self.caveat(about) {
            add(&caveat, "");
        }
        let who = speaker(self.teammate.as_deref());
        if let Some(earlier) = &self.earlier_request {
            add(&self.label_of(earlier), &earlier.text);
        }
        for request in &self.requests {
            add(&who, request);
        }
        for edit in &self.edits {
            add(&edit.label(), edit.diff.as_deref().unwrap_or_default());
        }
        if self.more_edits > 0 {
            add(&format!("and {}", counted(self.more_edits, "more edit")), "");
        }
        if let Some(reply) = &self.reply {
            add("assistant", reply);
        }
        text
    }

    /// What the record lacks.
    fn caveat(&self, about: &About) -> Option<String> {
        let lack = match self.evidence {
            Evidence::Edit => return None,
            Evidence::Call if self.edits.iter().all(|edit| is_file_of_secrets(&edit.path)) => {
                "carry keeps no text of a file of secrets"
            }
            Evidence::Call => "The text of this edit is not on record",
            Evidence::Digest => "Only a digest of this session is left",
        };
        let limit = match about {
            About::Line(..) => "It does not show the line.",
            About::File(_) => "It does not show which lines.",
            About::Commit => "It does not show that the change is in the commit.",
        };
        Some(format!("{lack}. The record shows that this request changed the file. {limit}"))
    }

    fn label_of(&self, earlier: &EarlierRequest) -> String {
        let session = earlier.session.as_ref().filter(|session| **session != self.session).map(name);
        let place = Vec::from_iter(session.into_iter().chain(earlier.turn.map(|turn| format!("turn {turn}"))));
        let place = if place.is_empty() { "a handoff".to_owned() } else { place.join(" · ") };
        format!("{}, earlier, in {place}", speaker(earlier.teammate.as_deref()))
    }
}

impl Edit {
    fn label(&self) -> String {
        let mut facts = vec![match (&self.moved_from, self.change) {
            (Some(from), _) => format!("moved {from} to {}", self.path),
            (None, ChangeKind::Created) => format!("created {}", self.path),
            (None, ChangeKind::Modified) => format!("changed {}", self.path),
            (None, ChangeKind::Deleted) => format!("deleted {}", self.path),
        }];
        facts.extend(self.tool.clone());
        facts.extend((!self.is_confirmed).then(|| "no result recorded".to_owned()));
        facts.join(" · ")
    }
}

fn name(session: &SessionKey) -> String {
    one_line(&printable(&format!("{} {}", session.source, short_id(&session.id))))
}
