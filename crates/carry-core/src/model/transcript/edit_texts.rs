//! Holds the text of edits in bounded memory, and keeps out that of files of secrets.

use std::collections::VecDeque;
use std::sync::Arc;

use carry_redact::{Ends, Findings, Redactor, Start, shows_nameless_secret};

use super::change::{Change, Extent, Hunk};

/// Of one text, this many bytes are kept. It is some 6,000 lines of code.
const TEXT_BYTES: usize = 256 << 10;
/// Past this total the text of the oldest edits goes. It is some 2,000 edits.
const TOTAL_BYTES: usize = 2 << 20;
/// A reading that picks the edits that it wants has this many times the room.
const PICKED_FACTOR: usize = 16;

/// Whether the text of a change is worth keeping. The change has not been redacted.
pub(crate) type EditFilter = Arc<dyn Fn(&Change) -> bool + Send + Sync>;

struct HeldHunk {
    extent: Extent,
    old: Ends,
    new: Ends,
}

#[derive(Default)]
pub(super) struct EditTexts {
    /// The hunks of each change, oldest first.
    held: VecDeque<Box<[HeldHunk]>>,
    /// How many changes have lost their text, which is also the number of the first that has not.
    dropped: u32,
    bytes: usize,
    filter: Option<EditFilter>,
}

impl EditTexts {
    pub(super) fn filtered(filter: EditFilter) -> Self {
        Self { filter: Some(filter), ..Self::default() }
    }

    /// Takes the hunks out of `changes`, and notes the secrets that only a file's name gives away.
    pub(super) fn hold(&mut self, changes: &mut [Change], findings: &Findings) {
        let mut follows_secrets = false;
        for change in changes {
            let is_secret = is_file_of_secrets(&change.path) || (change.ends_move && follows_secrets);
            follows_secrets = is_secret;
            if change.hunks.is_empty() {
                continue;
            }
            for text in change.hunks.iter_mut().flat_map(|hunk| [&mut hunk.old, &mut hunk.new]) {
                if let std::borrow::Cow::Owned(masked) = findings.mask_file(&change.path, text) {
                    *text = masked;
                }
            }
            let is_wanted = self.filter.as_ref().is_none_or(|filter| filter(change));
            let hunks = std::mem::take(&mut change.hunks);
            let has_bare_setting = || Findings::is_settings_file(&change.path) && hunks.iter().any(is_bare_value);
            change.held = (is_wanted && !is_secret && !has_bare_setting()).then(|| self.keep(&hunks));
        }
    }

    fn keep(&mut self, hunks: &[Hunk]) -> u32 {
        let factor = if self.filter.is_some() { PICKED_FACTOR } else { 1 };
        let ends = |text| Ends::of(text, factor * TEXT_BYTES / 4 * 3, factor * TEXT_BYTES / 4);
        let hunks = hunks.iter().map(|it| HeldHunk { extent: it.extent, old: ends(&it.old), new: ends(&it.new) });
        let (hunks, number) = (Box::from_iter(hunks), self.dropped + self.held.len() as u32);
        // One edit that is larger than all the room must not push the others out.
        let hunks = if weight(&hunks) > factor * TOTAL_BYTES { Box::default() } else { hunks };
        self.bytes += weight(&hunks);
        self.held.push_back(hunks);
        while self.bytes > factor * TOTAL_BYTES
            && let Some(oldest) = self.held.pop_front()
        {
            self.bytes -= weight(&oldest);
            self.dropped += 1;
        }
        number
    }

    /// Frees the room that the text of `change` takes.
    pub(super) fn release(&mut self, change: &Change) {
        let place = change.held.and_then(|number| number.checked_sub(self.dropped));
        if let Some(held) = place.and_then(|place| self.held.get_mut(place as usize)) {
            self.bytes -= weight(&std::mem::take(held)) - weight(&[]);
        }
    }

