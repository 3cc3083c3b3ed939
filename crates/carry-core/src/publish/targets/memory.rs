//! The file of five sections that agents share for a folder.

use std::path::{Path, PathBuf};

use carry_redact::Redactor;

use crate::model::{Host, Timestamp};
use crate::store::SharedLines;
use crate::text::{inline, key, list_item, names, one_line, sections};

const STATUS: &str = "Status";
const THREADS: &str = "Open threads";
const DECISIONS: &str = "Decisions";
const NEXT_STEP: &str = "Next step";
const UPDATED: &str = "Updated";
/// Ends a line that carry keeps for another writer. Without it the line would pass for carry's own at the next writing.
const KEPT: &str = " _(from another writer)_";

/// How many items of each sort are remembered beyond those in the file.
const REMEMBERED: usize = 1_000;

pub(crate) fn path(host: &Host, root: &Path) -> PathBuf {
    let mut name = root.file_name().unwrap_or("root".as_ref()).to_owned();
    name.push(".md");
    host.folder("AGENT_HANDOFF_DIR", ".agent/handoffs").join(name)
}

/// What carry has to say, as plain text. Each thread and decision is one item, without a bullet.
#[derive(Clone, Debug, Default)]
pub(crate) struct Page {
    pub(crate) status: String,
    pub(crate) threads: Vec<String>,
    pub(crate) decisions: Vec<String>,
    pub(crate) next_step: String,
}

/// What other writers put in `existing` that has not been given before, as Markdown.
pub(crate) fn take_news(known: &mut SharedLines, existing: &str) -> String {
    let foreign: Vec<_> = items(existing).into_iter().filter(|item| !item.is_kept() && !item.is_own(known)).collect();
    let news = foreign.iter().filter(|item| !known.taken.contains(&item.hash())).map(|item| {
        let heading = if item.heading.is_empty() { STATUS } else { &item.heading };
        let bullet = if item.is_under(THREADS) || item.is_under(DECISIONS) { "- " } else { "" };
        format!("## {heading}\n{bullet}{}\n", item.text)
    });
    let news = news.collect();
    remember(&mut known.taken, foreign.iter());
    news
}

pub(crate) fn note_written(known: &mut SharedLines, text: &str) {
    remember(&mut known.written, items(text).iter().filter(|item| !item.is_kept()));
}

/// Notes that the items of `existing` are the same ones when `redactor` has masked them.
pub(crate) fn note_masked(known: &mut SharedLines, existing: &str, redactor: &Redactor) {
    for item in items(existing) {
        let original = item.hash();
        let masked = Item { text: redactor.redact(&item.text).into_string(), ..item }.hash();
        for hashes in [&mut known.written, &mut known.taken] {
            if hashes.contains(&original) && !hashes.contains(&masked) {
                hashes.push(masked.clone());
            }
        }
    }
}

pub(crate) fn has_own(known: &SharedLines, existing: &str) -> bool {
    items(existing).iter().any(|item| item.is_own(known))
}

fn remember<'a>(hashes: &mut Vec<String>, items: impl Iterator<Item = &'a Item>) {
    let present: Vec<_> = items.map(Item::hash).collect();
    hashes.retain(|hash| !present.contains(hash));
    hashes.drain(..hashes.len().saturating_sub(REMEMBERED));
    hashes.extend(present);
}

/// The file's new text, which is `existing` if only the time would change.
///
/// Sections are rewritten whole, but what another writer put in `existing` is kept unless `page` says it too.
pub(crate) fn render(folder: &str, page: &Page, existing: &str, known: &SharedLines, now: Timestamp) -> String {
    let [status, next_step] = [&page.status, &page.next_step].map(|text| inline(text));
    let [mut threads, mut decisions] =
        [&page.threads, &page.decisions].map(|items| items.iter().map(|item| inline(item)).collect::<Vec<_>>());
    let said: Vec<_> = threads.iter().chain(&decisions).chain([&status, &next_step]).map(|text| gist(text)).collect();

    let mut places = Vec::new();
    for item in items(existing) {
        let Item { heading, text } = &item;
        let gist = gist(text.trim_end_matches(KEPT));
        let is = |name: &str| item.is_under(name);
        // A few letters turn up inside other sentences by chance.
        let is_said = said.iter().any(|said| *said == gist || (gist.len() >= 16 && said.contains(&gist)));
        if is_said || item.is_own(known) {
            places.push(text.clone());
            continue;
        }
        let label =
            if is(THREADS) || is(DECISIONS) || heading.is_empty() { String::new() } else { format!("{heading}: ") };
        let line = format!("{label}{text}{}", if item.is_kept() { "" } else { KEPT });
        places.push(line.clone());
        if is(DECISIONS) { &mut decisions } else { &mut threads }.push(line);
    }
    // Newest first: those that the file lacks, and then the others as they stand there.
    threads.sort_by_key(|thread| places.iter().position(|known| known == thread));

    let list = |items: &[String]| items.iter().map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n");
    let mut text = format!("# handoff: {}\n\n", one_line(folder));
    for (heading, body) in
        [(STATUS, status), (THREADS, list(&threads)), (DECISIONS, list(&decisions)), (NEXT_STEP, next_step)]
    {
        text.push_str(&format!("## {heading}\n{body}{}\n", if body.is_empty() { "" } else { "\n" }));
    }
    text.push_str(&format!("## {UPDATED}\n"));
    if existing.starts_with(&text) { existing.to_owned() } else { format!("{text}{now} by carry\n") }
}

