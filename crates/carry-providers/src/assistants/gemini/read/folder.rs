//! Works out the folder that a session was started in, which its file does not record.
//!
//! Newer versions name it beside the sessions. Older ones keep only its hash, so likely folders are hashed.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use carry_core::Host;
use regex::Regex;

use super::super::{OWNER, home};
use super::record::ToolCall;
use super::{document, store};
use crate::kit::hash::sha256;
use crate::kit::jsonl::Json;

/// A session that names its folder at all does so within this many paths.
const SEARCHED_PATHS: usize = 500;

/// The folders that are known without reading a session.
pub(super) struct Known<'h> {
    host: &'h Host,
    /// By the name that the client gives each: its hash, or its entry in `projects.json`.
    named: OnceCell<HashMap<String, String>>,
}

impl<'h> Known<'h> {
    pub(super) fn new(host: &'h Host) -> Self {
        Self { host, named: OnceCell::new() }
    }

    /// The folder whose sessions the client keeps in `project`.
    pub(super) fn of_project(&self, project: &Path) -> Option<String> {
        let owner = fs::read_to_string(project.join(OWNER)).unwrap_or_default();
        let owner = Some(owner.trim().to_owned()).filter(|owner| !owner.is_empty());
        owner.or_else(|| self.named(project.file_name()?.to_str()?))
    }

    /// The folder of the session in `file`, whose header has `hash`.
    pub(super) fn of_session(&self, file: &Path, hash: &str) -> Option<String> {
        let stored = store::project_of(file).and_then(|project| self.of_project(project));
        stored.or_else(|| self.named(hash)).or_else(|| mentioned(file, hash))
    }

    fn named(&self, name: &str) -> Option<String> {
        self.named.get_or_init(|| names(self.host)).get(name).cloned()
    }
}

/// Whether `project` says which folder it is for.
pub(super) fn is_labelled(project: &Path) -> bool {
    project.join(OWNER).is_file()
}

fn names(host: &Host) -> HashMap<String, String> {
    let read = |name| fs::read_to_string(home(host).join(name)).unwrap_or_default();
    let projects = read("projects.json");
    let trusted = read("trustedFolders.json");
    let projects = Json::of(&projects).get("projects").members();
    let listed = projects.iter().copied().chain(Json::of(&trusted).members()).map(|(folder, _)| folder.text());
    let here = host.path_var("PWD").unwrap_or_default();
    let near = here.ancestors().chain([host.home()]).map(Path::to_string_lossy);
    let hashed = listed.chain(near).map(|folder| (sha256(&folder), folder.into_owned()));
    hashed.chain(projects.iter().map(|(folder, name)| (name.text().into(), folder.text().into()))).collect()
}

/// Looks for the folder with this hash among the paths that a session mentions. No path fits in a file that has been
/// anonymized, and then the folder is taken from the list of workspace folders or from the path of an edit.
fn mentioned(file: &Path, hash: &str) -> Option<String> {
    static PATH: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:["' `]|\\n)(/[^"\\]+|[A-Za-z]:(?:\\\\[^"\\]+)+)"#).expect("the pattern is valid")
    });
    let mut found = None;
    let mut named = None;
    let mut searched = 0;
    _ = document::until(file, |record, text| {
        let paths = PATH.captures_iter(text).take(SEARCHED_PATHS).map(|path| path[1].replace(r"\\", r"\"));
        found = paths.inspect(|_| searched += 1).find_map(|path| {
            let ends = path.match_indices(['/', '\\', ' ', '\'', '`']).map(|(end, _)| end).chain([path.len()]);
            ends.take(32).map(|end| &path[..end]).find(|folder| sha256(folder) == hash).map(String::from)
        });
        if let (None, Some((_, list))) = (&named, text.split_once(r"**Workspace Directories:**\n")) {
            named = PATH.captures(list).map(|path| path[1].replace(r"\\", r"\"));
        }
        named = named.take().or_else(|| record.tool_calls.items.iter().find_map(base_of));
        found.is_some() || searched >= SEARCHED_PATHS
    });
    found.or(named)
}

/// The folder against which the client resolved an edit's relative path.
fn base_of(call: &ToolCall) -> Option<String> {
    let given = call.args.get("file_path").string()?;
    let real = call.result_display.get("filePath").string()?;
    let base = real.replace('\\', "/").strip_suffix(&format!("/{}", given.replace('\\', "/")))?.len();
    (base > 0 && !real.contains(".gemini")).then(|| real[..base].to_owned())
}
