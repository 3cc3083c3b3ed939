//! The folders of VS Code and its relatives, and the addresses by which they name files.

use std::path::{Path, PathBuf};

use carry_core::Host;
use percent_encoding::percent_decode_str;

use crate::kit::files::side_file;
use crate::kit::jsonl::Json;

/// Where a program keeps its data under `name`: this system's own place, and then each other system's that exists.
///
/// `on_linux` is the folder that holds it there, which differs from program to program.
pub fn app_folders(host: &Host, on_linux: PathBuf, name: &str) -> Vec<PathBuf> {
    let on_macos = host.home().join("Library").join("Application Support");
    let on_windows = host.path_var("APPDATA").unwrap_or_else(|| host.home().join("AppData").join("Roaming"));
    let places = [(on_macos, cfg!(target_os = "macos")), (on_windows, cfg!(windows))];
    let is_linux = places.iter().all(|(_, is_own)| !is_own);
    let mut places = Vec::from_iter(places.into_iter().chain([(on_linux, is_linux)]));
    places.sort_by_key(|(_, is_own)| !is_own);
    let folders = places.into_iter().map(|(place, is_own)| (place.join(name), is_own));
    folders.filter(|(folder, is_own)| *is_own || folder.is_dir()).map(|(folder, _)| folder).collect()
}

/// The `User` folders of the editor that is called `name`, this system's own first.
pub fn user_folders(host: &Host, name: &str) -> Vec<PathBuf> {
    app_folders(host, host.config_home(), name).into_iter().map(|folder| folder.join("User")).collect()
}

/// The project that a folder under `workspaceStorage` stands for. Of a workspace with several, it is the first.
pub fn workspace_folder(storage: &Path) -> Option<String> {
    let record = side_file(&storage.join("workspace.json"));
    let record = Json::of(&record);
    if let Some(folder) = record.get("folder").string() {
        return Some(path_in(&folder));
    }
    let file = PathBuf::from(path_in(&record.get("workspace").string()?));
    let workspace = super::setup::settings(&file, carry_core::integration::Syntax::Jsonc);
    let first = Path::new(workspace["folders"][0]["path"].as_str().unwrap_or_default());
    let mut folder = file.parent()?.to_owned();
    for part in first.components() {
        match part {
            std::path::Component::ParentDir => _ = folder.pop(),
            std::path::Component::CurDir => {}
            _ => folder.push(part),
        }
    }
    Some(folder.to_string_lossy().into_owned())
}

/// The path in an address such as `file:///c%3A/shop` or `vscode-remote://wsl/home/dev`. A plain path stays as it is.
pub fn path_in(address: &str) -> String {
    let Some((_, rest)) = address.split_once("://") else { return address.to_owned() };
    native_path(&percent_decode_str(rest.find('/').map_or("", |start| &rest[start..])).decode_utf8_lossy())
}

/// The path of a file that an editor has stored as an object, or as an address.
pub fn path_of(file: Json) -> String {
    match file.first_of(&["fsPath", "path"]).string() {
        Some(path) => native_path(&path),
        None => path_in(&file.text()),
    }
}

/// Writes `/c:/shop`, as an address has a Windows path, as `C:\shop`.
pub fn native_path(path: &str) -> String {
    match path.strip_prefix('/').unwrap_or(path).split_once(':') {
        Some((drive, rest)) if drive.len() == 1 && rest.starts_with(['/', '\\']) => {
            format!("{}:{}", drive.to_ascii_uppercase(), rest.replace('/', "\\"))
        }
        _ => path.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_gives_its_systems_own_path() {
        for (address, path) in [
            ("file:///home/dev/my%20shop/%E8%BF%94", "/home/dev/my shop/返"),
            ("file:///c%3A/Users/dev/shop", r"C:\Users\dev\shop"),
            ("vscode-remote://wsl%2Bubuntu/home/dev/shop", "/home/dev/shop"),
            ("/home/dev/100%25", "/home/dev/100%25"),
        ] {
            assert_eq!(path_in(address), path);
        }
    }

    #[test]
    fn a_workspace_of_several_folders_is_its_first() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("all").join("all.code-workspace");
        std::fs::create_dir(folder.path().join("all")).unwrap();
        std::fs::write(&file, r#"{"folders": [{"path": "../shop"}, {"path": "."},], /* note */}"#).unwrap();
        std::fs::write(folder.path().join("workspace.json"), serde_json::json!({"workspace": file}).to_string())
            .unwrap();
        assert_eq!(workspace_folder(folder.path()).map(PathBuf::from), Some(folder.path().join("shop")));
    }
}
