//! Hashes for ids, and file names for branches, sessions and titles.

use sha2::{Digest, Sha256};

/// Names that Windows keeps for devices, whatever follows their first dot.
const DEVICES: [&str; 4] = ["con", "prn", "aux", "nul"];

/// The first `length` hex digits of a hash of `parts`. Stored ids are made with it, so it cannot change.
pub(crate) fn hash(parts: &[&str], length: usize) -> String {
    let digest = parts.iter().fold(Sha256::new(), |hash, part| hash.chain_update(part).chain_update([0])).finalize();
    digest.iter().take(length.div_ceil(2)).map(|byte| format!("{byte:02x}")).collect()
}

/// A file name that no other `name` gets, on file systems that ignore case too: `feature/x` is `feature__x`.
/// A name that cannot be written so plainly gets a hash after `~`, which no plain name holds.
pub(crate) fn file_name(name: &str) -> String {
    let stem = name.split('.').next().unwrap_or_default();
    let is_device =
        DEVICES.contains(&stem) || (stem.len() == 4 && (stem.starts_with("com") || stem.starts_with("lpt")));
    let is_plain = (1..=80).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_./".contains(&byte))
        && !["__", "_/", "/_", "//"].iter().any(|ambiguous| name.contains(ambiguous))
        && !(name.starts_with('.') || name.ends_with('.') || is_device);
    if is_plain { name.replace('/', "__") } else { format!("{}~{}", slug(name), hash(&[name], 12)) }
}

/// The words of `text` in lower case, joined by `-`, in at most 60 bytes.
pub(crate) fn slug(text: &str) -> String {
    let lower = text.to_lowercase().replace(['\'', '’'], "");
    let words: Vec<&str> = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let slug = words.join("-");
    match slug.len() {
        0 => "untitled".to_owned(),
        1..=60 => slug,
        _ => {
            let start = &slug[..slug.floor_char_boundary(61)];
            start.rsplit_once('-').map_or(&slug[..slug.floor_char_boundary(60)], |(words, _)| words).to_owned()
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn distinct_names_get_distinct_safe_files() {
        let (long, longer) = ("x".repeat(300), "x".repeat(301));
        let names = [
            "a/b", "a__b", "a_/b", "a/_b", "A/b", "a.b", "..", "../../x", "", "返金", "é", "e\u{301}", "nul", "a.",
            &long, &longer,
        ];
        let files: HashSet<String> = names.iter().map(|name| file_name(name).to_lowercase()).collect();
        assert_eq!(files.len(), names.len());
        assert!(
            files
                .iter()
                .all(|file| file.len() < 100 && !file.contains(['/', '\\']) && !file.starts_with('.') && file != "nul")
        );
        assert_eq!(file_name("feature/payments"), "feature__payments");
    }

    #[test]
    fn the_hash_is_part_of_the_format() {
        assert_eq!(hash(&["a"], 8), "ffe9aaea");
    }
}
