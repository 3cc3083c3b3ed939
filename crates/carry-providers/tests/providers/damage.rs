//! Session files as crashes, editors and other systems leave them.

use carry_core::Host;
use carry_providers::Registry;

use crate::support::{fixture, print_events, read_bytes, sessions};

/// Each provider with the lines of its recording, and the number of a line that holds a request of the user's.
fn recordings() -> impl Iterator<Item = (&'static str, Vec<String>, usize)> {
    let recordings = [
        ("claude", "claude-2.1.358", r#""kind":"human""#),
        ("codex", "codex-0.177.3", r#""UserMessage""#),
        ("copilot", "copilot-1.0.102", "Now add refunds"),
        ("gemini", "gemini-0.72.0", "Add discount codes"),
        ("qwen", "qwen-0.24.4", "Now add refunds"),
    ];
    recordings.into_iter().map(|(id, name, sign)| {
        let path = &sessions(id, &Host::new(fixture(name)))[0].session.locator.path;
        let lines: Vec<_> = std::fs::read_to_string(path).unwrap().lines().map(String::from).collect();
        let request = lines.iter().position(|line| line.contains(sign)).unwrap();
        (id, lines, request)
    })
}

#[test]
fn damage_that_destroys_nothing_changes_nothing() {
    for (id, lines, _) in recordings() {
        let clean = print_events(&read_bytes(id, lines.join("\n")));
        for (name, content) in [
            ("CRLF", lines.join("\r\n")),
            ("CR", lines.join("\r")),
            ("BOM", format!("\u{feff}{}\n", lines.join("\n"))),
            ("glued", lines.concat()),
            ("NUL padding", lines.join("\n\0\0\0\0")),
            ("blank lines", lines.join("\n \n\n")),
            (
                "fields of other types",
                lines.join("\n").replace(r#""cwd":"#, r#""origin_":1,"data":7,"info":[{}],"cwd":"#),
            ),
        ] {
            assert_eq!(print_events(&read_bytes(id, content)), clean, "{id}: {name}");
        }
    }
}

#[test]
fn a_torn_record_is_counted_and_the_one_glued_to_it_is_kept() {
    for (id, mut lines, request) in recordings() {
        let clean = read_bytes(id, lines.join("\n"));
        lines[request] = format!("{}{}", &lines[request][..150], lines[request]);
        lines.push(lines[request][..90].to_owned());
        let torn = read_bytes(id, lines.join("\n"));
        assert_eq!((torn.events, torn.skipped.damaged), (clean.events, 2), "{id}");
    }
}

#[test]
fn a_broken_character_costs_only_itself() {
    for (id, lines, _) in recordings() {
        let content = lines.join("\n");
        let expected = print_events(&read_bytes(id, content.replace("discount", "dis\u{fffd}count")));
        let pieces: Vec<_> = content.split("discount").map(str::as_bytes).collect();
        for broken in [&br"dis\ud83dcount"[..], b"dis\xffcount"] {
            assert_eq!(print_events(&read_bytes(id, pieces.join(broken))), expected, "{id}");
        }
    }
}

#[test]
fn an_unknown_record_is_counted_by_its_type() {
    for (id, lines, _) in recordings() {
        let unknown = read_bytes(id, lines.join("\n") + "\n{\"type\":\"hologram\"}").skipped.unknown;
        assert_eq!(Vec::from_iter(unknown), [("hologram".to_owned(), 1)], "{id}");
    }
}

#[test]
fn utf16_is_not_recognized() {
    for (id, lines, _) in recordings() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, lines.join("\n").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
        let registry = Registry::builtin();
        assert_eq!(registry.get(id).unwrap().source().unwrap().recognize(&Host::new("/none"), file.path()), None);
    }
}
