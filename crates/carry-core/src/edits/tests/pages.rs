//! Edited pages, which are compared with what carry wrote.

use proptest::prelude::*;

use super::{Edits, Sections, Warning, texts};
use crate::handoff::Heading;

const TABS: &str = "- Use tabs in \\<pre> blocks. _(2026-01-02 · main)_\n";
const PUSH: &str = "- Never push.\n";
const PAGE: &str = "<!-- carry:handoff task=0123abcd revision=0123456789ab -->
# Handoff: shop

From A.

## Next step
Unanswered request:
> Add the refunds.

## Goal
> Never push.

## Status
> Half done.

## Rules
- Use tabs in \\<pre> blocks. _(2026-01-02 · main)_
- Never push.
- _(12 more: `carry rules` lists them)_

## Key decisions
- Cursors, not offsets _(this task)_

## Pending
- [ ] One
- [ ] Two

## Requests
- Never push.
  - Reply: Understood.

_(Left out: Files changed, Tool activity)_
<!-- /carry:handoff -->
";

fn read(edited: &str) -> (Edits, Vec<Warning>) {
    let base = Sections::parse(PAGE);
    Sections::parse_edited(edited, &base).edits_since(&base)
}

/// The page with the first of each text replaced.
#[track_caller]
fn edit(replacements: &[(&str, &str)]) -> (Edits, Vec<Warning>) {
    read(&replacements.iter().fold(PAGE.to_owned(), |page, (old, new)| {
        assert!(page.contains(old), "{old}");
        page.replacen(old, new, 1)
    }))
}

fn adding(rules: &[&str]) -> (Edits, Vec<Warning>) {
    (Edits { rules: texts(rules), ..Edits::default() }, vec![])
}

fn wrapped(page: &str, width: usize, indent: &str) -> String {
    let mut text = String::new();
    for line in page.lines() {
        let start = if line.starts_with('>') {
            "> "
        } else if line.trim_start().starts_with('-') {
            indent
        } else {
            ""
        };
        let mut length = 0;
        for word in line.split_inclusive(' ') {
            if length > 6 && length + word.len() > width && !line.starts_with(['#', '<']) {
                text += &format!("\n{start}");
                length = 0;
            }
            text += word;
            length += word.len();
        }
        text.push('\n');
    }
    text
}

#[test]
fn restyling_is_no_edit_and_hides_none() {
    let styles: [fn(&str) -> String; 12] = [
        |page| format!("\u{feff}{}", page.replace('\n', "  \r\n")),
        |page| page.replace("\n- ", "\n* ").replace("_(", "*(").replace(")_", ")*"),
        |page| page.replace("\n- ", "\n1. "),
        |page| page.replace("\n- ", "\n\n+   "),
        |page| page.replace("\n\n", "\n"),
        |page| page.replace("\\<pre>", "&lt;pre&gt;").replace('_', "\\_").replace('[', "\\["),
        |page| page.replace(" _(2026-01-02 · main)_", "").replace(" _(this task)_", ""),
        |page| page.replace("\n- Use", "\nUse").replace("\n- Never push.\n-", "\nNever push.\n-"),
        |page| format!("```markdown\n{page}```\n"),
        |page| wrapped(page, 12, "  "),
        |page| wrapped(page, 20, ""),
        |page| wrapped(page, 35, "  "),
    ];
    for style in styles {
        assert_eq!(read(&style(PAGE)), adding(&[]), "{}", style(PAGE));
        let added = style(&PAGE.replace("## Rules\n", "## Rules\n- Ask before you deploy.\n"));
        assert_eq!(read(&added), adding(&["Ask before you deploy."]), "{added}");
        let deleted = style(&PAGE.replacen(PUSH, "", 1));
        let revoked = Edits { revoked: ["neverpush".into()].into(), ..Edits::default() };
        assert_eq!(read(&deleted), (revoked, vec![]), "{deleted}");
    }
}

#[test]
fn only_the_edits_are_taken() {
    let (edits, _) = edit(&[(PUSH, "- Ask first,\n  always.\n"), ("[ ] One", "[x] One"), ("Half", "All")]);
    assert_eq!((edits.rules, edits.brief.status.as_str()), (texts(&["Ask first, always."]), "All done."));
    assert_eq!((edits.revoked, edits.dismissed), (["neverpush".into()].into(), ["one".into()].into()));
}

#[test]
fn a_rule_that_is_struck_or_commented_out_is_revoked() {
    for line in ["- ~~Never push.~~\n", "<!-- - Never push. -->\n", "- <!-- Never push. -->\n"] {
        assert_eq!(edit(&[(PUSH, line)]).0, Edits { revoked: ["neverpush".into()].into(), ..Edits::default() });
    }
}

#[test]
fn a_renamed_heading_is_the_same_section() {
    for heading in [
        "## Project rules",
        "**Rules**",
        "Rules:",
        "Rules\n-----",
        "### Rules",
        "## What we agreed",
        "## Rules of thumb",
        "# Regeln",
    ] {
        assert_eq!(edit(&[("## Rules", &format!("{heading}\n- Ask."))]), adding(&["Ask."]), "{heading}");
    }
}

