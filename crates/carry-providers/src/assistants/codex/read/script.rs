//! Finds the tool calls in a code-mode script. Some versions record them nowhere else.
//!
//! It reads tokens and runs nothing, so an argument that the script computes stays unknown.

use carry_core::{Todo, TodoStatus};

#[derive(Debug, PartialEq)]
enum Token<'s> {
    Word(&'s str),
    Text(String),
    Sign(char),
}

pub(super) struct Script<'s>(Vec<Token<'s>>);

/// One `tools.name(arguments)`.
pub(super) struct Invocation<'t> {
    pub(super) tool: &'t str,
    arguments: &'t [Token<'t>],
    script: &'t [Token<'t>],
}

impl<'s> Script<'s> {
    pub(super) fn parse(source: &'s str) -> Self {
        let mut script = Self(Vec::new());
        script.scan(source, false);
        script
    }

    fn scan(&mut self, source: &'s str, in_template: bool) {
        let mut rest = source.trim_start();
        while let Some(first) = rest.chars().next() {
            let word = rest.find(|c: char| !(c.is_alphanumeric() || c == '_' || c == '$')).unwrap_or(rest.len());
            rest = if word > 0 {
                self.0.push(Token::Word(&rest[..word]));
                &rest[word..]
            } else if rest.starts_with("//") || rest.starts_with("/*") {
                rest.split_once(if rest.starts_with("//") { "\n" } else { "*/" }).map_or("", |(_, rest)| rest)
            } else if matches!(first, '"' | '\'' | '`') {
                let (text, after) = literal(&rest[1..], first);
                let code =
                    rest[..rest.len() - after.len()].split("${").skip(1).filter(|_| first == '`' && !in_template);
                self.0.push(Token::Text(text));
                for code in code.filter(|code| code.trim_start_matches('(').starts_with("await ")) {
                    self.scan(code, true);
                }
                after
            } else {
                self.0.push(Token::Sign(first));
                &rest[first.len_utf8()..]
            }
            .trim_start();
        }
    }

    /// The calls in the order of the source, up to a number that no real script reaches.
    pub(super) fn invocations(&self) -> impl Iterator<Item = Invocation<'_>> {
        let calls = (0..self.0.len()).filter_map(|at| match &self.0[at..] {
            [Token::Word("tools"), Token::Sign('.'), Token::Word(tool), Token::Sign('('), rest @ ..] => {
                Some(Invocation { tool, arguments: until_closed(rest), script: &self.0 })
            }
            _ => None,
        });
        calls.take(100)
    }
}

/// A string's text and the source after it. A quote in a regular expression opens a false one, which ends with its
/// line.
fn literal(source: &str, quote: char) -> (String, &str) {
    let mut text = String::new();
    let mut chars = source.chars();
    while let Some(c) = chars.next().filter(|c| *c != quote && (*c != '\n' || quote == '`')) {
        text.extend(match (c, if c == '\\' { chars.next() } else { None }) {
            (_, Some('n')) => Some('\n'),
            (_, Some('t')) => Some('\t'),
            (_, Some('r' | '\n')) => None,
            (_, Some('u')) => {
                let digits: String = chars.by_ref().take(4).collect();
                u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32).or(Some('\u{fffd}'))
            }
            (c, escaped) => escaped.or(Some(c)),
        });
    }
    (text, chars.as_str())
}

fn until_closed<'t>(tokens: &'t [Token<'t>]) -> &'t [Token<'t>] {
    let mut depth = 1;
    let end = tokens.iter().position(|token| {
        depth += i32::from(*token == Token::Sign('(')) - i32::from(*token == Token::Sign(')'));
        depth == 0
    });
    &tokens[..end.unwrap_or(tokens.len())]
}

/// The values that follow `key:` in `tokens`.
fn values<'t>(tokens: &'t [Token<'t>], key: &str) -> impl Iterator<Item = &'t Token<'t>> {
    tokens.windows(3).filter_map(move |window| match window {
        [Token::Word(name), Token::Sign(':'), value] if *name == key => Some(value),
        [Token::Text(name), Token::Sign(':'), value] if name == key => Some(value),
        // The shorthand `{key}`.
        [Token::Sign('{' | ','), value @ Token::Word(name), Token::Sign('}' | ',')] if *name == key => Some(value),
        _ => None,
    })
}

impl<'t> Invocation<'t> {
    /// The string, number or `true` that is passed as `key`.
    pub(super) fn argument(&self, key: &str) -> Option<&'t str> {
        match values(self.arguments, key).next()? {
            Token::Word(word @ "true") => Some(word),
            value => self.resolve(value),
        }
    }

    /// The first string among the arguments.
    pub(super) fn text(&self) -> Option<&'t str> {
        self.arguments.iter().take(16).find_map(|token| self.resolve(token))
    }

    pub(super) fn todos(&self) -> Vec<Todo> {
        let tokens = if values(self.arguments, "step").next().is_some() { self.arguments } else { self.script };
        let texts =
            |key| values(tokens, key).map(|value| if let Token::Text(text) = value { text.as_str() } else { "" });
        let steps = texts("step").zip(texts("status")).filter(|(step, _)| !step.is_empty());
        steps.map(|(step, status)| Todo::new(TodoStatus::from_word(status), step)).collect()
    }

    /// A literal's text, or that of the literal that a variable was set to.
    fn resolve(&self, value: &'t Token) -> Option<&'t str> {
        match value {
            Token::Text(text) => Some(text),
            Token::Word(number) if number.starts_with(|c: char| c.is_ascii_digit()) => Some(number),
            Token::Word(_) => (0..self.script.len()).find_map(|at| match &self.script[at..] {
                [name, Token::Sign('='), Token::Text(text), ..]
                | [name, Token::Sign('='), Token::Word("String"), _, Token::Word("raw"), Token::Text(text), ..] => {
                    (name == value).then_some(text.as_str())
                }
                _ => None,
            }),
            Token::Sign(_) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_are_found_however_they_are_written() {
        let source = r#"
            // tools.exec_command({cmd: "commented out"})
            const cmd = 'it\'s', note = "tools.exec_command({cmd: 'quoted'})";
            await tools.exec_command({workdir: f(1), "cmd": "a\n\u00e9"});
            await Promise.all([tools.exec_command({cmd}), tools.exec_command({cmd: `b ${x}`})]);
            names.map(name => tools.exec_command({cmd: name}));"#;
        let script = Script::parse(source);
        let commands: Vec<_> = script.invocations().map(|call| call.argument("cmd")).collect();
        assert_eq!(commands, [Some("a\né"), Some("it's"), Some("b ${x}"), None]);
    }
}
