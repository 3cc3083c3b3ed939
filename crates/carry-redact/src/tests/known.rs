//! Values that are found by their hashes, and which values become such.

use std::sync::Arc;

use super::{assert_marked, fill};
use crate::{Findings, Fingerprint, Key, KnownValues, Redactor, secrets_in_settings};

fn knowing(secrets: &[&str]) -> Redactor {
    Redactor::without_rules().with_known(&Arc::new(KnownValues::from_iter(secrets)))
}

fn learned_from(typed: &str, printed: &str) -> Vec<String> {
    let findings = Arc::new(Findings::default());
    let redactor = Redactor::new().noting(&findings);
    redactor.redact_typed(&mut typed.to_owned(), "");
    redactor.redact(printed);
    findings.take()
}

#[test]
fn a_known_value_is_found_in_each_of_its_forms() {
    let redactor = knowing(&["blue&Heron_7", "qzvk hmwp rtbd", "пароль-77", "short"]);
    assert_marked(
        &[
            "./login.sh ada «blue&Heron_7» && echo x«blue&Heron_7»y",
            "handoffs/«BLUE&HERON_7».md",
            r"«blue\&Heron\_7»",
            "https://shop.test/?p=«blue%26Heron_7»",
            "«Ymx1ZSZIZXJvbl83»",
            "YWRhOmJs«dWUmSGVyb25f»Nw==",
            "«qzvk hmwp rtbd» or «qzvkhmwprtbd»",
            "«blue&\x1b[1mHeron_7»",
            "«пароль-77»",
            "blue&Heron_8, blue&Heron, short, password=hunter22",
        ],
        |text| redactor.redact(text).into_string(),
    );
}

#[test]
fn a_long_value_is_found_when_it_is_cut_off() {
    let long = fill("{a300}", 1);
    let redactor = knowing(&[&long]);
    assert_eq!(redactor.redact(&format!("({long})")).as_str(), "([REDACTED:secret])");
    assert_eq!(redactor.redact(&long[..128]).as_str(), "[REDACTED:secret]");
}

#[test]
fn a_value_is_not_found_in_a_mask() {
    assert_eq!(knowing(&["redacted", "secret"]).redact("a secret").as_str(), "a [REDACTED:secret]");
}

#[test]
fn fingerprints_survive_as_text_and_need_their_key() {
    let (key, other) = (Key::new([1; 16]), Key::new([2; 16]));
    let lines: Vec<String> = key.fingerprints("blue&Heron_7").iter().map(Fingerprint::to_string).collect();
    assert!(lines.iter().all(|line| line.bytes().all(|byte| byte.is_ascii_hexdigit())));
    let known = KnownValues::default();
    known.replace(key, lines.iter().map(|line| line.parse().unwrap()));
    assert!(known.is_in("it is blue&Heron_7"));
    known.replace(other, lines.iter().map(|line| line.parse().unwrap()));
    assert!(!known.is_in("it is blue&Heron_7"));
    for damaged in ["", &lines[0][..20], &format!("{}0", lines[0]), &"é".repeat(19), &"0".repeat(38)] {
        assert!(damaged.parse::<Fingerprint>().is_err(), "{damaged}");
    }
}

#[test]
fn rare_values_are_learned() {
    assert_eq!(learned_from("my password is swordfish.", ""), ["swordfish"]);
    assert_eq!(learned_from("DB_PASSWORD=walnutbramble", ""), ["walnutbramble"]);
    assert_eq!(
        learned_from("", "DB_PASSWORD=blue-fox-42 postgres://ada:p%40ss-W0rd!x@db"),
        ["blue-fox-42", "p@ss-W0rd!x"]
    );
    assert_eq!(learned_from("", "PASSPHRASE='correct horse battery staple'"), ["correct horse battery staple"]);
}

#[test]
fn short_and_common_values_are_not_learned() {
    let values = [
        "true",
        "postgres",
        "5432",
        "543210",
        "abc12",
        "password",
        "password123",
        "admin123",
        "changeme",
        "localhost",
        "development",
        "test-secret-key",
        "my_password",
        "minioadmin",
        "12345678",
    ];
    for value in values {
        let setting = format!("DB_PASSWORD={value}");
        assert_eq!(learned_from(&setting, &setting), [""; 0], "{value}");
        assert_eq!(secrets_in_settings(&setting), [""; 0], "{value}");
    }
    assert_eq!(learned_from("", "POSTGRES_PASSWORD: inventory\npostgres://shop2024:shop2024@db"), [""; 0]);
}

#[test]
fn a_password_that_digits_cut_into_short_pieces_is_learned() {
    let password = ["Zq8Lm1", "-Xw7Rt5"].concat();
    assert_eq!(secrets_in_settings(&format!("DB_PASSWORD={password}")), [password]);
}

#[test]
fn a_plain_answer_in_another_language_is_masked_and_not_learned() {
    let (findings, mut answer) = (Arc::new(Findings::default()), "continuar".to_owned());
    Redactor::new().noting(&findings).redact_typed(&mut answer, "¿Cuál es la contraseña?");
    assert_eq!((answer.as_str(), findings.take()), ("[REDACTED:password]", Vec::new()));
}

#[test]
fn the_secrets_of_a_settings_file() {
    let (hex, random) = (fill("{h32}", 1), fill("{a24}", 2));
    let file = format!(
        "# Database\r\nDB_NAME=inventory\r\nDB_PASSWORD=inventory\r\nexport ADMIN_PASS='blue #heron 7' # rotate it\n\
         SMTP_PASSWORD = qzvk hmwp rtbd nfgc\n#OLD_TOKEN=\"{hex}\"\nMAPS_KEY={random} # it's new\nCACHE_KEY=orders-v2-list\n\
         DATABASE_URL=postgres://ada:swordfish@db/shop\nNEXT_PUBLIC_API_KEY=Zx81Qw7Lp0Rt55Vb\nBUILD_ID=Qw7Lp0Rt55VbZx81\n\
         TOKEN_URL=https://shop.test/oauth2\nAPI_KEY=your-key-here\nJWT_SECRET=${{OTHER}}\nEMPTY_TOKEN=\n"
    );
    let mut wanted = ["blue #heron 7", "qzvk hmwp rtbd nfgc", &hex, &random, "swordfish"];
    wanted.sort_unstable();
    assert_eq!(secrets_in_settings(&file), wanted);
}
