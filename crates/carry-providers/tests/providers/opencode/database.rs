//! OpenCode's database: the recordings, and the same while it is written, locked or damaged.

use std::fs;
use std::path::{Path, PathBuf};

use carry_core::Host;
use carry_providers::{Catalog, Registry};
use rusqlite::Connection;
use tempfile::TempDir;

use crate::support::{fixture, print_events, print_home, read, read_file, sessions};

const FOLDER: &str = ".local/share/opencode";

/// A scratch home with a copy of a recording's database, in a folder whose name needs escaping in a URI.
fn copy_of(version: &str) -> (TempDir, Host, PathBuf) {
    let home = tempfile::Builder::new().prefix("50% #é ").tempdir().unwrap();
    let path = home.path().join(FOLDER).join("opencode.db");
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::copy(fixture(&format!("opencode-{version}")).join(FOLDER).join("opencode.db"), &path).unwrap();
    let host = Host::new(home.path());
    (home, host, path)
}

fn writer(path: &Path, statements: &str) -> Connection {
    let connection = Connection::open(path).unwrap();
    connection.execute_batch(&format!("PRAGMA foreign_keys = OFF; {statements}")).unwrap();
    connection
}

fn only_session(host: &Host) -> String {
    let [found] = &sessions("opencode", host)[..] else { panic!("there should be one session") };
    print_events(&read(found, host))
}

fn problem(host: &Host) -> String {
    Catalog::new(Registry::builtin(), host.clone()).problems()[0].error.to_string()
}

const NEW_PROMPT: &str = r#"
    INSERT INTO message SELECT 'msg_z', id, 1800000000000, 1800000000000, '{"role":"user"}' FROM session;
    INSERT INTO part SELECT 'prt_z', 'msg_z', id, 1, 1, '{"type":"text","text":"One more thing."}' FROM session;"#;

#[test]
fn recordings() {
    for version in
        ["1.19.5", "1.19.5-extras", "1.19.5-commands", "2.2.5", "2.2.5-extras", "2.2.5-commands", "2.2.5-upgraded"]
    {
        insta::assert_snapshot!(version, print_home("opencode", &format!("opencode-{version}")));
    }
}

#[test]
fn the_listing_agrees_with_a_whole_reading() {
    for version in ["1.1.65", "1.19.5", "1.19.5-extras", "1.19.5-commands", "2.2.5", "2.2.5-extras"] {
        let host = Host::new(fixture(&format!("opencode-{version}")));
        for found in sessions("opencode", &host) {
            let (listed, whole) = (&found.session, read(&found, &host).session);
            assert_eq!((&listed.model, listed.created), (&whole.model, whole.created), "{version}");
            assert!(listed.updated.millis().abs_diff(whole.updated.millis()) < 1_000, "{version}");
        }
    }
}

#[test]
fn rows_that_are_only_in_the_log_are_read_while_the_client_writes() {
    let (_home, host, path) = copy_of("1.19.5");
    let before = sessions("opencode", &host).remove(0).session.locator;
    let _client = writer(&path, &format!("PRAGMA journal_mode = WAL; {NEW_PROMPT} BEGIN; DELETE FROM part;"));
    assert!(only_session(&host).contains("Typed: One more thing."));
    assert_ne!(sessions("opencode", &host)[0].session.locator, before);
}

