//! The machine that carry runs on, as a value.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::timestamp::Timestamp;

/// A home folder, environment variables and a clock. No carry library reads them from the process.
///
/// ```
/// let host = carry_core::Host::new("/home/dev").with_vars([("XDG_DATA_HOME", "/data")]);
/// assert_eq!(host.data_home(), std::path::Path::new("/data"));
/// ```
#[derive(Clone)]
pub struct Host {
    home: PathBuf,
    vars: Arc<BTreeMap<OsString, OsString>>,
    now: Option<Timestamp>,
}

impl Host {
    /// A host with this home folder, no variables and the system's clock.
    pub fn new(home: impl Into<PathBuf>) -> Self {
        Self { home: home.into(), vars: Arc::default(), now: None }
    }

    /// A host from a whole environment, such as `std::env::vars_os()`. `None` if that names no home folder.
    pub fn from_vars<K: Into<OsString>, V: Into<OsString>>(vars: impl IntoIterator<Item = (K, V)>) -> Option<Self> {
        let mut host = Self::new("").with_vars(vars);
        host.home = host.path_var(if cfg!(windows) { "USERPROFILE" } else { "HOME" })?;
        Some(host)
    }

    /// Adds or replaces variables.
    #[must_use]
    pub fn with_vars<K: Into<OsString>, V: Into<OsString>>(mut self, vars: impl IntoIterator<Item = (K, V)>) -> Self {
        Arc::make_mut(&mut self.vars).extend(vars.into_iter().map(|(name, value)| (fold(name.into()), value.into())));
        self
    }

    /// Removes variables.
    #[must_use]
    pub fn without_vars<K: Into<OsString>>(mut self, names: impl IntoIterator<Item = K>) -> Self {
        let vars = Arc::make_mut(&mut self.vars);
        for name in names {
            vars.remove(&fold(name.into()));
        }
        self
    }

    /// Stops the clock at `now`.
    #[must_use]
    pub fn with_time(mut self, now: Timestamp) -> Self {
        self.now = Some(now);
        self
    }

    /// The user's home folder.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// A variable's text. An empty variable counts as unset.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.var_os(name)?.to_str()
    }

    /// A variable that names a path. An empty variable counts as unset.
    pub fn path_var(&self, name: &str) -> Option<PathBuf> {
        self.var_os(name).map(PathBuf::from)
    }

    /// Every variable, to pass on to a child process.
    pub fn vars(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        self.vars.iter().map(|(name, value)| (name.as_os_str(), value.as_os_str()))
    }

    /// The program called `name` on its `PATH`. Relative entries are passed over, so a project cannot supply it.
    pub fn find_program(&self, name: &str) -> Option<PathBuf> {
        which::which_in_global(name, self.var_os("PATH")).ok()?.find(|program| program.is_absolute())
    }

    /// The time.
    pub fn now(&self) -> Timestamp {
        self.now.unwrap_or_else(|| SystemTime::now().into())
    }

    /// `$XDG_CONFIG_HOME`, or `~/.config`, on every system.
    pub fn config_home(&self) -> PathBuf {
        self.folder("XDG_CONFIG_HOME", ".config")
    }

    /// `$XDG_DATA_HOME`, or `~/.local/share`, on every system.
    pub fn data_home(&self) -> PathBuf {
        self.folder("XDG_DATA_HOME", ".local/share")
    }

    /// `$XDG_CACHE_HOME`, or `~/.cache`, on every system.
    pub fn cache_home(&self) -> PathBuf {
        self.folder("XDG_CACHE_HOME", ".cache")
    }

    /// The folder that `variable` names, or else `default`, whose parts are separated by `/`, in the home folder.
    pub fn folder(&self, variable: &str, default: &str) -> PathBuf {
        self.path_var(variable).unwrap_or_else(|| self.home.join(default.replace('/', MAIN_SEPARATOR_STR)))
    }

    fn var_os(&self, name: &str) -> Option<&OsString> {
        self.vars.get(&fold(name.into())).filter(|value| !value.is_empty())
    }
}

/// Windows ignores case in the names of variables.
fn fold(name: OsString) -> OsString {
    if cfg!(windows) { name.to_ascii_uppercase() } else { name }
}

/// Leaves the variables out, since they hold keys.
impl fmt::Debug for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Host").field("home", &self.home).finish_non_exhaustive()
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_relative_entry_of_the_path_supplies_no_program() {
        let relative = "../".repeat(std::env::current_dir().unwrap().components().count()) + "bin";
        assert!(Path::new(&relative).join("sh").exists());
        let find = |path: &str| Host::new("/home/dev").with_vars([("PATH", path)]).find_program("sh");
        assert_eq!(find(&relative), None);
        assert_eq!(find(&format!("{relative}:/bin")), Some("/bin/sh".into()));
    }
}
