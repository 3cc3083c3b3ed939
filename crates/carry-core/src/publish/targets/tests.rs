use std::fs;

use super::*;
use crate::Redactor;

const HANDOFF: &str = "<!-- carry:handoff main 1 -->\n# Handoff\n";
const START: &str = "<!-- carry:start -->";
const END: &str = "<!-- carry:end -->";

struct Project {
    folder: tempfile::TempDir,
    tracked: &'static str,
}

impl Project {
    fn new() -> Self {
        let project = Self { folder: tempfile::tempdir().unwrap(), tracked: "" };
        project.write(".git/info/exclude", "*.log");
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join("shop").join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        crate::files::write_atomically(&self.path(name), content.as_ref()).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn sync(&self, targets: &[Target], handoff: Option<&str>) -> String {
        let site = Site {
            root: &self.path(""),
            common_dir: Some(&self.path(".git")),
            is_tracked: &|name| name == self.tracked,
        };
        let handoff = handoff.map(|text| Redactor::new().redact(text));
        sync_assistants(&site, targets, handoff.as_ref(), true).iter().map(|error| format!("{error}\n")).collect()
    }
}

fn one() -> Target {
    Target::assistant(".one/handoff.md", "ONE.md")
}

fn two() -> Target {
    Target::assistant(".two/handoff.md", "TWO.md")
}

#[test]
fn a_copy_is_excluded_pointed_to_and_withdrawn() {
    let project = Project::new();
    let targets = [one().with_front_matter("---\nalways: true\n---\n"), Target::memory()];
    assert_eq!(project.sync(&targets, None), "");
    assert!(!project.path("ONE.md").exists());

    for _ in 0..2 {
        assert_eq!(project.sync(&targets, Some(HANDOFF)), "");
    }
    let pointer = project.read("ONE.md");
    assert_eq!(project.read(".one/handoff.md"), HANDOFF);
    assert_eq!(project.read(".git/info/exclude"), "*.log\n/.one/handoff.md\n");
    assert!(
        pointer.starts_with(&format!("---\nalways: true\n---\n\n{START}\nBefore you start, read `.one/handoff.md` if"))
    );

    assert_eq!(project.sync(&targets, None), "");
    assert!(!project.path(".one/handoff.md").exists());
    assert_eq!(project.read("ONE.md"), pointer);
}

#[test]
fn every_byte_outside_the_markers_stays() {
    let project = Project::new();
    let (before, after) = (b"\xef\xbb\xbf# Caf\xe9  \r\n\r\n".as_slice(), b"\r\n\tlast".as_slice());
    project.write("ONE.md", [before, format!("{START}old{END}").as_bytes(), after].concat());
    assert_eq!(project.sync(&[one()], Some(HANDOFF)), "");
    let content = fs::read(project.path("ONE.md")).unwrap();
    let block = str::from_utf8(content.strip_prefix(before).unwrap().strip_suffix(after).unwrap()).unwrap();
    assert!(block.starts_with(&format!("{START}\r\nBefore")) && block.ends_with(&format!(".\r\n{END}")), "{block}");
}

#[test]
fn a_block_is_appended_once_whatever_the_file_shows_as_code() {
    for text in [
        "no newline".to_owned(),
        format!("Use `{START}`.\n"),
        format!("```\n{START}\n{END}\n```\n"),
        "```\nnever closed\n".to_owned(),
    ] {
        let project = Project::new();
        project.write("ONE.md", &text);
        assert_eq!(project.sync(&[one()], Some(HANDOFF)) + &project.sync(&[one()], Some(HANDOFF)), "");
        let content = project.read("ONE.md");
        assert!(content.starts_with(&format!("{}\n\n{START}\n", text.trim_end())), "{content}");
        assert_eq!(content.matches("Before you start").count(), 1);
    }
}

#[test]
fn a_file_that_cannot_be_edited_safely_is_reported_and_stops_no_other_target() {
    let unbalanced =
        [START.to_owned(), END.to_owned(), format!("{END}\n{START}"), format!("{START}\n{END}\n").repeat(2)];
    for (text, cause) in unbalanced.iter().map(|text| (text.as_str(), "unbalanced")).chain([("#\0 \0", "UTF-16")]) {
        let project = Project::new();
        project.write("ONE.md", text);
        let errors = project.sync(&[one(), two()], Some(HANDOFF));
        assert!(errors.contains("ONE.md") && errors.contains(cause), "{errors}");
        assert_eq!(project.read("ONE.md"), text);
        assert!(project.read("TWO.md").contains(".two/handoff.md"));
    }
}

#[test]
fn a_tracked_or_foreign_file_is_neither_replaced_nor_removed() {
    let project = Project { tracked: ".two/handoff.md", ..Project::new() };
    let committed = HANDOFF.replace("main", "old");
    project.write(".one/handoff.md", "my notes");
    project.write(".two/handoff.md", &committed);
    let errors = project.sync(&[one(), two()], Some(HANDOFF));
    assert!(errors.contains("did not write") && errors.contains("git tracks"), "{errors}");
    assert_eq!(project.sync(&[one(), two()], None), "");
    assert_eq!([project.read(".one/handoff.md"), project.read(".two/handoff.md")], ["my notes", &committed]);
    assert!(!project.path("ONE.md").exists());
}

#[test]
fn an_imported_copy_imports_nothing_itself_and_is_never_missing() {
    let project = Project::new();
    let targets = [one().imported()];
    assert_eq!(project.sync(&targets, Some(&format!("{HANDOFF}@.env, see @a.md, a@b.test, `npm i @c/d`\n"))), "");
    assert!(project.read("ONE.md").contains("\n\n@.one/handoff.md\n"));
    assert!(project.read(".one/handoff.md").ends_with("\\@.env, see \\@a.md, a@b.test, `npm i @c/d`\n"));
    assert_eq!(project.sync(&targets, None), "");
    assert!(project.read(".one/handoff.md").contains("no handoff"));
}

#[cfg(unix)]
mod links {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

