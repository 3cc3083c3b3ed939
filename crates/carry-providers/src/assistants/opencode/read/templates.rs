//! The templates of the user's own commands. The client stores a command as its template with the arguments filled in,
//! and with no mark, so only the template can tell such a message from a typed one.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use carry_core::Host;
use carry_core::integration::Syntax;

use crate::assistants::opencode::Client;
use crate::kit::files::find_files;
use crate::kit::setup;

/// A template with fewer characters of its own, such as `Fix $ARGUMENTS`, could match what someone typed.
const LEAST_TEXT: usize = 40;
/// A larger file is no template.
const MOST_BYTES: u64 = 256 << 10;
/// Commands may be grouped in folders, down to this depth.
const DEPTH: usize = 3;

/// The commands that a session could call. They are read when they are first needed.
pub(super) struct Templates<'h> {
    client: Client,
    host: &'h Host,
    directory: PathBuf,
    all: OnceCell<Vec<Template>>,
}

impl<'h> Templates<'h> {
    /// Those of the user, and those of the project in which `directory` lies.
    pub(super) fn new(client: Client, host: &'h Host, directory: &str) -> Self {
        Self { client, host, directory: directory.into(), all: OnceCell::new() }
    }

    /// The name and the arguments of the command that `text` is the expansion of.
    pub(super) fn call_in(&self, text: &str) -> Option<(&str, String)> {
        if text.len() < LEAST_TEXT {
            return None;
        }
        let all = self.all.get_or_init(|| self.read());
        all.iter().find_map(|template| Some((&*template.name, template.arguments_in(text)?)))
    }

    fn read(&self) -> Vec<Template> {
        let mut all = Vec::new();
        for folder in self.directory.ancestors().filter(|folder| folder.is_absolute()) {
            all.extend(in_folder(self.client, &folder.join(format!(".{}", self.client.id))));
            all.extend(in_settings(self.client, folder));
            if folder.join(".git").exists() || folder == self.host.home() {
                break;
            }
        }
        all.extend(in_folder(self.client, &self.client.config_folder(self.host)));
        all
    }
}

fn in_folder(client: Client, folder: &Path) -> Vec<Template> {
    let mut templates = in_settings(client, folder);
    for commands in ["commands", "command"].map(|name| folder.join(name)) {
        let files = find_files(&commands, DEPTH, &|name| name.ends_with(".md")).into_iter().flatten();
        for file in files.filter(|file| file.bytes <= MOST_BYTES) {
            let name = file.path.strip_prefix(&commands).unwrap_or(&file.path).with_extension("");
            let text = std::fs::read_to_string(&file.path).unwrap_or_default();
            templates.extend(Template::new(&name.to_string_lossy().replace('\\', "/"), without_front_matter(&text)));
        }
    }
    templates
}

fn in_settings(client: Client, folder: &Path) -> Vec<Template> {
    let mut templates = Vec::new();
    for file in client.settings_names().map(|name| folder.join(name)).iter().filter(|file| file.is_file()) {
        let settings = setup::settings(file, Syntax::Jsonc);
        for (name, command) in settings["command"].as_object().into_iter().flatten() {
            templates.extend(Template::new(name, command["template"].as_str().unwrap_or_default()));
        }
    }
    templates
}

fn without_front_matter(text: &str) -> &str {
    text.strip_prefix("---").and_then(|rest| rest.split_once("\n---")).map_or(text, |(_, body)| body)
}

struct Template {
    name: String,
    /// Its text up to the first gap.
    opening: String,
    /// Each gap, with the text that follows it.
    gaps: Vec<(Gap, String)>,
}

/// A place that the client fills in.
#[derive(Clone, Copy, PartialEq)]
enum Gap {
    /// `$ARGUMENTS`, or one of them, as in `$1`.
    Argument,
    /// What a shell command prints.
    Output,
}

impl Template {
    fn new(name: &str, text: &str) -> Option<Self> {
        let (opening, mut next) = split_at_gap(text.trim());
        let mut gaps = Vec::new();
        while let Some((gap, rest)) = next {
            let following;
            (following, next) = split_at_gap(rest);
            gaps.push((gap, following.to_owned()));
        }
        let own_text = opening.len() + gaps.iter().map(|(_, text)| text.len()).sum::<usize>();
        // Arguments that have no place in the template are appended to it.
        if gaps.iter().all(|(gap, _)| *gap != Gap::Argument) {
            gaps.push((Gap::Argument, String::new()));
        }
        (own_text >= LEAST_TEXT).then(|| Self { name: name.to_owned(), opening: opening.to_owned(), gaps })
    }

    /// The arguments that turn it into `text`, if any do. White space is passed over, since the client trims it.
    fn arguments_in(&self, text: &str) -> Option<String> {
        let mut rest = text.strip_prefix(self.opening.trim())?;
        let mut arguments = Vec::new();
        for (index, (gap, following)) in self.gaps.iter().enumerate() {
            let following = following.trim();
            let is_last = self.gaps[index + 1..].iter().all(|(_, text)| text.trim().is_empty());
            let filling;
            (filling, rest) = match following {
                "" if is_last => (rest, ""),
                _ if is_last => rest.rsplit_once(following)?,
                _ => rest.split_once(following)?,
            };
            if *gap == Gap::Argument && !filling.trim().is_empty() && !arguments.contains(&filling.trim()) {
                arguments.push(filling.trim());
            }
        }
        rest.is_empty().then(|| arguments.join(" "))
    }
}

/// The text before the first gap, and that gap with the text after it.
fn split_at_gap(text: &str) -> (&str, Option<(Gap, &str)>) {
    for (at, _) in text.match_indices(['$', '!']) {
        let rest = &text[at..];
        let numbered = rest.strip_prefix('$').filter(|number| number.starts_with(|c: char| c.is_ascii_digit()));
        let numbered = numbered.map(|number| number.trim_start_matches(|c: char| c.is_ascii_digit()));
        if let Some(after) = rest.strip_prefix("$ARGUMENTS").or(numbered) {
            return (&text[..at], Some((Gap::Argument, after)));
        }
        if let Some((_, after)) = rest.strip_prefix("!`").and_then(|command| command.split_once('`')) {
            return (&text[..at], Some((Gap::Output, after)));
        }
    }
    (text, None)
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEPS: &str = "Always run the whole suite before you report back.";

    fn arguments(template: &str, text: &str) -> Option<String> {
        Template::new("a", &template.replace('…', STEPS))?.arguments_in(&text.replace('…', STEPS))
    }

    #[test]
    fn arguments_are_found_wherever_the_template_has_them() {
        for (template, text, expected) in [
            ("…\n\n$ARGUMENTS\n", "…\n\nthe cart", "the cart"),
            ("…\n\n$ARGUMENTS\n", "…", ""),
            ("…", "…\n\nthe cart", "the cart"),
            ("Move $1 to $2. … Then delete $1.", "Move a to b. … Then delete a.", "a b"),
            ("Status: !`git status`\n…\n$ARGUMENTS", "Status: clean\n…\nnow", "now"),
        ] {
            assert_eq!(arguments(template, text).as_deref(), Some(expected), "{template}");
        }
    }

    #[test]
    fn typed_text_matches_neither_a_short_template_nor_a_part_of_a_long_one() {
        assert_eq!(arguments("Fix $ARGUMENTS", "Fix the cart, and do not touch the schema while you do."), None);
        assert_eq!(arguments("Fix $ARGUMENTS. …", "Fix the cart."), None);
        assert_eq!(arguments("$ARGUMENTS\n…", "Why does it say … here?"), None);
    }
}
