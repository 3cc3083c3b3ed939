//! Which remote is meant, and the settings by which git reaches it.

use super::runner::Runner;
use crate::Result;

/// Git is given the remote under this name, with none of its refspecs. With those, it would point a tracking ref at an
/// object that the repository does not have, or mirror every branch.
pub(super) const ALIAS: &str = "carry-transfer";

/// The settings of a remote that say how it is reached, beside its address.
const COPIED: [&str; 6] = ["proxy", "proxyauthmethod", "receivepack", "uploadpack", "vcs", "serveroption"];

pub(super) struct Chosen {
    pub(super) name: String,
    /// Those that define [`ALIAS`].
    pub(super) settings: Vec<(String, String)>,
}

pub(super) fn choose(runner: &Runner, name: Option<&str>, branch: Option<&str>) -> Result<Chosen> {
    let listed = runner.ask(&["config", "-z", "--get-regexp", r"^(remote|branch)\."])?;
    let all = Vec::from_iter(listed.split_terminator('\0').filter_map(|setting| setting.split_once('\n')));
    let values = |key: String| all.iter().filter(move |(name, _)| *name == key).map(|(_, value)| *value);
    let mut remotes =
        Vec::from_iter(all.iter().filter_map(|(key, _)| key.strip_prefix("remote.")?.strip_suffix(".url")));
    remotes.dedup();

    let of_branch = |setting: &str| values(format!("branch.{}.{setting}", branch?)).next_back();
    let usual = [of_branch("pushremote"), values("remote.pushdefault".into()).next_back(), of_branch("remote")];
    let usual = usual.into_iter().flatten().chain(["origin"]).find(|name| remotes.contains(name));
    let name = match (name.or(usual), &remotes[..]) {
        (Some(name), _) | (None, &[name]) => name,
        (None, []) => return Err("this repository has no remote".into()),
        (None, _) => return Err(format!("name one of the remotes: {}", remotes.join(", ")).into()),
    };

    let of_remote = |setting: &str| values(format!("remote.{name}.{setting}"));
    // A pull has to find what a push has sent, so both use the one address.
    let address = match of_remote("pushurl").chain(of_remote("url")).next() {
        Some(address) => address,
        None if name.contains([':', '/', '\\']) => name,
        None if remotes.is_empty() => return Err(format!("there is no remote `{name}`").into()),
        None => return Err(format!("there is no remote `{name}`, only {}", remotes.join(", ")).into()),
    };
    let copied = COPIED.into_iter().flat_map(|setting| of_remote(setting).map(move |value| (setting, value)));
    let settings =
        copied.chain([("url", address)]).map(|(key, value)| (format!("remote.{ALIAS}.{key}"), value.to_owned()));
    Ok(Chosen { name: name.to_owned(), settings: settings.collect() })
}
