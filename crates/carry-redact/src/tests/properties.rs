use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::{Planted, redact};
use crate::secrets::RULES;
use crate::{Ends, Findings, KnownValues, Redactor, secrets_in_settings};

/// Pieces that the rules react to, so that random texts reach their corners.
const PIECES: &[&str] = &[
    "password",
    "DB_PASS",
    "token",
    "api_key",
    "--secret",
    "Authorization",
    "Bearer ",
    "Cookie",
    "mysql",
    "curl",
    " -p",
    " -u ",
    "echo ",
    "| sudo -S",
    "://",
    "@",
    "@tcp(",
    ":AA",
    "?sig=",
    "密码",
    " is ",
    "sk-",
    "ghp_",
    "eyJ",
    "-----BEGIN PRIVATE KEY-----",
    "-----END PRIVATE KEY-----",
    "Zm9vYmFyQmF6UXV4MTIzNDU2Nzg5",
    "hunter22",
    "pw is ",
    "my pass ",
    " is the ",
    "log in as admin with ",
    "Tr0ub4dor&3",
    "abcd efgh ",
    "seed phrase: ",
    "jwt.sign(",
    "hmac.New(",
    "INSERT INTO t (password) VALUES (",
    "IDENTIFIED BY ",
    "htpasswd -b ",
    "secrets set ",
    "sqlplus ",
    " <<< ",
    "db:5432:shop:ada:",
    ".pgpass",
    "kind: Secret\ndata:\n",
    "name,password\n",
    "|",
    "\t",
    "**",
    "```",
    "?",
    "[REDACTED:password]",
    "/home/dev",
    "/shop",
    r"C:\Users\Zoë",
    "dev",
    "USER",
    "file://",
    "-home-",
    "=",
    ":",
    "：",
    " ",
    " ",
    "\n",
    "\r\n",
    "\"",
    "'",
    "`",
    "\\",
    "\\n",
    "/",
    ".",
    ",",
    ";",
    "&",
    "$",
    "%",
    "<",
    ">",
    "(",
    ")",
    "[",
    "{",
    "é",
    "語",
    "“",
    "\x1b[0m",
    "\x1b[",
    "\0",
];

fn noise(pieces: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 0..pieces).prop_map(|pieces| pieces.concat())
}

fn planted() -> impl Strategy<Value = Planted> {
    (0..RULES.len(), any::<u64>()).prop_map(|(rule, seed)| Planted::new(RULES[rule].sample, seed))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_planted_secret_never_survives(before in noise(12), planted in planted(), after in noise(12), gap in select(&[" ", "\n"][..])) {
        let gap = if planted.after.ends_with('\n') { "\n\n" } else { gap };
        let got = redact(&format!("{before}{gap}{}{gap}{after}", planted.text()));
        prop_assert_eq!(planted.trace_in(&got), None, "{:?}", got);
    }

    #[test]
    fn what_was_typed_or_printed_is_left_redacted(text in noise(20), before in noise(8)) {
        let findings = Arc::new(Findings::default());
        let redactor = Redactor::new().noting(&findings);
        let mut typed = findings.mask_output(&format!("gh auth token; {before}"), &text).into_owned();
        redactor.redact_typed(&mut typed, &before);
        prop_assert_eq!(redactor.redact(&typed).into_string(), typed);
        for secret in findings.take().into_iter().chain(secrets_in_settings(&text)) {
            let known = KnownValues::default();
            known.add(&secret);
            prop_assert!(known.is_in(&secret) || secret.contains('\\'), "{:?}", secret);
        }
    }

    #[test]
    fn redacting_twice_changes_nothing(text in noise(40), head in 0..60usize, tail in 0..60usize) {
        let redactor = Redactor::new().with_project("/home/dev/shop").with_home(r"C:\Users\Zoë");
        for once in [redactor.redact(&text), redactor.redact_ends(&Ends::of(&text, head, tail))] {
            prop_assert_eq!(redactor.redact(&once), once);
        }
    }
}

#[test]
fn no_cut_shows_part_of_a_secret() {
    let (redactor, filler) = (Redactor::new(), "and so on ".repeat(30));
    for rule in RULES {
        let planted = Planted::new(rule.sample, 5);
        for sample in [planted.text(), planted.text().replace('\n', "\\n")]
            .iter()
            .take(1 + usize::from(planted.secret.contains('\n')))
        {
            let gap = if sample.ends_with('\n') { "\n" } else { "" };
            let text = format!("{filler}{gap}{sample} {filler}");
            for cut in filler.len()..filler.len() + sample.len() + 2 {
                for ends in [Ends::of(&text, cut, 0), Ends::of(&text, 0, cut)] {
                    let got = redactor.redact_ends(&ends);
                    assert_eq!(planted.trace_in(&got), None, "cut at {cut}: {got}");
                }
            }
        }
    }
}
