use super::*;

const RULES: &[&str] = &[
    "Use pnpm instead of npm.",
    "Also, never push to main.",
    "please don’t add comments everywhere",
    "From now on write the tests first",
    "Keep the public API unchanged.",
    "I'd rather have small functions.",
    "We don't use classes in this codebase.",
    "You must run the linter before you push.",
    "Stop adding emojis to the commit messages",
    "Can you please stop reformatting my files?",
    "leave the lock file alone",
    "I told you to put it under src/",
    "Ask me before you install anything.",
    "Respect the style and never rename public items.",
    "no emoji in the changelog",
    "we use poetry here, not pip",
    "No uses var, usa const.",
    "Nunca faça commit direto na main.",
    "N'utilise jamais de variables globales.",
    "Bitte keine neuen Abhängigkeiten.",
    "Non toccare la cartella dei test.",
    "Никогда не удаляй миграции.",
    "不要修改数据库结构。",
    "テストは必ず実行してください。",
    "main に直接 push しないで",
    "설정 파일은 수정하지 마세요.",
    "Jangan ubah skema database.",
];

const REMARKS: &[&str] = &[
    "I don't know why it fails.",
    "don't know, try it",
    "Never mind the job.",
    "It never finishes.",
    "the page loads but never shows the list",
    "The tests run and don't pass",
    "never seen that before",
    "Why do you always use a class?",
    "Should we use tabs instead of spaces?",
    "Add a banner that says \"never share your password\".",
    "Make sure the button is blue.",
    "keep going",
    "Check the schema before moving forward.",
    "Change the job so that from now on invoices go by mail.",
    "In the future, we may add coupons.",
    "Fix the bug where `always retry` loops.",
    "no, don't",
    "can we not read the id from the header?",
    "That is not what I told you to do.",
    "It writes to a new file (never replacing the old one).",
    "The list should never be empty but it is.",
    "Make the banner say: Never leave a candle burning.",
    "気にしないでください。",
    "El servidor nunca responde.",
    "Das passiert immer.",
    "这个函数总是返回空值。",
    "要不要加个测试",
    "ビルドが通らないです。",
];

fn texts(own: &str) -> Vec<String> {
    rules_in(own, &|_| false).into_iter().map(|rule| rule.text).collect()
}

fn reaches(own: &str) -> Vec<Reach> {
    rules_in(own, &|_| false).into_iter().map(|rule| rule.reach).collect()
}

#[test]
fn instructions_are_found_as_typed() {
    let missed: Vec<_> = RULES.iter().filter(|rule| texts(rule) != [**rule]).collect();
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn remarks_and_questions_are_not_rules() {
    let taken: Vec<_> = REMARKS.iter().filter(|remark| !texts(remark).is_empty()).collect();
    assert!(taken.is_empty(), "{taken:#?}");
}

#[test]
fn a_rule_is_its_own_sentence_unless_it_points_back() {
    assert_eq!(texts("Add a login page. Avoid jQuery. Thanks!"), ["Avoid jQuery."]);
    let text = "You changed the lock file. Never do that again.";
    assert_eq!(texts(text), [text]);
    for text in [
        "Zod has schemas for all of this. Avoid inventing our own.",
        "The vendor folder is generated. Never edit anything in there.",
        "Never do that again. You deleted my notes.",
    ] {
        assert_eq!(texts(text), [text]);
    }
    for rule in [
        "Never use moment, it is too large.",
        "Never use classes in this repo.",
        "Always keep files small and test them.",
    ] {
        assert_eq!(texts(&format!("Add a date picker. {rule}")), [rule]);
    }
    assert_eq!(reaches("Never do that again."), [Reach::Moment]);
    let list = "- Generated files:\n  - a.rs\n  - b.rs\n- Do not edit them by hand under any circumstances.";
    assert_eq!(texts(list), ["Generated files: Do not edit them by hand under any circumstances."]);
}

#[test]
fn a_list_takes_its_force_from_its_title() {
    let text = "Steps:\n- Add a page\n\n## Constraints\n- Python 3.9 only\nNever edit:\n1. vendor/\n\nThen:\n- Ship it";
    assert_eq!(texts(text), ["Python 3.9 only", "Never edit: vendor/"]);
}

#[test]
fn code_and_quotations_hold_no_rules() {
    assert!(texts("See:\n```\n# Never edit this file.\n```\n> Always wear a hat.").is_empty());
}

#[test]
fn reach_follows_the_words() {
    let table = [
        (
            Reach::Moment,
            &[
                "Don't commit yet.",
                "do not code, just outline it",
                "Don't forget to tag the release for the shop.",
                "No, use the other port instead",
                "Don't change any code, just explain.",
                "Never touch the schema in this PR.",
                "For this migration, never drop columns.",
                "Never touch the API until Kim is done.",
                "Never change the schema while you do the renaming.",
                "From now on in this chat keep the answers short.",
                "先不要提交",
                "No hagas commit todavía",
            ][..],
        ),
        (
            Reach::Task,
            &[
                "Use pnpm instead of npm.",
                "don't open a pull request for the typo",
                "The total should always be visible.",
                "Make sure you fix the case where the job never ends.",
                "Use the new SDK for all projects.",
            ],
        ),
        (
            Reach::Repository,
            &[
                "Never push until CI is green.",
                "Fix the cart, and always run the linter.",
                "From now on write the tests first",
                "Don't ever edit a migration.",
                "You should never skip the hooks.",
                "Secrets must never be logged.",
                "Nunca faça commit direto na main.",
            ],
        ),
        (Reach::User, &["In all my repos, sign your commits.", "Never add a co-author line in any of my projects."]),
    ];
    for (reach, rules) in table {
        for rule in rules {
            assert_eq!(reaches(rule), [reach], "{rule}");
        }
    }
    for text in [
        "Update the year of the licence for all my repos.",
        "Never mind, it's broken in all my repos anyway.",
        "Use sed to bump the year in all my repos.",
        "I use it in all my repos, but this one is tiny.",
        "Check which config we use in all my repos.",
        "Don't put business logic in any repository class.",
        "Use async methods in all repositories.",
    ] {
        assert!(!reaches(text).contains(&Reach::User), "{text}");
    }
}

#[test]
fn in_a_document_only_words_to_the_assistant_last() {
    let text = "# Export\nNever write more than a million rows.\n\nFrom now on keep specifications in docs/.";
    assert_eq!(reaches(text), [Reach::Moment, Reach::Repository]);
}

#[test]
fn a_correction_of_a_tool_that_was_just_run_lasts() {
    let lasts = |own: &str| rules_in(own, &|words| words == ["pip"]).iter().any(|rule| rule.reach.lasts());
    for own in ["use uv, not pip", "No, uv not pip!", "We use uv here instead of pip.", "Don't use pip.", "no, use uv"]
    {
        assert!(lasts(own), "{own}");
    }
    for own in [
        "Use black, not yapf.",
        "Use uv to install it.",
        "Use uv instead of pip this time.",
        "Use uv instead of pip for the docs.",
        "Don't run pip.",
        "The fault is in the lock file, not pip.",
        "Why not pip?",
    ] {
        assert!(!lasts(own), "{own}");
    }
}
