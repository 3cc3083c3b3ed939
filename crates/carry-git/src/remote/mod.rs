//! The [`Remote`] trait on the user's own git program, which has their credentials, proxies and transports.

mod runner;
mod settings;

use std::collections::BTreeMap;
use std::fmt;
use std::io::Write;
use std::path::Path;

use carry_core::{Error, Head, Host, Listing, Remote, Repository};

use self::runner::Runner;
use self::settings::{ALIAS, define_alias, settle_address};
use crate::{GitRepository, Result};

const PREFIX: &str = "refs/carry/";
/// The most that git may print of a remote's refs, or of one commit or tree.
const LISTING_BYTES: u64 = 16 << 20;

/// A remote of a git repository. It needs git 2.31 or later on the host's `PATH`.
///
/// The repository gains no ref and no object, and none of its hooks is run.
pub struct GitRemote {
    runner: Runner,
    name: String,
    address: String,
}

impl GitRemote {
    /// The remote with this `name`, at the address that git fetches from. The name may also be an address. By default it
    /// is the checked-out branch's remote, else `origin`, else the only one.
    pub fn to_pull_from(repository: &GitRepository, host: &Host, name: Option<&str>) -> Result<Self, Error> {
        Self::open(repository, host, name, false).map_err(Error::External)
    }

    /// The same at the first address that git pushes to. Its refs are read there too.
    pub fn to_push_to(repository: &GitRepository, host: &Host, name: Option<&str>) -> Result<Self, Error> {
        Self::open(repository, host, name, true).map_err(Error::External)
    }

    fn open(repository: &GitRepository, host: &Host, name: Option<&str>, pushes: bool) -> Result<Self> {
        let branch = if let Head::Branch(branch) = repository.head()? { Some(branch) } else { None };
        let mut runner = Runner::new(repository, host)?;
        let name = define_alias(&mut runner, name, branch.as_deref(), pushes)?;
        let address = settle_address(&mut runner, pushes)?;
        Ok(Self { runner, name: without_credentials(&name), address: without_credentials(&address) })
    }

    fn failed(&self, what: &str) -> impl FnOnce(crate::Failure) -> Error {
        let what = format!("{what} {}", self.name);
        move |failure| Error::external(format!("{what}: {}", failure.to_string().replace(ALIAS, "the remote")))
    }
}

/// An address without the password or token that may stand before its host.
fn without_credentials(address: &str) -> String {
    let Some((scheme, rest)) = address.split_once("://") else { return address.to_owned() };
    let host = rest[..rest.find('/').unwrap_or(rest.len())].rfind('@').map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[host..])
}

impl Remote for GitRemote {
    fn name(&self) -> &str {
        &self.name
    }

    fn address(&self) -> &str {
        &self.address
    }

    fn refs(&self, scratch: &Path) -> Result<BTreeMap<String, String>, Error> {
        let arguments = ["ls-remote", "--refs", ALIAS, "refs/carry/*"];
        let listed = self.runner.run(scratch, &arguments, b"", LISTING_BYTES).map_err(self.failed("cannot read"))?;
        let listed = String::from_utf8_lossy(&listed);
        let refs = listed.lines().filter_map(|line| {
            let (commit, name) = line.split_once('\t')?;
            Some((name.strip_prefix(PREFIX)?.to_owned(), commit.to_owned()))
        });
        Ok(refs.collect())
    }

    fn fetch(&self, scratch: &Path, commits: &[&str], most_bytes: u64) -> Result<(), Error> {
        let arguments = [
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-recurse-submodules",
            "--no-write-fetch-head",
            "--no-prune",
            "--stdin",
            ALIAS,
        ];
        let wanted = String::from_iter(commits.iter().map(|commit| format!("{commit}\n")));
        self.runner.run(scratch, &arguments, wanted.as_bytes(), most_bytes).map(drop).map_err(Error::External)
    }

