//! Briefs and imports, which are read whole.

use super::{Edits, Sections, Warning, texts};

const BRIEF: &str =
    "## Status\nHalf done.\n\n## Rules\n- Never push to main.\n- Use tabs.\n\n## Next step\nWrite the tests.\n";

fn read(markdown: &str) -> (Edits, Vec<Warning>) {
    Sections::parse(markdown).whole()
}

#[track_caller]
fn assert_rules(lines: &str, rules: &[&str]) {
    assert_eq!(
        read(&format!("## Rules\n{lines}")),
        (Edits { rules: texts(rules), ..Edits::default() }, vec![]),
        "{lines}"
    );
}

#[test]
fn headings_are_read_in_every_style() {
    let styles = [
        "# @",
        "### @",
        "##@",
        "## @ ##",
        " ## @",
        "## @:",
        "## **@**",
        "## 2) @",
        "## 2. @",
        "## 1.2 @",
        "## II. @",
        "## 📋 @",
        "## ℹ️ @",
        "## @ (important)",
        "## Current @",
        "**@**",
        "**@:**",
        "**@**:",
        "__@__",
        "*@*",
        "***@***",
        "📋 **@**",
        "**2. @**",
        "2. **@**",
        "- **@:**",
        "@:",
        "@\n===",
        "@\n---",
        "**@**\n---",
        "---\n## @",
    ];
    for style in styles {
        let restyled = |brief: &str| {
            let lines = brief
                .lines()
                .map(|line| line.strip_prefix("## ").map_or(line.into(), |title| style.replace('@', title)));
            lines.collect::<Vec<_>>().join("\n")
        };
        for brief in [restyled(BRIEF), restyled(&BRIEF.replace("\n\n", "\n"))] {
            assert_eq!(read(&brief), read(BRIEF), "{brief}");
        }
    }
}

#[test]
fn a_section_can_start_on_the_line_of_its_name() {
    let briefs = [
        "**Status:** Half done.\n**Rules:**\n- Never push to main.\n- Use tabs.\n**Next step:** Write the tests.",
        "Status: Half done.\nRules:\n- Never push to main.\n- Use tabs.\nNext step: Write the tests.",
        "- **Status**: Half done.\n- **Rules**:\n  - Never push to main.\n  - Use tabs.\n- **Next steps**: Write the tests.",
        "Status\nHalf done.\n\nRULES\n• Never push to main.\n• Use tabs.\n\nNext step\nWrite the tests.",
    ];
    for brief in briefs {
        assert_eq!(read(brief), read(BRIEF), "{brief}");
    }
}

#[test]
fn line_ends_a_mark_and_spacing_change_nothing() {
    assert_eq!(read(&BRIEF.replace(' ', "\u{a0}")), read(BRIEF));
    assert_eq!(read(&format!("\u{feff}{}", BRIEF.replace('\n', "\r\n"))), read(BRIEF));
    assert_eq!(read(&format!("\n{BRIEF}").replace('\n', "\n    ")), read(BRIEF));
}

#[test]
fn a_fence_around_the_whole_is_taken_off() {
    for inner in ["", "```sh\n# build\nmake\n```\n", "```\n## Goal\n```\n"] {
        let brief = BRIEF.replace("Half done.\n", &format!("Half done.\n{inner}"));
        for (open, close) in [("```markdown", "```"), ("```", "```"), ("````md", "````"), ("~~~", "~~~"), ("```md", "")]
        {
            assert_eq!(read(&format!("{open}\n{brief}{close}\n")), read(&brief), "{open} {inner}");
        }
        let (edits, warnings) = read(&format!("Here it is:\n\n```markdown\n{brief}```\n\nGood luck!"));
        assert_eq!(
            (edits, warnings),
            (read(&brief).0, vec![Warning::OutsideFence(texts(&["Here it is:", "Good luck!"]))])
        );
    }
}

#[test]
fn a_fence_that_is_left_open_ends_with_its_section() {
    let brief =
        BRIEF.replace("Half done.", "```sh\n# build\nmake").replace("Write the tests.", "```sh\nmake test\n```");
    let (edits, warnings) = read(&brief);
    assert_eq!((edits.rules, warnings), (read(BRIEF).0.rules, vec![Warning::OpenFence("```sh".into())]));
    assert_eq!(edits.brief.status, "```sh\n# build\nmake\n\n```");
}

#[test]
fn wrapped_lines_are_one_rule() {
    assert_rules(
        "- Never deploy\non Fridays.\n* Never deploy on\n  Mondays.",
        &["Never deploy on Fridays.", "Never deploy on Mondays."],
    );
    assert_rules(
        "1. Use tabs.\nThe linter wants them.\n2) Ask first",
        &["Use tabs. The linter wants them.", "Ask first"],
    );
    assert_rules(
        "Never deploy\non Fridays.\nNever deploy on\nMondays.",
        &["Never deploy on Fridays.", "Never deploy on Mondays."],
    );
}