#[test]
fn a_deleted_heading_changes_nothing_and_is_named() {
    for heading in
        [Heading::NextStep, Heading::Status, Heading::Rules, Heading::Decisions, Heading::Pending, Heading::Requests]
    {
        let line = format!("## {}\n", heading.title());
        assert_eq!(edit(&[(&line, "")]), (Edits::default(), vec![Warning::MissingHeading(heading)]));
    }
}

#[test]
fn a_moved_rule_stays_a_rule() {
    let standing = vec![Warning::StillStanding(texts(&["Use tabs in \\<pre> blocks."]))];
    for line in ["From A.\n", "## Status\n", "## Key decisions\n", "## Pending\n", "## Requests\n"] {
        let moved = edit(&[(TABS, ""), (line, &format!("{line}{TABS}\n"))]);
        assert_eq!(moved, (Edits::default(), standing.clone()), "{line}");
    }
    let (edits, warnings) = edit(&[(TABS, ""), ("> Half done.\n", &format!("> Half done.\n```\nNow\n{TABS}```\n"))]);
    assert_eq!((edits.revoked.len(), warnings), (0, standing));
}

#[test]
fn a_decision_can_be_made_a_rule() {
    let decision = "- Cursors, not offsets _(this task)_\n";
    let (edits, _) = edit(&[(decision, ""), ("## Rules\n", &format!("## Rules\n{decision}"))]);
    assert_eq!(edits, adding(&["Cursors, not offsets"]).0);
}

#[test]
fn what_is_added_around_a_rule_leaves_it_in_force() {
    assert_eq!(edit(&[(PUSH, "- Never push.\n  - not even tags\n")]), adding(&["Never push. not even tags"]));
    assert_eq!(edit(&[(PUSH, "- Never push.\nAsk first.\n")]), adding(&["Ask first."]));
    assert_eq!(edit(&[(TABS, &format!("{TABS}ask first\n"))]), adding(&["ask first"]));
    assert_eq!(edit(&[(PUSH, "### Git\n- Never push.\n- Rebase.\n")]), adding(&["Git: Rebase."]));
    assert_eq!(edit(&[(PUSH, "- [x] Never push.\n")]), adding(&[]));
    let grouped = edit(&[(PUSH, "- Git:\n  - Never push.\n")]);
    assert_eq!(grouped, (Edits::default(), vec![Warning::IdleLabels(texts(&["Git:"]))]));
}

#[test]
fn a_rule_that_goes_on_after_its_tag_is_rewritten() {
    let (edits, _) = edit(&[("main)_", "main)_ Not in YAML.")]);
    assert_eq!((edits.rules, edits.revoked.len()), (texts(&["Use tabs in \\<pre> blocks. Not in YAML."]), 1));
}

#[test]
fn an_open_fence_anywhere_revokes_and_adds_no_rule() {
    for (at, _) in PAGE.match_indices('\n') {
        let page = format!("{}\n```sh{}", &PAGE[..at], &PAGE[at..]);
        let (edits, _) = read(&page);
        assert_eq!((edits.revoked.len(), edits.rules, edits.brief.decisions), (0, vec![], vec![]), "{page}");
    }
}

#[test]
fn two_open_fences_hide_no_section_between_them() {
    let (edits, _) =
        edit(&[("## Goal\n", "## Goal\n```\n"), (PUSH, "- Ask.\n"), ("## Pending\n", "## Pending\n```\n")]);
    assert_eq!((edits.rules, edits.revoked), (texts(&["Ask."]), ["neverpush".into()].into()));
}

#[test]
fn a_page_that_is_cut_short_or_written_anew_revokes_nothing_and_says_so() {
    assert_eq!(read(PAGE.split("## Rules").next().unwrap()), (Edits::default(), vec![Warning::Incomplete(3)]));
    assert_eq!(read("## Rules\n- Never push.\n"), (Edits::default(), vec![Warning::Incomplete(2)]));
}

#[test]
fn a_line_under_a_generated_section_is_kept_as_a_note() {
    let (edits, _) = edit(&[("## Requests", "## Repository state\n- The stash has the fix.\n\n## Requests")]);
    assert_eq!(edits.notes, ["The stash has the fix."]);
}

proptest! {
    #[test]
    fn adding_lines_anywhere_revokes_nothing(
        additions in prop::collection::vec(
            (any::<prop::sample::Index>(), "( |  |- |1\\. |#|## |\\*\\*|_\\(|> |```|---|\\||:|\\.|Rules|Status|Old|word|é|📋){0,5}"),
            1..6,
        )
    ) {
        let mut lines: Vec<&str> = PAGE.lines().collect();
        for (at, line) in &additions {
            lines.insert(at.index(lines.len()), line);
        }
        let page = lines.join("\n");
        prop_assert!(read(&page).0.revoked.is_empty(), "{page}");
    }
}
