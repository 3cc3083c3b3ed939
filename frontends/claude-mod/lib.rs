//! carry's Claude Code mod as data. The mod's folder is this crate, so its files exist once and `cargo package` finds them.
//!
//! ```
//! assert!(carry_claude_mod::FILES.iter().any(|(path, _)| *path == "hooks/hooks.json"));
//! ```

macro_rules! embed {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!($path))),*] };
}

/// Each file's path within the mod's folder, written with `/`, and its text.
pub const FILES: &[(&str, &str)] = embed![
    ".claude-plugin/plugin.json",
    "hooks/auto.ts",
    "hooks/away.ts",
    "hooks/band.tsx",
    "hooks/brief.ts",
    "hooks/carry.ts",
    "hooks/commands.ts",
    "hooks/fill.ts",
    "hooks/handoff.ts",
    "hooks/hooks.json",
    "hooks/limits.ts",
    "hooks/prompt.ts",
    "hooks/register.ts",
    "hooks/report.ts",
    "hooks/say.ts",
    "hooks/state.ts",
    "hooks/suggestion.ts",
    "hooks/waiting.ts",
];

#[cfg(test)]
mod tests {
    #[test]
    fn every_module_is_embedded() {
        for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/hooks")).unwrap() {
            let path = format!("hooks/{}", entry.unwrap().file_name().display());
            let is_listed = super::FILES.iter().any(|(listed, _)| *listed == path);
            assert!(is_listed || path.contains("/."), "{path} is missing from FILES");
        }
    }

    #[test]
    fn the_plugin_has_the_version_of_the_crate() {
        let version = concat!(r#""version": ""#, env!("CARGO_PKG_VERSION"), '"');
        assert!(include_str!(".claude-plugin/plugin.json").contains(version));
    }
}