    use super::*;

    #[test]
    fn linked_instructions_get_one_block_that_settles_and_keep_link_and_mode() {
        let project = Project::new();
        project.write("TWO.md", "# Rules\n");
        fs::set_permissions(project.path("TWO.md"), fs::Permissions::from_mode(0o664)).unwrap();
        symlink("TWO.md", project.path("ONE.md")).unwrap();
        assert_eq!(project.sync(&[one(), two()], Some(HANDOFF)), "");
        let written = fs::metadata(project.path("TWO.md")).unwrap();
        assert_eq!(project.sync(&[two(), one()], Some(HANDOFF)), "");

        assert_eq!(fs::metadata(project.path("TWO.md")).unwrap().ino(), written.ino());
        assert_eq!(written.mode() & 0o777, 0o664);
        assert!(project.path("ONE.md").is_symlink());
        assert!(project.read("TWO.md").contains("`.one/handoff.md` or `.two/handoff.md`"));
    }

    #[test]
    fn a_copy_in_a_linked_folder_is_excluded_under_its_real_name() {
        let project = Project::new();
        symlink("my tools/one", project.path(".one")).unwrap();
        assert_eq!(project.sync(&[one()], Some(HANDOFF)), "");
        assert_eq!(project.read(".git/info/exclude"), "*.log\n/my\\ tools/one/handoff.md\n");
        assert_eq!(project.read(".one/handoff.md"), HANDOFF);
    }

    #[test]
    fn nothing_is_written_through_a_link_that_leads_out() {
        for (link, to) in [("ONE.md", "../outside"), (".one", "../outside"), (".one", ".."), ("ONE.md", ".git/config")]
        {
            let project = Project::new();
            symlink(to, project.path(link)).unwrap();
            let errors = project.sync(&[one()], Some(HANDOFF));
            assert!(errors.contains("leads out of the project"), "{errors}");
            assert_eq!(fs::read_dir(project.folder.path()).unwrap().count(), 1);
            assert!(!project.path(".git/config").exists());
        }
    }
}
