//! Puts untrusted text on a public page, such as a pull request. There it must also ping nobody, close no issue, hide no
//! link and name no folder of this machine.

use std::sync::LazyLock;

use carry_redact::{Redactor, printable};
use regex::Regex;

use super::markdown::code_span;
use super::{clip, code, one_line};

fn pattern(form: &str) -> Regex {
    Regex::new(form).expect("a valid pattern")
}

static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"<!--.*?-->"));
static LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:!|\B)\[([^\[\]]*)\]\((?:[^()]|\([^()]*\))*\)"));
/// An absolute path counts only under the folders that hold people's files, since `/api/users` is no local path.
static LOCAL_PATH: LazyLock<Regex> = LazyLock::new(|| {
    let roots = "Users|Volumes|home|media|mnt|nix|opt|private|root|run|scratch|srv|tmp|usr/local|var|work|workspaces?";
    let starts = format!(r"~[\w-]*[/\\]|\$HOME/|file://|[A-Za-z]:[/\\]|\\\\\w+\\|(?:\.\./){{2}}|/(?:{roots})/");
    pattern(&format!(r#"(^|[\s"'`(\[=:,<>*“]|\s-\w)(?:{starts})(?:(?:<user>|[^\s"'`()\[\]<>,;*”])*[\w/>])?"#))
});
/// What a host would make a link or a notification of: an address, a mention, or the number of an issue.
static LIVE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?i)(?:[a-z][a-z0-9+]*://|www\.)[^\s<>"”]*[\w/=]|[\w.+-]*@[\w./@-]*\w|[\w./-]*#\d+\w*|\bGH-\d+"#)
});
/// Words that close an issue. They do so inside code too, once the page has become the message of a commit.
static CLOSING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\b((?:clos|fix|resolv)(?:e|es|ed|ing)?:?) ?(?:[\w./-]*#\d|GH-\d|https?://\S*/(?:issues|pull)/)")
});

/// One line of at most about `max` characters. Code spans stay code, a link is left as its words, and the rest is text.
pub(crate) fn public_line(redactor: &Redactor, text: &str, max: usize) -> String {
    // A secret may show only once the marks within it are gone.
    let plain = unmarked(&one_line(&redactor.redact(&printable(text))));
    let plain = without_local_paths(&one_line(&redactor.redact(&plain)));
    let mut line = String::new();
    for (part, is_code) in parts(&clip(&plain, max)) {
        if is_code {
            push_code(&mut line, part.trim_matches('`').trim());
            continue;
        }
        let mut copied = 0;
        for found in LIVE.find_iter(part) {
            push_text(&mut line, &part[copied..found.start()]);
            push_code(&mut line, found.as_str());
            copied = found.end();
        }
        push_text(&mut line, &part[copied..]);
    }
    let digits = line.len() - line.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    match digits {
        0 if line.starts_with(['#', '-', '+', '=', '>', '[']) => line.insert(0, '\\'),
        1.. if line[digits..].starts_with(['.', ')']) => line.insert(digits, '\\'),
        _ => {}
    }
    line
}

/// A command, a path or a name as code.
pub(crate) fn public_code(redactor: &Redactor, text: &str) -> String {
    let mut span = String::new();
    push_code(&mut span, &clip(&without_local_paths(&one_line(&redactor.redact(&printable(text)))), 240));
    span
}

fn without_local_paths(text: &str) -> String {
    LOCAL_PATH.replace_all(text, "${1}[local path]").into_owned()
}

/// A line without comments, the targets of links and the marks of bold words. Code is left as it is.
fn unmarked(line: &str) -> String {
    let is_in_code = |line: &str, at: usize| {
        let mut end = 0;
        parts(line).into_iter().any(|(part, is_code)| {
            end += part.len();
            is_code && (end - part.len()..end).contains(&at)
        })
    };
    let line = COMMENT.replace_all(line, "");
    let line = LINK.replace_all(&line, |found: &regex::Captures| {
        found[usize::from(!is_in_code(&line, found.get_match().start()))].to_owned()
    });
    let plain = |(part, is_code): (&str, bool)| if is_code { part.to_owned() } else { part.replace("**", "") };
    parts(&line).into_iter().map(plain).collect()
}

