//! The output of a command that prints a secret with nothing around it to say so.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::edit::Edit;
use crate::secrets::files::pgpass_passwords;
use crate::secrets::looks::{Look, is_scrambled, is_setting, look};
use crate::secrets::names::names_secret;
use crate::secrets::value;
use crate::secrets::words::words_after;
use crate::text::{ends_with_any, is_listed, words_backwards};
use crate::vocabulary::is_common;

/// Commands that print a secret alone, or make a new one. Each is words that must all stand in the command, in order.
const PRINTERS: &[&str] = &[
    "auth token",
    "auth:token",
    "print-access-token",
    "print-identity-token",
    "get-login-password",
    "create token",
    "token create",
    "tokens create",
    "whoami -t",
    "op read",
    "bw get password",
    "bw unlock",
    "pass show",
    "gopass show",
    "lpass show",
    "secret-tool lookup",
    "find-generic-password",
    "find-internet-password",
    "keyring get",
    "secrets versions access",
    "vault print token",
    "openssl rand",
    "pwgen",
    "wg genkey",
    "wg genpsk",
    "rails secret",
    "rake secret",
    "phx.gen.secret",
    "key:generate",
    "urandom",
];
/// Calls with which a one-line script makes a secret.
const GENERATORS: &[&str] =
    &["secrets.token_", "randomBytes(", "get_random_secret_key", "generate_key(", "SecureRandom."];
/// Commands that print what a store of secrets holds, with names and dates around it.
const STORES: &[&str] = &[
    "get-secret-value",
    "ssm --with-decryption",
    "keyvault secret show",
    "vault kv get",
    "vault read",
    "get secret",
    "get secrets",
    "doppler secrets",
    "op item get",
    "infisical secrets",
    "get-access-token",
    "keys list",
    "elasticsearch-reset-password",
];
/// Programs and verbs that print what their argument names.
const READERS: &str = "echo printf printenv cat head tail type get-content jq yq grep rg get config:get env:get read show output print --query --field -field";
/// Programs that pass on their input, or a part of it.
const FILTERS: &str = "base64 tr head tail cut awk sed xargs tee cat fold sort uniq jq yq grep xxd";
/// How the names of files end in which programs keep their passwords.
const SETTINGS: &[&str] = &[
    ".yml",
    ".yaml",
    ".ini",
    ".conf",
    ".cnf",
    ".properties",
    ".tfvars",
    "settings.json",
    "config.json",
    "config.toml",
    "secrets.json",
    "secrets.toml",
    "credentials",
    "config.php",
];
/// Files of pgbouncer, s3fs, PPP, OpenVPN, rsync and others, in which a password follows its account with no label.
const ACCOUNT_FILES: &[&str] = &[
    "userlist.txt",
    "passwd-s3fs",
    "ap-secrets",
    "auth.txt",
    "rsyncd.secrets",
    "sasl_passwd",
    "davfs2/secrets",
    "passwords.txt",
    "creds.txt",
    "credentials.txt",
];
/// What a store of secrets keeps beside them.
const OTHER_FIELDS: &str = "id uid arn name version time timestamp date namespace accessor user username host port";
/// A longer output is a listing or a log.
const LONGEST: usize = 64 << 10;

/// How a command gives a secret away.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Printing {
    /// On a line of its own.
    Alone,
    /// Also as the value of some field.
    InFields,
}

pub(crate) fn prints_secret(command: &str) -> bool {
    printing(command).is_some()
}

pub(crate) fn find(command: &str, output: &str, edits: &mut Vec<Edit>) {
    let mut found = Vec::new();
    if command.contains("pgpass") {
        pgpass_passwords(output, 0..output.len(), &mut found);
    }
    if lists_accounts(command) {
        found.extend(in_each_line(output, last_field));
    }
    if let Some(printing) = printing(command) {
        let has_commits = command.contains("git ") || command.contains("sum ") || command.contains("docker run");
        let is_only_line = output.trim().lines().nth(1).is_none();
        let secrets = in_each_line(output, |line| secret_in(line, printing, is_only_line));
        found.extend(secrets.filter(|secret| !has_commits || !value::is_hash(&output[secret.clone()])));
    }
    edits.extend(found.into_iter().map(|secret| Edit::guessed_mask(secret, "secret")));
}

/// Where in `output` the parts stand that `find` picks from its lines.
fn in_each_line(output: &str, find: impl Fn(&str) -> Option<Range<usize>>) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    output.split_inclusive('\n').filter_map(move |line| {
        let start = end;
        end += line.len();
        find(line).map(|part| start + part.start..start + part.end)
    })
}

/// Whether `command` prints the environment or a file of settings.
pub(crate) fn are_settings(command: &str, output: &str) -> bool {
    let prints_settings = |word| matches!(word, "env" | "printenv") || is_settings(word);
    output.len() <= LONGEST && command.split_ascii_whitespace().take(12).any(prints_settings)
}

pub(crate) fn is_settings(path: &str) -> bool {
    path.contains(".env") || ends_with_any(path.trim_end_matches(['"', '\'']), SETTINGS)
}

/// A quick look, by which nearly all commands are passed over.
pub(crate) fn may_hold_secret(command: &str, output: &str) -> bool {
    static SIGNS: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let signs = [
            "pass", "pw", "secret", "token", "key", "cred", "rand", "_pat", "psk", "whoami", "op ", "bw ", "vault",
            "decrypt", "userlist", "auth.txt",
        ];
        AhoCorasick::builder().ascii_case_insensitive(true).build(signs).expect("the signs are few and short")
    });
    output.len() <= LONGEST
        && SIGNS.is_match(command)
        && (command.contains("pgpass") || lists_accounts(command) || prints_secret(command))
}

