//! Installing and uninstalling, over settings files as people keep them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use carry_core::Host;
use carry_core::integration::{Part, Scope, Setup};
use carry_providers::{FileOutcome, Installer, Registry};
use serde_json::{Value, json};

const CLAUDE: &str = ".claude/settings.json";
const CODEX_HOOKS: &str = ".codex/hooks.json";
const CODEX_CONFIG: &str = ".codex/config.toml";

struct Home(tempfile::TempDir);

impl Home {
    fn with(files: &[(&str, &str)]) -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        fs::create_dir(home.path("shop")).unwrap();
        for (name, text) in files {
            home.write(name, text);
        }
        home
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    fn edit(&self, name: &str, change: impl FnOnce(&mut Value)) {
        let mut value = self.json(name);
        change(&mut value);
        self.write(name, &format!("{value:#}"));
    }

    fn setup(&self, program: &str, scope: Scope) -> Setup {
        Setup::new(Host::new(self.0.path()), program, self.path("shop"), scope)
    }

    fn installer_of(&self, id: &str, program: &str, scope: Scope) -> Installer {
        Installer::new(Registry::builtin().get(id).unwrap().integration().unwrap(), &self.setup(program, scope))
    }

    fn installer(&self, id: &str) -> Installer {
        self.installer_of(id, "/opt/my tools/carry", Scope::User)
    }

    fn on_windows(&self, id: &str, program: &str) -> Installer {
        let mut setup = self.setup(program, Scope::User);
        setup.windows = true;
        Installer::new(Registry::builtin().get(id).unwrap().integration().unwrap(), &setup)
    }

    /// Every folder, and every file with its bytes.
    fn tree(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        fn walk(folder: &Path, tree: &mut BTreeMap<PathBuf, Option<Vec<u8>>>) {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() {
                    walk(&path, tree);
                }
                tree.insert(path.clone(), fs::read(path).ok());
            }
        }
        let mut tree = BTreeMap::new();
        walk(self.0.path(), &mut tree);
        tree
    }
}

/// The ids of all that carry can be installed in.
fn assistants() -> Vec<String> {
    let registry = Registry::builtin();
    let hookable = registry.providers().iter().filter(|provider| provider.integration().is_some());
    hookable.map(|provider| provider.id().to_owned()).collect()
}

fn group(command: &str) -> Value {
    json!({"hooks": [{"type": "command", "command": command}]})
}

#[test]
fn twice_changes_nothing_and_uninstalling_leaves_no_trace() {
    for scope in [Scope::User, Scope::Project] {
        let home = Home::with(&[]);
        let before = home.tree();
        let installer = |id: &String| home.installer_of(id, "/opt/my tools/carry", scope).with_extra("mod");
        let installers = Vec::from_iter(assistants().iter().map(installer));
        for installer in &installers {
            assert_eq!(installer.installed().unwrap(), []);
            assert!(installer.install().unwrap().iter().all(|file| file.outcome == FileOutcome::Created));
            assert_eq!(installer.installed().unwrap(), installer.parts());
        }
        let installed = home.tree();
        for installer in &installers {
            assert_eq!(installer.install().unwrap(), []);
        }
        assert_eq!(home.tree(), installed);

        for installer in &installers {
            assert_ne!(installer.uninstall().unwrap(), []);
        }
        for installer in &installers {
            assert_eq!(installer.uninstall().unwrap(), []);
        }
        assert_eq!(home.tree(), before);
    }
}

#[test]
fn a_dry_run_reports_the_same_and_writes_nothing() {
    let home = Home::with(&[(CLAUDE, "{}")]);
    let before = home.tree();
    let planned = home.installer("claude").dry_run(true).install().unwrap();
    assert_eq!(home.tree(), before);
    assert_eq!(home.installer("claude").install().unwrap(), planned);
}

