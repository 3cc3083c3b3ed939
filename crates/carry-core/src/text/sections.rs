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
    /// Its paragraphs, list items, quotations and code blocks, each as it was written.
    pub(crate) blocks: Vec<&'a str>,
}

fn parse(markdown: &str) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    Parser::new_ext(markdown, Options::ENABLE_STRIKETHROUGH).into_offset_iter()
}

/// The sections in their order. The first has no heading, and may be empty.
pub(crate) fn sections(markdown: &str) -> Vec<Section<'_>> {
    let mut sections = vec![Section::default()];
    // How many blocks are open. A list does not count, so that each of its items is a block of the section.
    let mut depth = 0;
    for (event, range) in parse(markdown) {
        let last = sections.len() - 1;
        let written = markdown[range].trim();
        match event {
            Event::Start(Tag::List(_)) | Event::End(TagEnd::List(_)) => {}
            Event::Start(Tag::Heading { level, .. }) if depth == 0 => {
                let title = written.lines().next().unwrap_or_default().trim_start_matches('#').trim();
                sections.push(Section { level: level as usize, title, heading: written, blocks: Vec::new() });
                depth += 1;
            }
            Event::Start(_) => {
                if depth == 0 {
                    sections[last].blocks.push(written);
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    sections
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
    }

    #[test]
    fn struck_text_goes_and_tildes_in_code_or_paths_stay() {
        assert_eq!(unstruck("- ~~Never\n  push.~~ Ask.\n- `~~a~~` ~b~"), "-  Ask.\n- `~~a~~` ~b~");
    }
}