pub(crate) fn lists_accounts(command: &str) -> bool {
    ACCOUNT_FILES.iter().any(|file| command.contains(file))
}

/// The password that ends a line of one of the [`ACCOUNT_FILES`].
pub(crate) fn last_field(line: &str) -> Option<Range<usize>> {
    let line = line.trim_end().trim_end_matches(['"', '*', ' ', '\t']);
    let field = line.rsplit([':', ' ', '\t', '"', '→']).next()?;
    let is_quoted = line[..line.len() - field.len()].ends_with("\" \"");
    (look(field) >= if is_quoted { Look::Plain } else { Look::Mixed }).then_some(line.len() - field.len()..line.len())
}

fn printing(command: &str) -> Option<Printing> {
    let pipelines = command.split(['\n', ';']).flat_map(|part| part.split("&&")).flat_map(|part| part.split("||"));
    let by_pipeline = pipelines.filter_map(printing_by_pipeline).max();
    let is_script = command.contains(" -c ") || command.contains(" -e ");
    by_pipeline.or((is_script && GENERATORS.iter().any(|call| command.contains(call))).then_some(Printing::Alone))
}

/// Goes back from a pipeline's last program, through those that only filter, to the one whose output is shown.
fn printing_by_pipeline(pipeline: &str) -> Option<Printing> {
    for stage in pipeline.rsplit('|') {
        let words: Vec<_> = stage.split_whitespace().map(|word| word.trim_matches(['"', '\'', '(', ')'])).collect();
        let is_hidden = words.iter().any(|word| word.starts_with('>') || word.contains("$(") && words[0] != "echo");
        if is_hidden || words.iter().any(|word| selects_other_field(word)) {
            return None;
        }
        let names: Vec<_> = words.iter().map(|word| bare_name(word)).collect();
        let has = |phrase: &&str| {
            let mut rest = names.iter();
            names.iter().any(|name| !name.is_empty() && phrase.starts_with(name))
                && phrase.split(' ').all(|wanted| rest.any(|name| *name == wanted))
        };
        // Without `-o`, kubectl lists only the secrets' names.
        let lists_names = words.contains(&"kubectl")
            && words.contains(&"get")
            && !words
                .iter()
                .any(|word| word.starts_with("-o") || word.starts_with("--out") || word.starts_with("--template"));
        if STORES.iter().any(has) && !lists_names {
            return Some(Printing::InFields);
        }
        let reader = words.iter().position(|word| is_listed(word.split('=').next().unwrap_or_default(), READERS));
        let is_named = |word: &&str| {
            names_secret(word)
                && (!word.chars().all(char::is_alphabetic) || !matches!(words[reader.unwrap_or(0)], "echo" | "printf"))
        };
        let lists_files =
            words.iter().any(|word| matches!(*word, "-l" | "-rl" | "-c" | "-ril")) && matches!(words[0], "grep" | "rg");
        if PRINTERS.iter().any(has)
            || reader.is_some_and(|reader| words[reader..].iter().any(is_named) && !lists_names && !lists_files)
        {
            return Some(Printing::Alone);
        }
        if !is_listed(words.first()?, FILTERS) {
            return None;
        }
    }
    None
}

/// A program or a file without its folder, and without the signs that a shell has before it.
fn bare_name(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word).trim_start_matches(['$', '(', '<'])
}

/// `-field=username` or `jsonpath={.metadata.uid}`.
fn selects_other_field(word: &str) -> bool {
    let is_selector = word.contains("field=") || word.contains("{.") || word.starts_with('.') && !word.contains('/');
    is_selector && names_other_field(word)
}

fn names_other_field(name: &str) -> bool {
    words_backwards(name).next().is_some_and(|last| is_listed(last, OTHER_FIELDS))
}

fn secret_in(line: &str, printing: Printing, is_only_line: bool) -> Option<Range<usize>> {
    // A tool that reads a file numbers its lines.
    let number = line.trim_start().trim_start_matches(|digit: char| digit.is_ascii_digit());
    let content = number.strip_prefix(['\t', '→', ')']).unwrap_or(line).trim();
    let start = line.trim_end().len() - content.len();
    if !content.contains(char::is_whitespace) {
        let word = content.trim_matches('"');
        let start = start + content.len() - content.trim_start_matches('"').len();
        let is_random = value::is_random(word, 16) && !word.contains(['{', '"']) && is_scrambled(word);
        let is_secret = match look(word) {
            Look::Harmless => is_random && !word.contains('.'),
            Look::Plain => is_only_line && !is_common(word) && !value::is_ordinary_word(word),
            Look::Number => is_only_line && word.len() >= 6,
            Look::Mixed | Look::Chosen | Look::Odd => !word.ends_with([':', ',', ';']),
        };
        return (is_secret && !is_setting(word)).then_some(start..start + word.len());
    }
    let words: Vec<_> = words_after(line, start).filter(|word| word.text.contains(char::is_alphanumeric)).collect();
    let [name, .., last] = &words[..] else { return None };
    let is_value = name.is("value secretstring secretbinary payload")
        && !value::is_placeholder(last.text)
        && words.len() == 2
        && !last.text.starts_with('{');
    let is_odd = look(last.text) >= Look::Chosen && !value::is_uuid(last.text) && !names_other_field(name.text);
    (printing == Printing::InFields && (is_value || is_odd)).then(|| last.range.clone())
}