/// What an item says, whatever its date and punctuation.
fn gist(text: &str) -> String {
    key(text.trim_start_matches(|letter: char| !letter.is_alphabetic()))
}

/// A list item or a paragraph, on one line.
struct Item {
    heading: String,
    text: String,
}

impl Item {
    fn is_under(&self, heading: &str) -> bool {
        self.heading.eq_ignore_ascii_case(heading)
    }

    fn is_kept(&self) -> bool {
        self.text.ends_with(KEPT)
    }

    fn is_own(&self, known: &SharedLines) -> bool {
        !self.is_kept() && known.written.contains(&self.hash())
    }

    fn hash(&self) -> String {
        names::hash(&[&gist(&self.text)], 12)
    }
}

/// The items that say something.
fn items(markdown: &str) -> Vec<Item> {
    let mut items = Vec::new();
    let mut heading = "";
    for section in sections(markdown.trim_start_matches('\u{feff}')) {
        let mut blocks = section.blocks;
        match section.level {
            2 => heading = section.title.trim_end_matches(':'),
            1 if section.title.starts_with("handoff") => {}
            _ => blocks.insert(0, section.heading),
        }
        for block in blocks {
            items.push(Item { heading: heading.to_owned(), text: one_line(list_item(block).unwrap_or(block)) });
        }
    }
    items.retain(|item| !item.is_under(UPDATED) && !matches!(key(&item.text).as_str(), "" | "none" | "na"));
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(threads: &[&str]) -> Page {
        Page {
            status: "The cart\nadds up.".into(),
            threads: threads.iter().map(|&thread| thread.into()).collect(),
            decisions: vec!["2026-01-02: Keep prices in cents.".into()],
            next_step: "## Ship it".into(),
        }
    }

    fn rewrite(page: &Page, existing: &str, last_written: &str) -> String {
        let mut known = SharedLines::default();
        note_written(&mut known, last_written);
        render("shop", page, existing, &known, Timestamp::from_millis(60_000))
    }

    fn first() -> String {
        render("shop", &page(&["main: add tax"]), "", &SharedLines::default(), Timestamp::from_millis(0))
    }

    #[test]
    fn a_new_file_has_the_title_and_five_sections() {
        let wanted = "# handoff: shop\n\n## Status\nThe cart adds up.\n\n## Open threads\n- main: add tax\n\n## Decisions\n\
            - 2026-01-02: Keep prices in cents.\n\n## Next step\n\\## Ship it\n\n## Updated\n1970-01-01T00:00:00.000Z by carry\n";
        assert_eq!(first(), wanted);
        assert_eq!(rewrite(&page(&["main: add tax"]), wanted, wanted), wanted);
    }

    #[test]
    fn others_words_outlast_many_writings_and_carrys_finished_threads_go() {
        let edited = first()
            .replace("- main: add tax", "* fix `ci.yml`\n  on Windows\n- main: add tax")
            .replace("The cart adds up.", "Rounding is off.")
            .replace("## Next step", "- 2026-01-03: No floats.\n\n## Notes\nAsk about VAT.\n\n## Next step")
            .replace('\n', "\r\n");
        let second = rewrite(&page(&[]), &format!("\u{feff}{edited}"), &first());
        let third = rewrite(&page(&["main: round"]), &second, &second);
        let wanted = format!(
            "## Open threads\n- main: round\n- Status: Rounding is off.{KEPT}\n- fix `ci.yml` on Windows{KEPT}\n- Notes: Ask about VAT.{KEPT}\n\n\
             ## Decisions\n- 2026-01-02: Keep prices in cents.\n- 2026-01-03: No floats.{KEPT}\n\n## Next step"
        );
        assert!(third.contains(&wanted), "{third}");
    }

    #[test]
    fn what_carry_took_in_is_not_said_twice() {
        let edited = first().replace("- main: add tax", "- Check the rounding of refunds");
        let text = rewrite(&page(&["main: check the rounding of refunds"]), &edited, &first());
        assert_eq!(text.matches("refunds").count(), 1, "{text}");
    }

    #[test]
    fn the_file_is_named_after_the_folder() {
        let (host, root) = (Host::new("/home/dev"), Path::new("/srv/shop.v2"));
        assert_eq!(path(&host, root), Path::new("/home/dev/.agent/handoffs/shop.v2.md"));
        assert_eq!(path(&host.with_vars([("AGENT_HANDOFF_DIR", "/notes")]), root), Path::new("/notes/shop.v2.md"));
    }
}
