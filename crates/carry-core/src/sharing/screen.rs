//! Hides what must not leave this machine, in any text that a push sends.

use std::cmp::Reverse;
use std::path::Path;

use carry_redact::Redactor;

use super::personal::PersonalRules;
use crate::handoff::Sources;

pub(super) struct Screen {
    /// It knows all of the project's work trees.
    pub(super) redactor: Redactor,
    personal: PersonalRules,
    /// Each folder in the spellings that redaction does not know, such as that in the names of clients' folders, with
    /// what stands for it. The longest is first.
    folders: Vec<(String, &'static str)>,
}

impl Screen {
    pub(super) fn of(sources: &Sources) -> Self {
        let (project, roots) = (sources.context.project, &sources.snapshot.state().roots);
        let mut redactor = project.redactor.clone();
        for root in roots.iter().filter(|root| **root != project.root) {
            redactor = redactor.with_project(&root.to_string_lossy());
        }
        let roots = roots.iter().chain([&project.root]).map(|root| (root.as_path(), "<project>"));
        // A name such as `-root` is found in ordinary text too.
        let is_distinct = |(folder, _): &(&Path, &str)| folder.parent().and_then(Path::parent).is_some();
        let dashed = |(folder, mark): (&Path, _)| {
            (folder.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-"), mark)
        };
        let mut folders =
            Vec::from_iter(roots.chain([(project.host.home(), "<home>")]).filter(is_distinct).map(dashed));
        // A session in one work tree has the others' paths from the home folder.
        let at_home = sources.snapshot.state().roots.iter().filter_map(|it| it.strip_prefix(project.host.home()).ok());
        folders.extend(at_home.filter(|it| it.parent().is_some()).map(|it| (format!("~/{}/", it.display()), "./")));
        folders.sort_by_key(|(name, _)| Reverse(name.len()));
        Self { redactor, personal: PersonalRules::of(&sources.index), folders }
    }

    pub(super) fn apply(&self, text: &mut String) {
        self.redactor.redact_in_place(text);
        self.hide_personal(text);
    }

    /// Hides what redaction does not.
    pub(super) fn hide_personal(&self, text: &mut String) {
        for (name, mark) in &self.folders {
            if text.contains(name) {
                *text = text.replace(name, mark);
            }
        }
        self.personal.hide_in(text);
    }
}
