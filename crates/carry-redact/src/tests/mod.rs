mod context;
mod contract;
mod conversation;
mod examples;
mod fragments;
mod known;
mod paths;
mod properties;

use std::sync::LazyLock;

use regex::Regex;

/// A text made from a sample in the notation of [`crate::secrets::Rule::sample`].
#[derive(Debug)]
struct Planted {
    before: String,
    secret: String,
    after: String,
}

impl Planted {
    fn new(sample: &str, seed: u64) -> Self {
        let text = fill(sample, seed);
        let (before, rest) = text.split_once('«').unwrap_or(("", &text));
        let (secret, after) = rest.split_once('»').unwrap_or((rest, ""));
        Self { before: before.to_owned(), secret: secret.to_owned(), after: after.to_owned() }
    }

    fn text(&self) -> String {
        format!("{}{}{}", self.before, self.secret, self.after)
    }

    fn masked(&self, kind: &str) -> String {
        format!("{}[REDACTED:{kind}]{}", self.before, self.after)
    }

    /// Eight characters in a row from a random part of the secret, if `text` has them.
    fn trace_in(&self, text: &str) -> Option<&str> {
        let random = self
            .secret
            .split(|letter: char| !letter.is_ascii_alphanumeric())
            .filter(|part| part.contains(char::is_numeric));
        random.flat_map(|part| (8..=part.len()).map(move |end| &part[end - 8..end])).find(|piece| text.contains(piece))
    }
}

fn fill(sample: &str, mut seed: u64) -> String {
    static SLOTS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{([ahud])([0-9]+)\}").unwrap());
    let filled = SLOTS.replace_all(sample, |slot: &regex::Captures| {
        let all = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
        let alphabet: &[u8] = match &slot[1] {
            "a" => all,
            "u" => &all[..36],
            "d" => &all[..10],
            _ => b"0123456789abcdef",
        };
        let mut pick = || {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            char::from(alphabet[(seed >> 33) as usize % alphabet.len()])
        };
        (0..slot[2].parse().unwrap()).map(|_| pick()).collect::<String>()
    });
    filled.into_owned()
}

fn redact(text: &str) -> String {
    crate::Redactor::new().redact(text).into_string()
}

/// `text` with each mask as `«»`, whatever its kind.
fn marked(text: &str) -> String {
    static MASKS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\[REDACTED:[a-z-]+\]").unwrap());
    MASKS.replace_all(text, "«»").into_owned()
}

/// Requires that `redact` masks just what each sample has in `«»`, with several fillings of its random parts.
fn assert_marked(samples: &[&str], redact: impl Fn(&str) -> String) {
    static SECRETS: LazyLock<Regex> = LazyLock::new(|| Regex::new("«[^»]*»").unwrap());
    let texts =
        samples.iter().flat_map(|sample| (1..=if sample.contains('{') { 5 } else { 1 }).map(|seed| fill(sample, seed)));
    assert_all(
        texts.map(|text| {
            (marked(&redact(&text.replace(['«', '»'], ""))), SECRETS.replace_all(&text, "«»").into_owned())
        }),
    );
}

/// Fails with every case that went wrong, not only the first.
fn assert_all(cases: impl IntoIterator<Item = (String, String)>) {
    let wrong = cases.into_iter().filter(|(got, wanted)| got != wanted);
    let wrong: Vec<_> = wrong.map(|(got, wanted)| format!("   got {got:?}\nwanted {wanted:?}")).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