#[test]
fn a_database_at_rest_gets_no_files_beside_it() {
    let (_home, host, path) = copy_of("1.19.5");
    drop(writer(&path, &format!("PRAGMA journal_mode = WAL; {NEW_PROMPT}")));
    assert!(only_session(&host).contains("Typed: One more thing."));
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn a_locator_changes_with_its_own_session_and_no_other() {
    for change in [
        "UPDATE session SET title = 'Renamed' WHERE parent_id IS NULL",
        "UPDATE session SET revert = NULL",
        "UPDATE session SET time_updated = 1800000000000 WHERE parent_id IS NOT NULL",
        "UPDATE part SET time_updated = 1800000000000 WHERE id = (SELECT max(id) FROM part)",
    ] {
        let (_home, host, path) = copy_of("1.19.5-extras");
        let locator = || sessions("opencode", &host).remove(0).session.locator;
        let before = locator();
        let other = "INSERT INTO session (id, project_id, slug, directory, title, version, time_created, time_updated)
            VALUES ('ses_z', '', '', '', '', '', 1800000000000, 1800000000000)";
        writer(&path, other);
        assert_eq!(locator(), before);
        writer(&path, change);
        assert_ne!(locator(), before, "{change}");
    }
}

#[test]
fn of_an_upgraded_session_the_copy_that_went_on_is_read() {
    let (_home, host, path) = copy_of("2.2.5-upgraded");
    writer(&path, NEW_PROMPT);
    assert!(!only_session(&host).contains("One more thing."));
    writer(&path, "UPDATE session SET time_updated = 1800000000000");
    assert!(only_session(&host).contains("One more thing."));
}

#[test]
fn files_that_were_moved_into_the_database_are_not_listed_again() {
    let (_home, host, path) = copy_of("1.19.5");
    let (id, project) = (&sessions("opencode", &host)[0].session.id, path.with_file_name("storage/session/p"));
    fs::create_dir_all(&project).unwrap();
    fs::write(project.join(format!("{id}.json")), "{}").unwrap();
    assert_eq!(Registry::builtin().get("opencode").unwrap().source().unwrap().discover(&host).len(), 1);
}

#[test]
fn the_variables_and_release_channels_say_where_the_database_is() {
    let (home, host, path) = copy_of("2.2.5");
    let count = |host: Host| sessions("opencode", &host).len();
    assert_eq!(count(Host::new("/none").with_vars([("XDG_DATA_HOME", home.path().join(".local/share"))])), 1);
    fs::rename(&path, path.with_file_name("opencode-beta.db")).unwrap();
    assert_eq!(count(host.clone()), 1);
    fs::rename(path.with_file_name("opencode-beta.db"), path.with_file_name("mine.db")).unwrap();
    assert_eq!(count(host.clone()), 0);
    assert_eq!(count(host.with_vars([("OPENCODE_DB", "mine.db")])), 1);
    assert_eq!(count(Host::new("/none").with_vars([("OPENCODE_DB", path.with_file_name("mine.db"))])), 1);
}

#[test]
fn a_locked_database_names_the_cause_and_the_way_out() {
    let (_home, host, path) = copy_of("1.19.5");
    let _other = writer(&path, "BEGIN EXCLUSIVE");
    assert!(problem(&host).ends_with("has locked this database; wait for it or close OpenCode, then try again"));
}

#[test]
fn a_damaged_database_names_the_cause_and_hides_no_other() {
    let (_home, host, path) = copy_of("1.19.5");
    let (whole, damaged) = (fs::read(&path).unwrap(), path.with_file_name("opencode-beta.db"));
    for content in [&whole[16..], &whole[..whole.len() / 2]] {
        fs::write(&damaged, content).unwrap();
        assert!(problem(&host).contains("opencode-beta.db: this database is damaged"), "{}", problem(&host));
        assert_eq!(Catalog::new(Registry::builtin(), host.clone()).sessions().len(), 1);
    }
    let named = Catalog::new(Registry::builtin(), host).open(&damaged).unwrap_err().to_string();
    assert!(named.contains("`.recover`"), "{named}");
}

#[test]
fn a_later_layout_is_not_taken_for_an_empty_history() {
    for change in ["ALTER TABLE session RENAME title TO name", "ALTER TABLE session RENAME TO session_v9"] {
        let (_home, host, path) = copy_of("1.19.5");
        writer(&path, change);
        assert!(problem(&host).contains("a newer carry may read it"), "{change}: {}", problem(&host));
    }
}

#[test]
fn damaged_rows_are_counted_and_a_subagent_that_names_itself_ends() {
    let (_home, _, path) = copy_of("1.19.5-extras");
    let clean = read_file("opencode", &path);
    let task = r#"{"type":"tool","tool":"task","state":{"metadata":{"sessionId":"ses_d51f62097ffenWETd1kzoyI2ti"}}}"#;
    writer(&path, &format!("UPDATE part SET data = '{task}' WHERE data LIKE '%\"tool\":\"read\"%'"));
    writer(
        &path,
        "UPDATE part SET data = x'7bff' WHERE id = (SELECT min(id) FROM part WHERE data LIKE '%step-start%')",
    );
    let damaged = read_file("opencode", &path);
    assert_eq!((damaged.events.len(), damaged.skipped.damaged), (clean.events.len(), 1));
}

#[test]
fn a_long_output_is_read_from_its_own_file() {
    for (version, file) in [
        ("1.19.5-commands", "tool-output/tool_2b1804848001oO6CrzugSnPIvO"),
        ("2.2.5-commands", "shell/57c4ec3c2df8b0883e9c4462b3287d8d17032332/sh_2b1a25f41001FA0qEVTLB20nXh.out"),
    ] {
        let (_home, host, path) = copy_of(version);
        fs::create_dir_all(path.with_file_name(file).parent().unwrap()).unwrap();
        fs::write(path.with_file_name(file), "1\n2\n").unwrap();
        let printed = print_events(&read(&sessions("opencode", &host)[1], &host));
        assert!(printed.contains("`seq 1 30000` Succeeded > 1⏎2\n"), "{printed}");
    }
}

#[test]
fn a_prompt_that_waits_out_a_rate_limit_is_read() {
    let (_home, host, path) = copy_of("2.2.5");
    let before = sessions("opencode", &host).remove(0).session.locator;
    writer(
        &path,
        r#"CREATE TABLE session_inbox (id, session_id, type, payload, delivery, enqueued_seq, time_created);
        INSERT INTO session_inbox SELECT 'msg_z', id, 'user', '{"text":"Keep the ledger."}', 'steer', 1, 1800000000000
        FROM session_v2"#,
    );
    assert!(only_session(&host).ends_with("  Stop(RateLimit)\nTyped: Keep the ledger.\n"));
    assert_ne!(sessions("opencode", &host)[0].session.locator, before);
}

#[test]
fn a_session_is_listed_with_its_own_size_also_from_the_index() {
    for (version, table) in [("1.19.5", "part"), ("2.2.5", "session_message")] {
        let (_home, host, path) = copy_of(version);
        let catalog = || Catalog::new(Registry::builtin(), host.clone());
        let bytes = || catalog().sessions()[0].session.locator.bytes;
        let before = bytes();
        assert!((1_000..fs::metadata(&path).unwrap().len()).contains(&before), "{before}");

        let grow = "data = data || printf('%1000s', ''), time_updated = 1800000000000";
        writer(&path, &format!("UPDATE {table} SET {grow} WHERE id = (SELECT max(id) FROM {table})"));
        assert_eq!([bytes(), bytes()], [before + 1_000; 2], "{version}");
        assert_eq!(catalog().open(&path).unwrap().session.locator.bytes, before + 1_000);
    }
}

#[test]
fn a_session_that_moved_began_where_its_first_move_says() {
    let (_home, host, path) = copy_of("2.2.5");
    writer(
        &path,
        r#"UPDATE session_v2 SET directory = '/blog';
        INSERT INTO session_message SELECT 'msg_y', id, 'location-switched', 9000, 1, 1,
            '{"location":{"directory":"/blog"},"previous":{"location":{"directory":"/shop"}}}' FROM session_v2;
        INSERT INTO session_message SELECT 'msg_z', id, 'user', 9001, 1, 1, '{"text":"Add a feed."}' FROM session_v2"#,
    );
    let found = sessions("opencode", &host).remove(0);
    assert!(found.session.folders().eq(["/shop", "/blog"].map(Path::new)));
    let events = read(&found, &host).events;
    let (last, earlier) = events.split_last().unwrap();
    assert_eq!(last.folder.as_deref(), Some(Path::new("/blog")));
    assert!(earlier.iter().all(|event| event.folder.is_none()));
}

#[test]
fn a_subagent_in_the_background_stands_as_its_last_message_does() {
    let (_home, host, path) = copy_of("1.19.5-extras");
    let agent = || only_session(&host).lines().find(|line| line.starts_with("  Agent")).unwrap().to_owned();
    let detach = "UPDATE part SET data = json_set(data, '$.state.input.run_in_background', json('true'))
        WHERE data ->> 'tool' = 'task'";
    drop(writer(&path, detach));
    assert!(agent().contains("` Succeeded"), "{}", agent());
    let unfinish = "UPDATE message SET data = json_remove(data, '$.finish')
        WHERE session_id IN (SELECT id FROM session WHERE parent_id IS NOT NULL)";
    drop(writer(&path, unfinish));
    assert!(agent().contains("` Running"), "{}", agent());
}

#[test]
fn an_unknown_layout_is_told_without_the_query_that_met_it() {
    for (change, cause) in [
        ("ALTER TABLE session RENAME title TO name", "(no such column: title)"),
        ("ALTER TABLE session RENAME directory TO folder", "(no such column: directory)"),
        ("ALTER TABLE part RENAME TO piece", "(no such table: part)"),
    ] {
        let (_home, host, path) = copy_of("1.19.5");
        writer(&path, change);
        let problem = problem(&host);
        assert!(problem.contains(cause) && !problem.contains("SELECT"), "{problem}");
    }
}

#[test]
fn a_session_that_names_no_folder_is_in_its_projects_work_tree() {
    let (_home, host, path) = copy_of("1.19.5");
    writer(&path, "UPDATE session SET directory = ''");
    writer(&path, "CREATE TABLE project AS SELECT project_id AS id, '/w/app' AS worktree FROM session");
    assert_eq!(sessions("opencode", &host)[0].session.cwd, Some("/w/app".into()));
}
