//! Splits Markdown that a person or another tool wrote into its sections.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// A heading, and what follows it up to the next one. Headings in code, quotations and lists start no section.
#[derive(Debug, Default)]
pub(crate) struct Section<'a> {
    /// 0 for what comes before the first heading.
    pub(crate) level: usize,
    pub(crate) title: &'a str,
    /// The heading as it was written.
    pub(crate) heading: &'a str,
    pub(crate) lines: Vec<Line<'a>>,
    /// Its paragraphs, list items, quotations and code blocks, each as it was written.
    pub(crate) blocks: Vec<&'a str>,
}

#[derive(Debug)]
pub(crate) struct Line<'a> {
    pub(crate) text: &'a str,
    pub(crate) is_code: bool,
}

fn parse(markdown: &str) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    Parser::new_ext(markdown, Options::ENABLE_STRIKETHROUGH).into_offset_iter()
}

/// The sections in their order. The first has no heading, and may be empty.
pub(crate) fn sections(markdown: &str) -> Vec<Section<'_>> {
    let mut sections = vec![(Section::default(), 0..markdown.len())];
    let mut code: Vec<Range<usize>> = Vec::new();
    // How many blocks are open. A list does not count, so that each of its items is a block of the section.
    let mut depth = 0;
    for (event, range) in parse(markdown) {
        let last = sections.len() - 1;
        let written = markdown[range.clone()].trim();
        match event {
            Event::Start(Tag::List(_)) | Event::End(TagEnd::List(_)) => {}
            Event::Start(Tag::Heading { level, .. }) if depth == 0 => {
                sections[last].1.end = range.start;
                let title = written.lines().next().unwrap_or_default().trim_start_matches('#').trim();
                let section = Section { level: level as usize, title, heading: written, ..Section::default() };
                sections.push((section, range.end..markdown.len()));
                depth += 1;
            }
            Event::Start(tag) => {
                if matches!(tag, Tag::CodeBlock(_)) {
                    code.push(range);
                }
                if depth == 0 {
                    sections[last].0.blocks.push(written);
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    let with_lines = sections.into_iter().map(|(mut section, body)| {
        let mut end = body.start;
        for text in markdown[body].split_inclusive('\n') {
            let start = end;
            end += text.len();
            let next_code = code.get(code.partition_point(|block| block.end <= start));
            section
                .lines
                .push(Line { text: text.trim_end(), is_code: next_code.is_some_and(|block| block.start < end) });
        }
        section
    });
    with_lines.collect()
}

/// `markdown` without what is `~~struck out~~`, which counts as deleted.
pub(crate) fn unstruck(markdown: &str) -> String {
    let mut kept = String::with_capacity(markdown.len());
    let mut copied = 0;
    for (event, range) in parse(markdown) {
        // One tilde on each side is more often two paths or two estimates.
        let is_struck = event == Event::Start(Tag::Strikethrough) && markdown[range.start..].starts_with("~~");
        if is_struck && range.start >= copied {
            kept += &markdown[copied..range.start];
            copied = range.end;
        }
    }
    kept + &markdown[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_headings_of_the_document_itself_start_sections() {
        let markdown = "Intro\n\nRules\n-----\n- One\n  more\n- Two\n\n> ## Quoted\n\n```\n## Code\n```\n## Last\nEnd";
        let sections = sections(markdown);
        assert_eq!(Vec::from_iter(sections.iter().map(|section| section.title)), ["", "Rules", "Last"]);
        assert_eq!(sections[1].blocks, ["- One\n  more", "- Two", "> ## Quoted", "```\n## Code\n```"]);
        let code = sections[1].lines.iter().filter(|line| line.is_code).map(|line| line.text);
        assert_eq!(Vec::from_iter(code), ["```", "## Code", "```"]);
    }

    #[test]
    fn struck_text_goes_and_tildes_in_code_or_paths_stay() {
        assert_eq!(unstruck("- ~~Never\n  push.~~ Ask.\n- `~~a~~` ~b~"), "-  Ask.\n- `~~a~~` ~b~");
    }
}