/// The code spans of a line and the text between them, in order, each with whether it is code.
fn parts(line: &str) -> Vec<(&str, bool)> {
    let (mut parts, mut start, mut at) = (Vec::new(), 0, 0);
    while let Some(next) = line[at..].find('`') {
        at += next;
        match code_span(&line[at..]) {
            Some(length) => {
                parts.extend([(&line[start..at], false), (&line[at..at + length], true)]);
                at += length;
                start = at;
            }
            None => at = line.len() - line[at..].trim_start_matches('`').len(),
        }
    }
    parts.push((&line[start..], false));
    parts
}

/// Adds a code span, in two parts where it would close an issue.
fn push_code(line: &mut String, mut text: &str) {
    while !text.is_empty() {
        let keyword = CLOSING.captures(text).and_then(|found| found.get(1));
        let (span, rest) = text.split_at(keyword.map_or(text.len(), |keyword| keyword.end()));
        // Backticks that touch would be read as one run.
        if line.ends_with('`') {
            line.push(' ');
        }
        line.push_str(&code(span));
        text = rest.trim_start();
    }
}

fn push_text(line: &mut String, text: &str) {
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let is_mark = match c {
            '\\' | '`' | '*' | '<' | '~' | '$' => true,
            '_' => !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
            '&' => !after.starts_with([' ', '&']),
            ']' => after.starts_with(['(', '[', ':']),
            _ => false,
        };
        if is_mark {
            line.push('\\');
        }
        line.push(c);
    }
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::*;

    fn line(text: &str) -> String {
        public_line(&Redactor::new(), text, 400)
    }

    #[test]
    fn nobody_is_pinged_and_no_issue_is_closed() {
        assert_eq!(line("Ask @ann/team. It fixes #12, a/b#3."), "Ask `@ann/team`. It fixes `#12`, `a/b#3`.");
        assert_eq!(line("Closes https://github.com/a/b/issues/4."), "Closes `https://github.com/a/b/issues/4`.");
        assert_eq!(line("Made `Tidy up, fixes #12`"), "Made `Tidy up, fixes` `#12`");
    }

    #[test]
    fn code_stays_code_and_a_link_is_left_as_its_words() {
        assert_eq!(line("**Use** `a[0](b) <T>` in [`cart.py`](https://x.test/a)"), "Use `a[0](b) <T>` in `cart.py`");
    }

    #[test]
    fn a_local_path_goes_and_a_route_stays() {
        assert_eq!(
            line(r"See ~/notes/a.md, `/tmp/x/y.log` and C:\Users\a\b. GET /api/users is in ./src/tmp/a.rs"),
            "See [local path], `[local path]` and [local path]. GET /api/users is in ./src/tmp/a.rs"
        );
    }

    #[test]
    fn no_pair_of_marks_makes_more_than_text_and_code() {
        let marks = [
            "# a",
            "1. a",
            "> a",
            "- a",
            "[x]",
            "[a]: b",
            "](b)",
            "![a](b",
            "<b>",
            "<!--",
            "`",
            "``",
            "`a`",
            "\\",
            "@ann",
            "#1",
            "&#64;ann",
            "_a_",
            "*a*",
            "~~~",
            "---",
            "www.a.test",
            "<https://a.test>",
            "[a](b)",
            " ",
            "@*ann*",
        ];
        for text in marks.iter().flat_map(|a| marks.iter().flat_map(move |b| marks.map(|c| format!("{a}{b}{c}")))) {
            let (page, mut shown) = (line(&text), String::new());
            for event in Parser::new_ext(&page, Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS) {
                match event {
                    Event::Text(words) => shown += &words,
                    Event::Code(_) => shown.push(' '),
                    Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => {}
                    other => panic!("{text} became {page}, which has {other:?}"),
                }
            }
            assert!(!LIVE.is_match(&shown), "{text} became {page}");
        }
    }
}
