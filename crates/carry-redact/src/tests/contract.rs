//! What every rule in the table must do.

use super::{Planted, assert_all, fill, redact};
use crate::secrets::RULES;

fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")
}

const SETTINGS: &[fn(&str) -> String] = &[
    |text| text.to_owned(),
    |text| format!("Try it with {text} and tell me."),
    |text| format!("It was {text}."),
    |text| format!("（見て）{text}、それから"),
    |text| format!("\"{text}\""),
    |text| format!("('{text}')"),
    |text| format!("- `{text}`\n"),
    |text| format!("```sh\n{text}\n```"),
    |text| format!("| one | {text} |"),
    |text| format!("one\n{text}\ntwo\n").replace('\n', "\r\n"),
    |text| format!("\x1b[1;32m{text}\x1b[0m"),
    |text| format!(r#"{{"out":"{}","code":0}}"#, escaped(text)),
    |text| escaped(&format!(r#"{{"out":"{}"}}"#, escaped(text))),
    |text| escaped(&format!("one\n{text}\ntwo")),
    |text| format!(r"\u001b[32m{}\u001b[0m", escaped(text)),
];

const FILE_SETTINGS: &[fn(&str) -> String] = &[
    |text| text.to_owned(),
    |text| format!("```\n{text}```"),
    |text| format!("one\n{text}two\n").replace('\n', "\r\n"),
];

#[test]
fn a_sample_is_masked_and_nothing_around_it() {
    assert_all(RULES.iter().flat_map(|rule| {
        let planted = Planted::new(rule.sample, 1);
        let settings = if rule.sample.ends_with('\n') { FILE_SETTINGS } else { SETTINGS };
        settings.iter().map(move |set| (redact(&set(&planted.text())), set(&planted.masked(rule.kind))))
    }));
}

#[test]
fn a_near_miss_and_a_mask_stay() {
    let texts = RULES.iter().flat_map(|rule| [fill(rule.near_miss, 1), Planted::new(rule.sample, 1).masked(rule.kind)]);
    assert_all(texts.flat_map(|text| SETTINGS.iter().map(move |set| (redact(&set(&text)), set(&text)))));
}

#[test]
fn a_colour_code_anywhere_in_a_sample_hides_nothing() {
    for rule in RULES {
        let planted = Planted::new(rule.sample, 2);
        let text = planted.text();
        for (at, _) in text.char_indices().take(48) {
            let got = redact(&format!("{}\x1b[01;31m\x1b[K{}", &text[..at], &text[at..]));
            assert_eq!(planted.trace_in(&got), None, "{got:?}");
        }
    }
}

#[test]
fn a_kind_is_lower_case_words() {
    for rule in RULES {
        assert!(rule.kind.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-'), "{}", rule.kind);
    }
}