#[test]
fn every_layout_gets_its_bytes_back() {
    let json = [
        "",
        "{}",
        "// only a comment\n",
        r#"{"a":1.50,"hooks":{"Stop":[]}}"#,
        "\u{feff}{\r\n\t// mine\r\n\t\"z\": 1,\r\n\t\"a\": \"返金\" /* too */\r\n}\r\n",
        "{\n  \"hooks\": {},\r\n  \"hooks\": {\"Stop\": [{\"hooks\": []}]}\n}",
    ];
    let toml = [
        "",
        "model = \"x\"",
        "\u{feff}# mine\r\n[mcp_servers.a]\r\ncommand = 'a'\r\n\r\n[tui]\r\n# theme = 'x'\r\n",
        "mcp_servers = { a = { command = 'a' } }\n",
        "mcp_servers.a.command = 'a'\n# end",
    ];
    let cases =
        json.map(|text| ("claude", CLAUDE, text)).into_iter().chain(toml.map(|text| ("codex", CODEX_CONFIG, text)));
    for (id, file, text) in cases {
        let home = Home::with(&[(file, text)]);
        home.installer(id).install().unwrap();
        let installed = home.read(file);
        assert!(
            home.installer(id).installed().unwrap().starts_with(&[Part::Hooks, Part::Command, Part::Mcp]),
            "{installed}"
        );
        for kept in
            ["\u{feff}", "// mine", "/* too */", "1.50", "# mine", "# end", "[tui]\r\n# theme", "only a comment"]
        {
            assert_eq!(installed.contains(kept), text.contains(kept), "{kept:?} in {installed}");
        }
        if text.ends_with("\r\n") {
            assert_eq!(installed.matches('\n').count(), installed.matches("\r\n").count());
        }
        home.installer(id).uninstall().unwrap();
        assert_eq!(home.read(file), text);
    }
}