    /// Gives `change` its hunks back, redacted.
    pub(super) fn restore(&self, change: &mut Change, redactor: &Redactor) {
        let place = change.held.take().and_then(|number| number.checked_sub(self.dropped));
        let held = place.and_then(|place| self.held.get(place as usize));
        // A reader may have learned the file's real name only from the call's result.
        let Some(held) = held.filter(|_| !is_file_of_secrets(&change.path)) else { return };
        let redact = |ends| redactor.redact_ends(ends).into_string();
        change.hunks = held.iter().map(|hunk| Hunk::new(hunk.extent, redact(&hunk.old), redact(&hunk.new))).collect();
        drop_replaced_secrets(change);
    }
}

fn weight(hunks: &[HeldHunk]) -> usize {
    let texts: usize = hunks.iter().map(|hunk| hunk.old.bytes() + hunk.new.bytes()).sum();
    size_of::<Box<[HeldHunk]>>() + size_of_val(hunks) + texts
}

/// Whether a hunk replaces a value without the name that would tell if it is a secret.
fn is_bare_value(hunk: &Hunk) -> bool {
    hunk.extent == Extent::Part && is_one_word(&hunk.new)
}

fn is_one_word(text: &str) -> bool {
    !text.trim().is_empty() && !text.trim().contains(['\n', '=', ' '])
}

/// Whether a redacted hunk may show a secret that no rule knows, since its name lies outside the hunk.
fn may_show_secret(hunk: &Hunk) -> bool {
    let shows_secret = |start| shows_nameless_secret(&hunk.old, &hunk.new, start);
    match hunk.extent {
        // A whole file has all its names, unless it holds nothing but the value.
        Extent::File => is_one_word(hunk.new.trim_end().trim_end_matches('=')) && shows_secret(Start::Line),
        Extent::Lines | Extent::Sketch => shows_secret(Start::Line),
        // A bare value that takes the place of a secret is one too, however it looks.
        Extent::Part => (is_bare_value(hunk) && hunk.old.contains("[REDACTED")) || shows_secret(Start::Anywhere),
    }
}

/// Drops the redacted text of a change that may still show a secret.
pub(super) fn drop_replaced_secrets(change: &mut Change) {
    if change.hunks.iter().any(may_show_secret) {
        change.hunks.clear();
    }
}

