//! The crate's modules point one way, as `docs/architecture.md` says.

use std::fs;
use std::path::{Path, PathBuf};

/// Each may use only those before it.
const LAYERS: [&str; 20] = [
    "text", "error", "files", "parallel", "model", "plugin", "language", "digest", "record", "store", "project",
    "handoff", "edits", "changes", "publish", "recall", "why", "review", "sharing", "engine",
];

fn sources(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| sources(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

#[test]
fn no_module_uses_a_later_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut faults = Vec::new();
    for file in sources(root.clone()) {
        let path = file.strip_prefix(&root).unwrap().with_extension("");
        let layer = path.iter().next().unwrap().to_str().unwrap();
        if ["lib", "internal"].contains(&layer) || path.iter().any(|part| part == "tests") {
            continue;
        }
        let own = LAYERS.iter().position(|known| *known == layer).expect("every module has its place in the order");
        let text = fs::read_to_string(&file).unwrap();
        let product = text.split("mod tests {").next().unwrap();
        for line in product.lines().filter(|line| !line.trim_start().starts_with("//")) {
            // An item that is named through the crate's root would hide which module it comes from.
            let is_allowed =
                |used: &str| LAYERS[..=own].iter().any(|layer| used.split([':', ';']).next() == Some(layer));
            if !line.split("crate::").skip(1).all(is_allowed) {
                faults.push(format!("{}: {line}", path.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
