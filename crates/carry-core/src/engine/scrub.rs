//! Erases secrets that the user names from all of their projects.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use carry_redact::{KnownValues, SHORTEST_KNOWN, secrets_in_settings};
use rayon::prelude::*;

use super::Engine;
use super::all_projects::{not_swept, open_projects};
use crate::changes::reworded_entries;
use crate::error::{Error, Result};
use crate::files::files_under;
use crate::model::Host;
use crate::plugin::Repository;
use crate::project::{Eraser, Options, note_scrubbed, user_store};
use crate::publish::{Places, sweep_user_files};
use crate::store::revise_user_rules;
use crate::text::{key, names};

/// What [`scrub`] did. Nothing in it holds a secret: where a path has one, it is masked.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scrubbed {
    /// The files that a secret was erased from, by the names that they had.
    pub changed: Vec<PathBuf>,
    /// The files and folders that still hold one: in the name of a branch or a folder, or in text that is not carry's to change.
    pub remaining: Vec<PathBuf>,
    /// The projects that a secret was erased from and that have been pushed, each by its folder and with its remotes.
    /// Those keep the secret until the next push.
    pub pushed: Vec<(PathBuf, Vec<String>)>,
    /// The projects that a secret was erased from and that have pulled. The refs of other clones may keep it.
    pub pulled: Vec<PathBuf>,
    /// A line on each project or file that could not be swept. The user should be told.
    pub problems: Vec<String>,
}

/// Erases `secrets` from every file and file name that carry keeps for this user, and keeps them out from now on.
///
/// It covers the project of `cwd`, every other that carry has written to, and the rules for all projects. `repository_of`
/// opens the repository that an existing folder lies in. No project's settings are needed, and no handoff is made anew.
///
/// Each secret needs [`SHORTEST_KNOWN`] characters. Only keyed hashes of them are saved.
///
/// ```
/// use carry_core::{DecisionKind, Engine, Host, Options};
///
/// # let folder = tempfile::tempdir()?;
/// # let (home, project) = (folder.path(), folder.path());
/// let engine = Engine::new(Host::new(home), project, None, Options::default())?;
/// engine.decide(DecisionKind::Rule, "Deploy as swordfish.")?;
/// let scrubbed = carry_core::scrub(engine.host(), project, &["swordfish"], |_| Ok(None))?;
/// assert!(scrubbed.remaining.is_empty());
/// assert_eq!(engine.rules()?[0].text, "Deploy as [REDACTED:secret].");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn scrub(
    host: &Host,
    cwd: &Path,
    secrets: &[impl AsRef<str>],
    repository_of: impl Fn(&Path) -> Result<Option<Box<dyn Repository>>>,
) -> Result<Scrubbed> {
    let values = values_of(secrets)?;
    note_scrubbed(host, &values)?;
    let eraser = Eraser::of_values(&Arc::new(KnownValues::from_iter(&values)));
    let mut problems = Vec::new();
    let engines = open_projects(host, cwd, &Options::default(), repository_of, &mut problems);

    let before = files_holding(host, &engines, &eraser);
    for engine in &engines {
        if let Err(error) = engine.sweep() {
            problems.push(not_swept(engine.root(), &error));
        }
        problems.extend(engine.take_warnings());
    }
    let user_rules = revise_user_rules(&user_store(host), host.now(), |record| reworded_entries(record, |_| &eraser));
    let errors = user_rules.err().into_iter().chain(sweep_user_files(host, &eraser));
    problems.extend(errors.map(|error| error.to_string()));
    let after = files_holding(host, &engines, &eraser);

    // A file's name has a secret's letters and digits without its signs.
    let forms = values.iter().flat_map(|value| [value.clone(), names::slug(value), key(value)]);
    let mask = Eraser::of_values(&Arc::new(forms.collect()));
    let masked = |file: &PathBuf| PathBuf::from(mask.erased(&file.to_string_lossy()));
    let had_it = |engine: &&Engine| before.keys().any(|file| file.starts_with(engine.store_path()));
    let pushed = engines.iter().filter(had_it).filter_map(|engine| {
        let remotes = engine.pushed_remotes().ok().filter(|remotes| !remotes.is_empty())?;
        Some((masked(&engine.root().to_owned()), remotes.iter().map(|remote| mask.erased(remote)).collect()))
    });
    let pulled = engines.iter().filter(had_it).filter(|it| it.pulled_refs(None).is_ok_and(|refs| !refs.is_empty()));
    Ok(Scrubbed {
        pulled: pulled.map(|engine| masked(&engine.root().to_owned())).collect(),
        pushed: pushed.collect(),
        changed: before.keys().filter(|file| after.get(*file) != before.get(*file)).map(masked).collect(),
        remaining: after.keys().map(masked).collect(),
        problems: problems.iter().map(|problem| mask.erased(problem)).collect(),
    })
}

/// The secrets as they were given, and what they stand for if they were copied with their quotes or their names.
fn values_of(secrets: &[impl AsRef<str>]) -> Result<Vec<String>> {
    let is_long_enough = |value: &str| value.chars().filter(|c| *c != '\\').count() >= SHORTEST_KNOWN;
    let secrets = Vec::from_iter(secrets.iter().map(|secret| secret.as_ref().trim()));
    if secrets.is_empty() || !secrets.iter().all(|secret| is_long_enough(secret)) {
        return Err(Error::ShortSecret { least: SHORTEST_KNOWN });
    }
    let mut values = Vec::new();
    for secret in secrets {
        let unquoted = ['"', '\''].iter().find_map(|&quote| secret.strip_prefix(quote)?.strip_suffix(quote));
        values.push(unquoted.filter(|inner| is_long_enough(inner)).unwrap_or(secret).to_owned());
        values.extend(secrets_in_settings(secret));
    }
    Ok(values)
}

/// Those of carry's files and folders that have one of the eraser's words in their content or in their own name, each
/// with a hash of its content.
fn files_holding(host: &Host, engines: &[Engine], eraser: &Eraser) -> BTreeMap<PathBuf, String> {
    let mut files = BTreeSet::new();
    let users = [host.data_home(), host.cache_home()].map(|folder| folder.join("carry"));
    for folder in users.iter().map(PathBuf::as_path).chain(engines.iter().map(Engine::store_path)) {
        for file in files_under(folder) {
            files.extend(file.ancestors().take_while(|above| *above != folder).map(Path::to_owned));
        }
    }
    for engine in engines {
        let state = engine.store.snapshot().map(|snapshot| snapshot.state().clone()).unwrap_or_default();
        files.extend(Places::of(&engine.project, &state).into_files());
    }
    let holds = |file: PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let content = file.is_file().then(|| fs::read(&file).ok()).flatten().unwrap_or_default();
        let content = String::from_utf8_lossy(&content);
        (eraser.finds_in(&name) || eraser.finds_in(&content)).then(|| (file.clone(), names::hash(&[&content], 16)))
    };
    files.into_par_iter().filter_map(holds).collect()
}