/// Whether a file's name says that any of its lines may be a secret, however it looks.
pub(crate) fn is_file_of_secrets(path: &str) -> bool {
    const ENDINGS: &str = ".env .envrc .dev.vars .pem .key .p8 .p12 .pfx .ppk .jks .keystore .secret .secrets .token \
        .tfvars .tfstate netrc .pgpass .npmrc .pypirc .htpasswd .vault_pass credentials kubeconfig";
    const STEMS: [&str; 7] = ["secret", "secrets", "credentials", "password", "passwords", "token", "creds"];
    const DATA: [&str; 7] = ["", "txt", "json", "yml", "yaml", "toml", "ini"];
    let mut parts = path.rsplit(['/', '\\']);
    let name = parts.next().unwrap_or_default().to_ascii_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    if ["example", "sample", "template", "dist", "pub"].contains(&extension) {
        return false;
    }
    let is_in_store = parts.any(|folder| ["secrets", ".secrets", ".ssh", ".gnupg", ".kube"].contains(&folder));
    ENDINGS.split(' ').any(|ending| name.ends_with(ending))
        || [".env.", ".env-", ".env_", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"]
            .iter()
            .any(|it| name.starts_with(it))
        || (DATA.contains(&extension) && (is_in_store || STEMS.contains(&stem)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Call, CallKind, ChangeKind, Conversation, EventKind, Session, Transcript};

    const SECRET: &str = concat!("blue", "heron", "77");

    fn edit(transcript: &mut Transcript, path: &str, hunk: Hunk) {
        let mut call = Call::new(CallKind::Edit, "edit", path);
        call.changes.push(Change::new(ChangeKind::Modified, path).with_hunks([hunk]));
        transcript.call(call);
    }

    fn new_texts(conversation: &Conversation) -> Vec<Option<&str>> {
        let calls = conversation.events.iter().filter_map(|event| match &event.kind {
            EventKind::Call(call) => Some(call.changes[0].hunks.first().map(|hunk| &*hunk.new)),
            _ => None,
        });
        calls.collect()
    }

    #[test]
    fn files_of_secrets_are_told_from_code_about_secrets() {
        for path in [".env", "a/.env.local", "prod.env", r"C:\k\TLS.KEY", "id_ed25519", "run/secrets/db", "token.txt"] {
            assert!(is_file_of_secrets(path), "{path}");
        }
        for path in [".env.example", "src/secrets/mod.rs", "token.rs", "id_rsa.pub", "env.py", "keys.md"] {
            assert!(!is_file_of_secrets(path), "{path}");
        }
    }

    #[test]
    fn no_secret_survives_in_the_text_of_an_edit() {
        let mut transcript = Transcript::new("", Session::default());
        edit(&mut transcript, ".env", Hunk::new(Extent::File, "", "PLAIN=orchard"));
        edit(&mut transcript, "db.yml", Hunk::new(Extent::Part, "old", "orchard"));
        edit(&mut transcript, "db.py", Hunk::new(Extent::File, "", format!("password = \"{SECRET}\"")));
        edit(&mut transcript, "db.py", Hunk::new(Extent::Part, SECRET, "orchard"));
        let conversation = transcript.redact(&Redactor::new());
        assert_eq!(new_texts(&conversation), [None, None, Some("password = \"[REDACTED:password]\""), None]);
        assert!(!format!("{conversation:?}").contains(SECRET));
    }

    #[test]
    fn a_credential_without_its_name_loses_its_text_and_ordinary_values_keep_theirs() {
        let random = ["kQ7zx9Rb", "Vw3nJq5T"].concat();
        let mut transcript = Transcript::new("", Session::default());
        for hunk in [
            Hunk::new(Extent::Part, "changeme", "orchard"),
            Hunk::new(Extent::Part, format!("\"{random}\""), "read(\"a\", 1)"),
            Hunk::new(Extent::Lines, "  value: old\n", format!("  value: {random}\n")),
            Hunk::new(Extent::Lines, "", format!("{}\n", random.repeat(4))),
            Hunk::new(Extent::File, "", format!("{random}==\n")),
            Hunk::new(Extent::Part, "5", "30"),
            Hunk::new(Extent::Part, "load_user", "fetch_user"),
        ] {
            edit(&mut transcript, "app.py", hunk);
        }
        let conversation = transcript.redact(&Redactor::new());
        assert_eq!(new_texts(&conversation), [None, None, None, None, None, Some("30"), Some("fetch_user")]);
    }

    #[test]
    fn a_secret_at_the_cut_of_a_long_text_is_masked() {
        let redactor = Redactor::new().with_patterns(&["ACME \\d+ \\d+".to_owned()]).unwrap();
        for shift in [2, 6, 10] {
            let text = format!("{}ACME 4711 4712{}", " ".repeat(TEXT_BYTES / 4 * 3 - shift), " ".repeat(TEXT_BYTES));
            let mut transcript = Transcript::new("", Session::default());
            edit(&mut transcript, "a.txt", Hunk::new(Extent::File, "", text));
            let conversation = transcript.redact(&redactor);
            let kept = new_texts(&conversation)[0].unwrap();
            assert!(kept.len() <= TEXT_BYTES + 32 && !kept.contains("4711") && !kept.contains("ACME"));
        }
    }

    #[test]
    fn the_oldest_texts_go_unless_the_reading_asks_for_them() {
        let fill = |mut transcript: Transcript| {
            edit(&mut transcript, "first", Hunk::new(Extent::File, "", "one"));
            for _ in 0..=TOTAL_BYTES / TEXT_BYTES {
                edit(&mut transcript, "large", Hunk::new(Extent::File, "", " ".repeat(TEXT_BYTES)));
            }
            edit(&mut transcript, "last", Hunk::new(Extent::File, "", "two"));
            let conversation = transcript.redact(&Redactor::without_rules());
            let texts = new_texts(&conversation);
            [texts[0], texts[texts.len() - 1]].map(|text| text.map(str::to_owned))
        };
        assert_eq!(fill(Transcript::new("", Session::default())), [None, Some("two".into())]);
        let picking = Transcript::new("", Session::default()).filtering_edits(Arc::new(|it| it.path == "first"));
        assert_eq!(fill(picking), [Some("one".into()), None]);
    }
}
