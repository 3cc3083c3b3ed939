//! Splits a command line into its commands, their words and their here-documents.

use std::borrow::Cow;

/// Stands in a word for a here-document, before that one's number.
const DOCUMENT: char = '\u{1}';
/// Stands for an escaped quotation mark while the line is split.
const QUOTE: &str = "\u{2}";

pub(super) struct Script {
    /// The words of each command.
    pub(super) commands: Vec<Vec<String>>,
    documents: Vec<String>,
}

impl Script {
    pub(super) fn parse(line: &str) -> Self {
        let (rest, documents) = split_documents(line, |_, number| format!(" {DOCUMENT}{number} "));
        Self { commands: split_commands(&rest.replace("\\\"", QUOTE)), documents }
    }

    /// The program of the command at `at`, and its arguments from the first that is no option of the program itself.
    pub(super) fn invocation(&self, at: usize) -> Option<(&str, &[String])> {
        let words = &self.commands[at];
        let start =
            words.iter().position(|word| !word.contains('=') && !["env", "sudo", "then", "do"].contains(&&**word))?;
        let mut arguments = &words[start + 1..];
        while let [option, rest @ ..] = arguments
            && option.starts_with('-')
        {
            let has_value = ["-C", "-c", "-R"].contains(&option.as_str());
            arguments = rest.get(usize::from(has_value)..)?;
        }
        Some((words[start].rsplit('/').next()?, arguments))
    }

    /// The values of an option, which may end a run of short ones as in `-am`.
    pub(super) fn values(&self, arguments: &[String], short: char, long: &str) -> Vec<String> {
        let is_short = |word: &str| {
            word.strip_prefix('-').is_some_and(|run| run.ends_with(short) && run.chars().all(char::is_alphabetic))
        };
        let value = |(at, word): (usize, &String)| match word.strip_prefix(long).and_then(|rest| rest.strip_prefix('='))
        {
            Some(value) => Some(self.text(value)),
            None if word == long || is_short(word) => Some(self.text(arguments.get(at + 1)?)),
            None => None,
        };
        arguments.iter().enumerate().filter_map(value).collect()
    }

    /// The here-document that the command at `at` reads from `file`: one that was written there, or with `-` its input.
    pub(super) fn document_for(&self, file: &str, at: usize) -> &str {
        let is_input = ["-", "/dev/stdin"].contains(&file);
        let writers = self.commands[if is_input { at.saturating_sub(1) } else { 0 }..=at].iter().rev();
        let mut words =
            writers.filter(|words| is_input || words.iter().any(|word| word.trim_start_matches('>') == file)).flatten();
        words.find_map(|word| self.document_in(word)).unwrap_or_default()
    }

    fn document_in(&self, word: &str) -> Option<&str> {
        let number = word.split_once(DOCUMENT)?.1.split(|c: char| !c.is_ascii_digit()).next()?;
        self.documents.get(number.parse::<usize>().ok()?).map(String::as_str)
    }

    /// What a word comes to. That is unknown, and so empty, for a variable or another command's output.
    fn text(&self, word: &str) -> String {
        match self.document_in(word) {
            Some(document) => document.to_owned(),
            None if word.starts_with('$') => String::new(),
            None => word.replace(QUOTE, "\"").replace("\\`", "`").replace("\\n", "\n"),
        }
    }
}

/// A line with what `stand_in` makes of the end mark and the number of each here-document, and then those documents.
pub(super) fn split_documents(line: &str, stand_in: impl Fn(&str, usize) -> String) -> (Cow<'_, str>, Vec<String>) {
    if !(line.contains('\n') && (line.contains("<<") || line.contains('@'))) {
        return (line.into(), Vec::new());
    }
    let (mut rest, mut documents) = (String::new(), Vec::new());
    let mut lines = line.lines();
    while let Some(line) = lines.next() {
        let Some((before, end, after)) = opening(line) else {
            rest.extend([line, "\n"]);
            continue;
        };
        rest.extend([before, &stand_in(end, documents.len()), after]);
        let mut document = Vec::new();
        for line in lines.by_ref() {
            // Only a here-string's end has more on its line.
            match line.trim().strip_prefix(end).filter(|more| more.is_empty() || end.ends_with('@')) {
                Some(more) => {
                    rest += more;
                    break;
                }
                None => document.push(line),
            }
        }
        rest.push('\n');
        documents.push(document.join("\n"));
    }
    (rest.into(), documents)
}

/// The words of each command of a line, without its here-documents.
pub(super) fn commands(line: &str) -> Vec<Vec<String>> {
    split_commands(&split_documents(line, |_, _| " ".to_owned()).0)
}

/// Splits a command line at its operators. Quotes are respected.
fn split_commands(line: &str) -> Vec<Vec<String>> {
    let (mut commands, mut word, mut quote) = (vec![Vec::new()], String::new(), None);
    let line = line.replace("\\\n", " ").replace("2>&1", " ");
    for c in line.chars().chain([' ']) {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (None, '\'' | '"') => quote = Some(c),
            (None, ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')') => {
                if let Some(command) = commands.last_mut().filter(|_| !word.is_empty()) {
                    command.push(std::mem::take(&mut word));
                }
                if !matches!(c, ' ' | '\t') {
                    commands.push(Vec::new());
                }
            }
            _ => word.push(c),
        }
    }
    // A long command has lost its middle, and perhaps a closing quotation mark with it.
    if let Some(command) = commands.last_mut().filter(|_| quote.is_some()) {
        command.push(word);
    }
    commands.retain(|command| command.first().is_some_and(|first| !first.starts_with('#')));
    commands
}

/// If `line` opens a here-document or PowerShell's here-string: what stands before that, the mark that will end it, and
/// what follows on the line.
fn opening(line: &str) -> Option<(&str, &str, &str)> {
    for (start, end) in [("@'", "'@"), ("@\"", "\"@")] {
        if let Some(before) = line.trim_end().strip_suffix(start) {
            return Some((before, end, ""));
        }
    }
    let (before, rest) = line.split_once("<<")?;
    let rest = rest.trim_start_matches(['-', ' ', '\\']);
    let name = rest.trim_start_matches(['\'', '"']);
    let end = &name[..name.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(name.len())];
    let quotes = rest.len() - name.len();
    (!end.is_empty()).then(|| (before, end, name.get(end.len() + quotes..).unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn messages(line: &str) -> Vec<String> {
        let script = Script::parse(line);
        let invocations = (0..script.commands.len()).filter_map(|at| script.invocation(at));
        invocations.flat_map(|(_, arguments)| script.values(arguments, 'm', "--message")).collect()
    }

    #[test]
    fn a_value_is_read_however_it_is_quoted() {
        assert_eq!(
            messages(r#"git -C app commit -am "Say \"hi\"; twice" --message=More"#),
            ["Say \"hi\"; twice", "More"]
        );
        let document = "git commit -m \"$(cat <<'EOF'\nFix \"it\"\n\nIt's (was) off.\nEOF\n)\" && git tag -m next";
        assert_eq!(messages(document), ["Fix \"it\"\n\nIt's (was) off.", "next"]);
        assert_eq!(messages("git commit -m @'\nFix it\n'@; git push"), ["Fix it"]);
        assert_eq!(messages("git commit -m \"$MESSAGE\""), [""]);
    }

    #[test]
    fn a_file_is_the_document_that_was_written_before() {
        let script = Script::parse("cat > body.md <<EOF\nWhy.\nEOF\ngh pr create --body-file body.md");
        assert_eq!((script.document_for("body.md", 1), script.document_for("other.md", 1)), ("Why.", ""));
    }
}