    fn list(&self, scratch: &Path, commit: &str) -> Result<Listing, Error> {
        let ask = |arguments: &[&str]| {
            let output = self.runner.run(scratch, arguments, b"", LISTING_BYTES).map_err(Error::External)?;
            Ok::<_, Error>(String::from_utf8_lossy(&output).into_owned())
        };
        let mut listing = Listing::default();
        let headers = ask(&["cat-file", "commit", commit])?;
        let author = headers.lines().take_while(|line| !line.is_empty()).find_map(|line| line.strip_prefix("author "));
        let address = author.and_then(|author| Some(author.split_once('<')?.1.split_once('>')?.0.trim()));
        listing.author = address.filter(|address| !address.is_empty()).map(str::to_owned);
        for entry in ask(&["ls-tree", "--full-tree", "-l", "-z", commit])?.split_terminator('\0') {
            let Some((fields, name)) = entry.split_once('\t') else { continue };
            if let ["100644", "blob", _, size] = fields.split_whitespace().collect::<Vec<_>>()[..] {
                listing.files.extend(size.parse().ok().map(|size| (name.to_owned(), size)));
            }
        }
        Ok(listing)
    }

    fn read(&self, scratch: &Path, commit: &str, names: &[&str]) -> Result<Vec<Vec<u8>>, Error> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let wanted = String::from_iter(names.iter().map(|name| format!("{commit}:{name}\n")));
        // A tree may have two files of one name, so the sizes that were listed are no proof.
        let arguments = ["cat-file", "--batch=%(objectsize)"];
        let output =
            self.runner.run(scratch, &arguments, wanted.as_bytes(), 16 * LISTING_BYTES).map_err(Error::External)?;
        let mut rest = &output[..];
        let mut next = || {
            let end = rest.iter().position(|byte| *byte == b'\n')?;
            let size = str::from_utf8(&rest[..end]).ok()?.parse().ok()?;
            let (content, after) = rest[end + 1..].split_at_checked(size)?;
            rest = after.get(1..)?;
            Some(content.to_owned())
        };
        names.iter().map(|name| next().ok_or_else(|| Error::external(format!("{name} cannot be read")))).collect()
    }

    fn commit(
        &self,
        scratch: &Path,
        name: &str,
        author: Option<&str>,
        files: &BTreeMap<String, Vec<u8>>,
    ) -> Result<String, Error> {
        const UNUSED: &str = "refs/carry/unsent";
        let message = format!("Handoffs from carry, for {PREFIX}{name}\n");
        let address = author.unwrap_or_default().replace(['<', '>', '\n', '\0'], "");
        let committer = if address.is_empty() { "carry" } else { &address };
        let commit = || -> Result<String> {
            let mut stream = Vec::new();
            write!(
                stream,
                "commit {UNUSED}\nmark :1\ncommitter {committer} <{address}> now\ndata {}\n{message}",
                message.len()
            )?;
            for (name, content) in files {
                write!(stream, "M 100644 inline {name}\ndata {}\n", content.len())?;
                stream.extend_from_slice(content);
            }
            // Resetting the ref to nothing keeps it from being written.
            write!(stream, "\n\nget-mark :1\nreset {UNUSED}\n\ndone\n")?;
            let id = self.runner.run(
                scratch,
                &["fast-import", "--quiet", "--done", "--date-format=now"],
                &stream,
                u64::MAX,
            )?;
            Ok(String::from_utf8(id)?.trim().to_owned())
        };
        commit().map_err(self.failed("cannot prepare the push to"))
    }

    fn update(&self, scratch: &Path, name: &str, from: Option<&str>, to: Option<&str>) -> Result<(), Error> {
        let lease = format!("--force-with-lease={PREFIX}{name}:{}", from.unwrap_or_default());
        let change = format!("{}:{PREFIX}{name}", to.unwrap_or_default());
        let arguments = ["push", "--no-verify", "--no-follow-tags", "--recurse-submodules=no", &lease, ALIAS, &change];
        self.runner.run(scratch, &arguments, b"", u64::MAX).map(drop).map_err(self.failed("cannot push to"))
    }
}

impl fmt::Debug for GitRemote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GitRemote").field("name", &self.name).field("address", &self.address).finish_non_exhaustive()
    }
}
