//! Which remote is meant, and the settings by which git reaches it.

use super::runner::Runner;
use crate::Result;

/// Git is given the remote under this name, with none of its refspecs. With those, it would point a tracking ref at an
/// object that the repository does not have, or mirror every branch.
pub(super) const ALIAS: &str = "carry-transfer";

/// The settings of a remote that say how it is reached, beside its address.
const COPIED: [&str; 6] = ["proxy", "proxyauthmethod", "receivepack", "uploadpack", "vcs", "serveroption"];

/// Has [`ALIAS`] stand for the remote that is meant, and gives that remote's name.
pub(super) fn define_alias(
    runner: &mut Runner,
    name: Option<&str>,
    branch: Option<&str>,
    pushes: bool,
) -> Result<String> {
    let listed = runner.ask(&["config", "-z", "--get-regexp", r"^(remote|branch)\."])?;
    let all = Vec::from_iter(listed.split_terminator('\0').filter_map(|setting| setting.split_once('\n')));
    let values = |key: String| all.iter().filter(move |(name, _)| *name == key).map(|(_, value)| *value);
    let mut remotes =
        Vec::from_iter(all.iter().filter_map(|(key, _)| key.strip_prefix("remote.")?.strip_suffix(".url")));
    remotes.dedup();

    let of_branch = |setting: &str| values(format!("branch.{}.{setting}", branch?)).next_back();
    let for_pushes = of_branch("pushremote").into_iter().chain(values("remote.pushdefault".into()).next_back());
    let usual =
        for_pushes.filter(|_| pushes).chain(of_branch("remote")).chain(["origin"]).find(|name| remotes.contains(name));
    let name = match (name.or(usual), &remotes[..]) {
        (Some(name), _) | (None, &[name]) => name,
        (None, []) => return Err("this repository has no remote".into()),
        (None, _) => return Err(format!("name one of the remotes: {}", remotes.join(", ")).into()),
    };

    let of_remote = |setting: &str| values(format!("remote.{name}.{setting}"));
    let address = match of_remote("url").next() {
        Some(address) => address,
        None if name.contains([':', '/', '\\']) => name,
        None if remotes.is_empty() => return Err(format!("there is no remote `{name}`").into()),
        None => return Err(format!("there is no remote `{name}`, only {}", remotes.join(", ")).into()),
    };
    let copied = COPIED.into_iter().flat_map(|setting| of_remote(setting).map(move |value| (setting, value)));
    let addresses = of_remote("pushurl").take(1).map(|address| ("pushurl", address)).chain([("url", address)]);
    runner
        .settings
        .extend(copied.chain(addresses).map(|(key, value)| (format!("remote.{ALIAS}.{key}"), value.to_owned())));
    Ok(name.to_owned())
}

/// Gives the address that [`ALIAS`] has once git has rewritten it. One that `pushes` is then read where it is written.
pub(super) fn settle_address(runner: &mut Runner, pushes: bool) -> Result<String> {
    let listed = runner.ask(&["remote", "--verbose"])?;
    let address = |role: &str| {
        let found = listed.lines().find_map(|line| line.strip_prefix(ALIAS)?.strip_prefix('\t')?.strip_suffix(role));
        found.ok_or("git gives the remote no address; carry needs git 2.31 or later")
    };
    let (fetch, push) = (address(" (fetch)")?, address(" (push)")?);
    if pushes && push != fetch {
        let url = format!("remote.{ALIAS}.url");
        runner.settings.retain(|(key, _)| *key != url);
        runner.settings.push((url, push.to_owned()));
    }
    Ok(if pushes { push } else { fetch }.to_owned())
}