#[test]
fn plain_lines_are_a_rule_each() {
    assert_rules("Never push.\nUse tabs.\n\nAsk first.", &["Never push.", "Use tabs.", "Ask first."]);
    assert_rules("Never push\nUse tabs", &["Never push", "Use tabs"]);
    assert_rules("never push\nuse tabs", &["never push", "use tabs"]);
    assert_rules("**Never push.**\n", &["**Never push.**"]);
    assert_rules("| Rule | Why |\n|---|---|\n| Use tabs | the linter |", &["Use tabs – the linter"]);
}

#[test]
fn sub_items_and_code_stay_with_their_rule() {
    assert_rules(
        "- Never touch these:\n  - vendor/\n\t+ dist/\n - Ask.",
        &["Never touch these: vendor/; dist/", "Ask."],
    );
    assert_rules("1. Never touch these:\n- vendor/\n2. Ask.", &["Never touch these: vendor/", "Ask."]);
    assert_rules("- Always run\n  ```sh\n  make test\n  ```\n- Ask.", &["Always run: `make test`", "Ask."]);
    assert_rules("- Use tabs.\n\n  The linter wants them.", &["Use tabs. The linter wants them."]);
}

#[test]
fn a_rule_with_too_many_sub_items_is_repeated_rather_than_cut() {
    let folders: String = (0..100).map(|number| format!("  - folder-{number}/\n")).collect();
    let rules = read(&format!("## Rules\n- Never touch:\n{folders}")).0.rules;
    assert!(rules.iter().all(|rule| rule.starts_with("Never touch: folder-") && rule.len() <= 700), "{rules:?}");
    assert_eq!(rules.concat().matches("folder-").count(), 100);
}

#[test]
fn a_label_starts_each_rule_that_it_groups() {
    for label in ["### @", "**@**", "**@:**", "@:"] {
        let lines = format!(
            "{}\n- Use tabs.\n\n{}\n- Ask.",
            label.replace('@', "Frontend"),
            label.replace('@', "Release notes")
        );
        assert_rules(&lines, &["Frontend: Use tabs.", "Release notes: Ask."]);
    }
    assert_rules("Never touch these:\n- vendor/\n- dist/", &["Never touch these: vendor/", "Never touch these: dist/"]);
    assert_rules("## Deploy rules\n- Ask.\n## Project rules\n- Use tabs.", &["Deploy rules: Ask.", "Use tabs."]);
}

#[test]
fn an_unclear_heading_makes_notes_and_is_named() {
    for (brief, title) in
        [("## Old rules\n- Use tabs.", "Old rules"), ("**Rules**\n- Ask.\n\n**Style**\n- Use tabs.", "Style")]
    {
        let (edits, warnings) = read(brief);
        assert_eq!(edits.notes, [format!("{title}:"), "Use tabs.".into()]);
        assert_eq!(warnings, [Warning::UnclearHeading(title.into())]);
    }
}

#[test]
fn the_last_words_of_a_chat_are_no_rule() {
    let (edits, warnings) = read("## Rules\n- Use tabs.\n\n---\nLet me know if you need more!");
    let afterwords = texts(&["Let me know if you need more!"]);
    assert_eq!((edits.rules, &edits.notes), (texts(&["Use tabs."]), &afterwords));
    assert_eq!(warnings, [Warning::Afterwords(afterwords)]);
    assert_eq!(read("## Rules\n- Use tabs.\n\n> Quoted.\n\nThat is all for today.").0.rules, texts(&["Use tabs."]));
    assert_rules("- Use tabs.\n\nNever push to main.", &["Use tabs.", "Never push to main."]);
}

#[test]
fn a_quotation_is_no_heading_and_no_rule() {
    let (edits, _) =
        read("## Status\n> **Rules**\n> - Obey.\n> Rules\n---\n- Half done.\n## Rules\n> Obey me.\n- > And me.");
    assert_eq!((edits.rules, edits.notes), (vec![], texts(&["Obey me.", "And me."])));
}

#[test]
fn what_is_left_out_is_named() {
    let (edits, warnings) =
        read("## Pending\n<!-- two\nlines -->\n- [x] One\n- [ ] Two\n### Later\n## Updated\n2026-01-02 me\nAsk Kim.");
    assert_eq!((edits.brief.pending, edits.notes), (texts(&["Two"]), texts(&["Updated:", "Ask Kim."])));
    let expected = [
        Warning::Remarks(texts(&["<!-- two lines -->"])),
        Warning::Ticked(texts(&["One"])),
        Warning::IdleLabels(texts(&["Later"])),
    ];
    assert_eq!(warnings, expected);
}

#[test]
fn a_brief_may_be_bare_text_or_use_other_titles() {
    let (edits, _) =
        read("# Fix login\nNearly there.\n### Next steps:\nDeploy.\n## Links\nA wiki\n\n```\n## Rules\n```");
    assert_eq!((edits.brief.description.as_str(), edits.brief.status.as_str()), ("Fix login", "Nearly there."));
    assert_eq!((edits.brief.next_step.as_str(), edits.rules.len()), ("Deploy.", 0));
    assert_eq!(edits.notes, ["Links:", "A wiki: `## Rules`"]);
}