#[test]
fn a_file_that_does_not_parse_stops_everything_and_its_line_is_named() {
    for (id, file, text, reason) in [
        ("claude", CLAUDE, "{\n  \"deny\": [\"rm\"],\n}\n", "line 2"),
        ("claude", ".claude.json", "{\n\n  \"a\": 1\n  \"b\": 2\n}", "line 3"),
        ("claude", CLAUDE, "[]", "does not hold an object"),
        ("qwen", ".qwen/settings.json", r#"{"hooks": {"Stop": "x"}}"#, "`hooks.Stop` is not a list"),
        ("codex", CODEX_CONFIG, "a = 1\nkey = private words\n", "line 2"),
        ("codex", CODEX_CONFIG, "mcp_servers = 1\n", "`mcp_servers` is not a table"),
    ] {
        let home = Home::with(&[(file, text)]);
        let before = home.tree();
        let error = home.installer(id).install().unwrap_err().to_string();
        assert!(error.contains(reason) && !error.contains("private"), "{error}");
        assert_eq!(home.tree(), before);
    }
}

#[test]
fn opencode_may_have_trailing_commas() {
    let file = ".config/opencode/opencode.jsonc";
    let home = Home::with(&[(file, "{\n  \"theme\": \"dark\",\n}\n")]);
    home.installer("opencode").install().unwrap();
    assert!(home.read(file).contains("\"carry\"") && !home.path(".config/opencode/opencode.json").exists());
}

#[test]
fn what_others_add_before_and_after_survives_even_without_the_receipts() {
    for has_receipts in [true, false] {
        let theirs = json!({"hooks": {"Stop": [group("other hook claude")]}});
        let home = Home::with(&[(CLAUDE, &theirs.to_string())]);
        home.installer("claude").install().unwrap();
        assert_eq!(home.json(CLAUDE)["hooks"]["Stop"][0], group("other hook claude"));
        home.edit(CLAUDE, |settings| {
            settings["model"] = json!("opus");
            settings["hooks"]["SessionEnd"][0]["hooks"].as_array_mut().unwrap().push(json!({"command": "bell"}));
        });
        if !has_receipts {
            home.write(".local/share/carry/installed.json", "{ damaged");
        }
        home.installer("claude").uninstall().unwrap();
        let hooks = json!({"Stop": [group("other hook claude")], "SessionEnd": [{"hooks": [{"command": "bell"}]}]});
        assert_eq!(home.json(CLAUDE), json!({"model": "opus", "hooks": hooks}));
        assert!(!home.path(".claude/commands/compact-all.md").exists());
    }
}

#[test]
fn codex_hooks_keep_their_positions_and_its_config_keeps_later_changes() {
    let home = Home::with(&[(CODEX_CONFIG, "model = 'x'\n# effort = 'high'\n")]);
    home.installer("codex").install().unwrap();
    home.edit(CODEX_HOOKS, |file| file["hooks"]["Stop"].as_array_mut().unwrap().push(group("bell")));
    home.write(CODEX_CONFIG, &format!("top = 1\n{}", home.read(CODEX_CONFIG)));
    home.installer("codex").uninstall().unwrap();
    assert_eq!(home.json(CODEX_HOOKS), json!({"hooks": {"Stop": [{"hooks": []}, group("bell")]}}));
    assert_eq!(home.read(CODEX_CONFIG), "top = 1\nmodel = 'x'\n# effort = 'high'\n");
}

#[test]
fn a_program_that_moved_is_followed_in_place() {
    let home = Home::with(&[(CLAUDE, "{ }")]);
    let before = home.tree();
    for id in &assistants() {
        home.installer(id).with_extra("mod").install().unwrap();
        let moved = home.installer_of(id, "/new/carry", Scope::User);
        assert!(!moved.installed().unwrap().contains(&Part::Hooks));
        assert!(moved.install().unwrap().iter().all(|file| file.outcome == FileOutcome::Updated));
    }
    assert!(home.tree().into_values().flatten().all(|bytes| !String::from_utf8(bytes).unwrap().contains("my tools")));
    assert_eq!(home.json(CLAUDE)["hooks"]["Stop"].as_array().unwrap().len(), 1);
    for id in &assistants() {
        home.installer(id).uninstall().unwrap();
    }
    assert_eq!(home.tree(), before);
}

#[test]
fn on_windows_a_path_with_a_space_is_written_for_the_shell_that_each_client_uses() {
    let either = "C:/Users/'Pat Doe/carry.exe'";
    let (powershell, cmd) = ("& 'C:/Users/Pat Doe/carry.exe'", r#""C:/Users/Pat Doe/carry.exe""#);
    for (id, file, call) in [
        ("claude", CLAUDE, either),
        ("qwen", ".qwen/settings.json", either),
        ("grok", ".grok/hooks/carry.json", either),
        ("cursor", ".cursor/hooks.json", either),
        ("codex", CODEX_HOOKS, powershell),
        ("gemini", ".gemini/settings.json", powershell),
        ("copilot", ".copilot/hooks/carry.json", powershell),
        ("copilot-chat", ".copilot/hooks/carry-chat.json", powershell),
        ("droid", ".factory/settings.json", cmd),
        ("antigravity", ".gemini/config/hooks.json", &format!("powershell -NoProfile -Command {either}")),
    ] {
        let home = Home::with(&[]);
        home.on_windows(id, r"C:\Users\Pat Doe\carry.exe").install().unwrap();
        assert!(home.read(file).contains(&json!(format!("{call} hook {id}")).to_string()), "{}", home.read(file));
        assert_eq!(home.read(file).contains(r#""shell": "powershell""#), id == "qwen");

        home.on_windows(id, r"C:\bin\carry.exe").install().unwrap();
        assert!(!home.read(file).contains("Pat Doe"), "{}", home.read(file));
    }
    let home = Home::with(&[]);
    home.on_windows("qwen", r"C:\bin\carry.exe").install().unwrap();
    assert!(!home.read(".qwen/settings.json").contains("powershell"));
}

#[test]
fn on_windows_hooks_that_were_quoted_for_another_shell_are_upgraded_in_place_and_uninstalled() {
    let program = r"C:\Users\Pat O'Neil\carry.exe";
    let (posix, cmd) = (r"'C:/Users/Pat O'\''Neil/carry.exe'", r#""C:/Users/Pat O'Neil/carry.exe""#);
    for (id, file, list, call) in [
        ("claude", CLAUDE, "hooks", posix),
        ("qwen", ".qwen/settings.json", "hooks", cmd),
        ("grok", ".grok/hooks/carry.json", "hooks", "& 'C:/Users/Pat O''Neil/carry.exe'"),
        ("antigravity", ".gemini/config/hooks.json", "carry", cmd),
    ] {
        let fresh = Home::with(&[]);
        fresh.on_windows(id, program).install().unwrap();
        let hook = json!({"type": "command", "command": format!("{call} hook {id}"), "timeout": 30});
        let item = if id == "antigravity" { hook } else { json!({"hooks": [hook]}) };
        let earlier = json!({"mine": 1, list: {"Stop": [item]}}).to_string();

        for upgrades in [true, false] {
            let home = Home::with(&[(file, &earlier)]);
            if upgrades {
                home.on_windows(id, program).install().unwrap();
                assert_eq!(home.json(file)[list], fresh.json(file)[list]);
                assert_eq!(home.on_windows(id, program).install().unwrap(), []);
            }
            home.on_windows(id, program).uninstall().unwrap();
            assert_eq!(home.json(file), json!({"mine": 1}), "{id}");
        }
    }
}

#[test]
fn on_windows_gemini_trusts_a_folder_whatever_its_case() {
    let home = Home::with(&[]);
    let mut setup = Setup::new(Host::new(home.path("")), "carry", home.path("Shop"), Scope::User);
    setup.windows = true;
    let rules = json!({setup.project.display().to_string().to_lowercase(): "TRUST_FOLDER"});
    home.write(".gemini/trustedFolders.json", &rules.to_string());
    assert_eq!(Registry::builtin().get("gemini").unwrap().integration().unwrap().trust_step(&setup), None);
}

#[test]
fn the_users_own_command_and_server_are_left_alone() {
    let servers = r#"{"mcpServers": {"carry": {"command": "my-wrapper"}}}"#;
    let home = Home::with(&[(".claude/commands/compact-all.md", "Mine."), (".claude.json", servers)]);
    let before = home.tree();
    let mut reports = home.installer("claude").install().unwrap();
    reports.retain(|file| file.outcome == FileOutcome::Kept);
    assert_eq!(reports.iter().map(|file| file.parts[0]).collect::<Vec<_>>(), [Part::Command, Part::Mcp]);
    assert_eq!(home.read(".claude.json"), servers);
    home.installer("claude").uninstall().unwrap();
    assert_eq!(home.tree(), before);
}

#[test]
fn the_mod_comes_only_when_asked_for_and_goes_with_what_the_client_made_in_it() {
    let home = Home::with(&[]);
    home.installer("claude").install().unwrap();
    assert!(!home.path(".claude/skills").exists());
    home.installer("claude").with_extra("mod").install().unwrap();
    home.write(".claude/skills/carry/.claude-plugin/types/index.d.ts", "");
    home.write(".claude/skills/carry/tsconfig.json", "{}");
    home.installer("claude").uninstall().unwrap();
    assert!(!home.path(".claude").exists());
}

#[test]
fn hooks_that_a_client_has_switched_off_are_a_step_left() {
    for (id, file, text, named) in [
        ("claude", "shop/.claude/settings.json", r#"{"disableAllHooks": true}"#, "disableAllHooks"),
        ("qwen", ".qwen/settings.json", r#"{"disableAllHooks": true}"#, "disableAllHooks"),
        ("gemini", ".gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#, "hooksConfig"),
        ("gemini", "shop/.gemini/settings.json", r#"{"hooksConfig": {"disabled": ["carry"]}}"#, "hooksConfig"),
        ("codex", ".codex/config.toml", "[features]\nhooks = false\n", "[features]"),
    ] {
        let setup = |home: &Home| home.setup("carry", Scope::User);
        let step = |home| Registry::builtin().get(id).unwrap().integration().unwrap().trust_step(&setup(&home));
        assert!(step(Home::with(&[(file, text)])).unwrap().contains(named), "{id}");
        assert!(!step(Home::with(&[])).unwrap_or_default().contains(named), "{id}");
    }
}

#[test]
fn gemini_needs_the_folder_trusted() {
    let home = Home::with(&[]);
    let is_trusted = |rules: &[(&str, &str)]| {
        let rules: Value = rules.iter().map(|(path, rule)| (home.path(path).display().to_string(), *rule)).collect();
        home.write(".gemini/trustedFolders.json", &rules.to_string());
        let setup = home.setup("carry", Scope::User);
        Registry::builtin().get("gemini").unwrap().integration().unwrap().trust_step(&setup).is_none()
    };
    assert!(is_trusted(&[("shop", "TRUST_FOLDER")]) && is_trusted(&[("other", "TRUST_PARENT")]));
    assert!(
        !is_trusted(&[("other", "TRUST_FOLDER")]) && !is_trusted(&[("", "TRUST_FOLDER"), ("shop", "DO_NOT_TRUST")])
    );
}

#[cfg(unix)]
#[test]
fn links_and_modes_survive_and_a_read_only_file_is_refused() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let home = Home::with(&[("dotfiles/claude.json", "{}\n"), (".claude/keep", "")]);
    let set_mode =
        |mode| fs::set_permissions(home.path("dotfiles/claude.json"), PermissionsExt::from_mode(mode)).unwrap();
    symlink("../dotfiles/claude.json", home.path(CLAUDE)).unwrap();
    set_mode(0o444);
    assert!(home.installer("claude").install().unwrap_err().to_string().contains("read-only"));

    set_mode(0o640);
    for (step, has_hooks) in [(Installer::install as fn(&_) -> _, true), (Installer::uninstall, false)] {
        step(&home.installer("claude")).unwrap();
        assert_eq!(home.read("dotfiles/claude.json").contains("hook claude"), has_hooks);
        assert!(home.path(CLAUDE).is_symlink());
        assert_eq!(fs::metadata(home.path(CLAUDE)).unwrap().permissions().mode() & 0o777, 0o640);
    }
}

#[test]
fn a_users_wrapper_script_is_not_taken_for_carry() {
    let settings = json!({"hooks": {"Stop": [group("/opt/bin/carry.sh hook claude")]}}).to_string();
    let home = Home::with(&[(CLAUDE, &settings)]);
    home.installer("claude").install().unwrap();
    assert!(home.read(CLAUDE).contains("carry.sh"));
    home.installer("claude").uninstall().unwrap();
    assert_eq!(home.read(CLAUDE), settings);
}

#[test]
fn opencodes_entry_is_removed_from_the_file_that_it_was_put_in() {
    let file = ".config/opencode/opencode.jsonc";
    let home = Home::with(&[(file, "{}")]);
    home.installer("opencode").install().unwrap();
    home.write(".config/opencode/opencode.json", "{}");
    home.installer("opencode").uninstall().unwrap();
    assert_eq!(home.read(file), "{}");
}

#[test]
fn the_users_own_hooks_and_servers_in_lists_of_toml_and_yaml_stay() {
    let (kimi, config) = (".kimi-code/config.toml", ".continue/config.yaml");
    let hooks = "model = 'k2' # fast\r\n\r\n[[hooks]]\r\nevent = 'Stop'\r\ncommand = 'bell'\r\n";
    let servers = "name: Mine # at work\nmcpServers:\n  - name: files\n    command: serve\nmodels: []\n";
    let home = Home::with(&[(kimi, hooks), (config, servers)]);
    let before = home.tree();
    let both = || ["kimi", "continue"].map(|id| home.installer(id));

    for installer in both() {
        installer.install().unwrap();
        assert_eq!(installer.installed().unwrap(), installer.parts());
    }
    assert!(home.read(kimi).starts_with(hooks) && home.read(kimi).contains("hook kimi"));
    assert!(home.read(config).contains("  - name: files\n    command: serve\n") && home.read(config).contains("carry"));
    both().iter().for_each(|installer| drop(installer.uninstall().unwrap()));
    assert_eq!(home.tree(), before);

    // Of a file that has changed since, only carry's entries go.
    both().iter().for_each(|installer| drop(installer.install().unwrap()));
    [kimi, config].iter().for_each(|file| home.write(file, &format!("# new\n{}", home.read(file))));
    both().iter().for_each(|installer| drop(installer.uninstall().unwrap()));
    assert_eq!(home.read(kimi).replace('\r', ""), format!("# new\n{hooks}").replace('\r', ""));
    assert_eq!(home.read(config), format!("# new\n{servers}"));
}

#[test]
fn the_version_of_cursors_hooks_stays_if_the_user_wrote_it_or_needs_it() {
    let (home, file) = (Home::with(&[]), ".cursor/hooks.json");
    home.installer("cursor").install().unwrap();
    home.edit(file, |settings| settings["hooks"]["afterFileEdit"] = json!([{"command": "format"}]));
    home.installer("cursor").uninstall().unwrap();
    assert_eq!(home.json(file), json!({"version": 1, "hooks": {"afterFileEdit": [{"command": "format"}]}}));

    let home = Home::with(&[(file, r#"{"version": 1, "hooks": {}}"#)]);
    home.installer("cursor").install().unwrap();
    home.edit(file, |settings| settings["note"] = json!("mine"));
    home.installer("cursor").uninstall().unwrap();
    assert_eq!(home.json(file), json!({"version": 1, "hooks": {}, "note": "mine"}));
}

#[test]
fn continues_server_is_taken_out_of_both_places_in_which_it_has_been() {
    let home = Home::with(&[]);
    home.installer("continue").install().unwrap();
    home.write(".continue/config.yaml", "name: Mine\n");
    home.installer("continue").install().unwrap();
    home.installer("continue").uninstall().unwrap();
    assert_eq!(Vec::from_iter(home.tree().into_values().flatten()), [b"name: Mine\n"]);
}
