//! Gives each changed file one spelling. The paths are another system's, so `std::path` cannot help.

fn is_separator(c: char) -> bool {
    c == '/' || c == '\\'
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
}

pub(super) fn is_absolute(path: &str) -> bool {
    path.starts_with(is_separator) || path.starts_with("~/") || has_drive(path)
}

/// Whether two spellings can name one file: the shorter is how the longer ends.
pub(super) fn may_be_same(a: &str, b: &str) -> bool {
    a.rsplit(is_separator).zip(b.rsplit(is_separator)).take_while(|(a, b)| *a != "." && *b != ".").all(|(a, b)| a == b)
}

/// Makes `path` absolute, and resolves its `.` and `..`.
pub(super) fn anchor(path: &mut String, cwd: &str) {
    let separator = if cwd.contains('\\') && !cwd.starts_with('/') { "\\" } else { "/" };
    if !is_absolute(path) {
        *path = format!("{}{separator}{path}", cwd.trim_end_matches(is_separator));
    }
    if path.split(is_separator).any(|part| part == "." || part == "..") {
        let mut parts = Vec::new();
        for part in path.split(is_separator) {
            match part {
                "." => {}
                ".." => parts.truncate(parts.len().saturating_sub(1).max(1)),
                _ => parts.push(part),
            }
        }
        *path = parts.join(separator);
    }
}

/// Writes a redacted Windows path, `.\src\a.rs`, as git does.
pub(super) fn use_forward_slashes(path: &mut String) {
    if path.contains('\\') && !path.starts_with('/') {
        *path = path.replace('\\', "/");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_paths_are_resolved_in_the_sessions_own_style() {
        for (path, cwd, expected) in [
            ("src/a.rs", "/w/p/", "/w/p/src/a.rs"),
            ("./../q/a.rs", "/w/p", "/w/q/a.rs"),
            ("/etc/hosts", "/w/p", "/etc/hosts"),
            ("../../../../a", "/w/p", "/a"),
            (r".\src\a.rs", r"C:\w\p", r"C:\w\p\src\a.rs"),
            (r"D:\a.rs", r"C:\w\p", r"D:\a.rs"),
        ] {
            let mut path = path.to_owned();
            anchor(&mut path, cwd);
            assert_eq!(path, expected);
        }
    }
}
