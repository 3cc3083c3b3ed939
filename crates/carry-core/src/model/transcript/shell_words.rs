//! Splits a shell script into its commands, with where their input comes from and their output goes.

/// A word, or `None` where only the shell could say what it stands for.
pub(super) type Word = Option<String>;

#[derive(Default)]
pub(super) struct Command {
    pub(super) words: Vec<Word>,
    /// The file that its output goes to, and whether it is appended.
    pub(super) output: Option<(Word, bool)>,
    /// The here-document that it reads.
    pub(super) document: Option<String>,
    /// Whether it reads the output of the command before it.
    pub(super) is_piped: bool,
    /// Whether it runs only if the command before it fails.
    pub(super) is_fallback: bool,
    /// How many subshells it is in.
    pub(super) depth: usize,
}

pub(super) fn commands(script: &str) -> Vec<Command> {
    let (mut rest, mut all) = (script, vec![Command::default()]);
    // The here-documents that begin on the next line: whose each is, what ends it, and whether it loses its tabs.
    let mut awaited: Vec<(usize, String, bool)> = Vec::new();
    while let Some(next) = rest.chars().next() {
        let at = all.len() - 1;
        let command = &mut all[at];
        let after_number = rest.strip_prefix(|c: char| c.is_ascii_digit() || c == '&').unwrap_or(rest);
        if next == ' ' || next == '\t' || next == '\r' {
            rest = &rest[1..];
        } else if let Some(after) = rest.strip_prefix("\\\n") {
            rest = after;
        } else if next == '#' {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
        } else if let Some(after) = after_number.strip_prefix('>') {
            rest = after.trim_start_matches(['>', '|', '&']);
            let target = word(&mut rest);
            if !after.starts_with('&') && matches!(next, '>' | '1' | '&') {
                command.output = Some((target, after.starts_with('>')));
            }
        } else if let Some(after) = rest.strip_prefix("<<").filter(|after| !after.starts_with('<')) {
            rest = after.strip_prefix('-').unwrap_or(after);
            awaited.extend(word(&mut rest).map(|end| (at, end, after.starts_with('-'))));
        } else if next == '<' {
            rest = rest.trim_start_matches('<');
            word(&mut rest);
        } else if "\n;&|()".contains(next) {
            let is_fallback = rest.starts_with("||");
            let is_piped = next == '|' && !is_fallback;
            let depth = (command.depth + usize::from(next == '(')).saturating_sub(usize::from(next == ')'));
            rest = rest.strip_prefix("||").unwrap_or(&rest[1..]);
            if next == '\n' {
                for (reader, end, loses_tabs) in awaited.drain(..) {
                    all[reader].document = document(&mut rest, &end, loses_tabs);
                }
            }
            all.push(Command { is_piped, is_fallback, depth, ..Command::default() });
        } else {
            command.words.push(word(&mut rest));
        }
    }
    all.retain(|command| !command.words.is_empty());
    all
}

/// Takes the lines up to `end` from `rest`. `None` if that never comes.
fn document(rest: &mut &str, end: &str, loses_tabs: bool) -> Option<String> {
    let mut text = String::new();
    for line in rest.split_inclusive('\n') {
        *rest = &rest[line.len()..];
        let line = if loses_tabs { line.trim_start_matches('\t') } else { line };
        if line.trim_end_matches(['\r', '\n']) == end {
            return Some(text);
        }
        text += line;
    }
    None
}

/// Takes one word from `rest`, and gives it without its quotation marks.
fn word(rest: &mut &str) -> Word {
    *rest = rest.trim_start_matches([' ', '\t']);
    let (mut text, mut is_literal, mut quote, mut end) = (String::new(), true, None, rest.len());
    let mut chars = rest.char_indices();
    while let Some((at, c)) = chars.next() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (Some('\''), _) => text.push(c),
            (None, '\'' | '"') => quote = Some(c),
            (_, '\\') => {
                let escaped = chars.next().map_or(c, |(_, escaped)| escaped);
                text.extend((quote.is_some() && !"\"\\$`".contains(escaped)).then_some(c));
                text.push(escaped);
            }
            (None, ' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>') => {
                end = at;
                break;
            }
            (_, '$' | '`') | (None, '*' | '?' | '{') => is_literal = false,
            _ => text.push(c),
        }
    }
    *rest = &rest[end..];
    is_literal.then_some(text)
}
