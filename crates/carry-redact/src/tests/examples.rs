//! Secrets as people write them, and the text that resembles them.

use super::{Planted, assert_all, fill, redact};
use crate::{Ends, Redactor};

fn assert_masked(kind: &str, samples: &[&str]) {
    assert_all(
        samples
            .iter()
            .map(|sample| Planted::new(sample, 3))
            .map(|planted| (redact(&planted.text()), planted.masked(kind))),
    );
}

fn assert_kept(texts: &[&str]) {
    assert_all(texts.iter().map(|text| fill(text, 3)).map(|text| (redact(&text), text)));
}

#[test]
fn passwords_in_settings_and_code() {
    assert_masked(
        "password",
        &[
            "export PGPASSWORD=«swordfish» && psql",
            "DB_PASS=«p@ss;w0rd,#!»",
            "MYSQL_PWD='«two words»'",
            "DB_PASSWORD_PROD=«$ecret99»",
            "POSTGRES_PASSWORD: «postgres»\n",
            "  password: «swordfish» # change it",
            "password: «correct-horse-battery»",
            "password: «Tr0ub4dor&3»",
            "password = «swordfish»",
            "spring.datasource.password=«swordfish»",
            r#"{"user":"ada","password":"«a \"b\" c»"}"#,
            r#"{\"password\": \"«swordfish»\"}"#,
            "'password' => '«swordfish»',",
            "passphrase: \"«correct horse battery staple»\"",
            "const DB_PASSWORD: &str = \"«swordfish»\";",
            "password := \"«swordfish»\"",
            "config[\"password\"] = \"«swordfish»\"",
            "connect(user='ada', password='«swordfish»')",
            "auth: { user: 'ada', pass: '«hunter22»' }",
            "user.setPassword(\"«hunter22»\")",
            "define('DB_PASSWORD', '«swordfish»');",
            "Uid=sa;Pwd=«swordfish»;",
            "psk=\"«swordfish»\"",
            "HTTPBasicAuth(\"ada\", \"«swordfish»\")",
            "<password>«swordfish»</password>",
            "<add key=\"DbPassword\" value=\"«swordfish»\"/>",
            "- name: DB_PASSWORD\n  value: «swordfish»",
            "Server=db;User Id=sa;Password=«swordfish»;Encrypt=true",
            "host=db password=«swordfish» dbname=shop",
            "https://shop.test/login?user=ada&password=«swordfish»&next=1",
            "${DB_PASSWORD:-«hunter22»}",
            "CREATE USER ada WITH PASSWORD '«swordfish»';",
            "CREATE USER ada IDENTIFIED BY '«swordfish»';",
            "machine shop.test login ada password «hunter22»",
            "\x1b[34m\"password\"\x1b[0m: \x1b[32m\"«swordfish»\"\x1b[0m",
        ],
    );
}

#[test]
fn passwords_on_command_lines() {
    assert_masked(
        "password",
        &[
            "psql --password=«swordfish» -h db",
            "tool --db-password «swordfish» --verbose",
            "mysqldump -h db -uroot -p'«two words»' shop",
            "curl -s \\\n  -H 'Accept: text/plain' \\\n  -u ada:«swordfish» https://shop.test",
            "curl --user \"ada:«two words»\" https://shop.test",
            "sshpass -p «swordfish» ssh -p 22 db",
            "redis-cli -h db -a «swordfish» ping",
            "docker login -u ada -p «swordfish»",
            "ConvertTo-SecureString -AsPlainText -String '«two words»'",
            "openssl pkcs12 -passin pass:«swordfish» -in a.p12",
        ],
    );
}

#[test]
fn passwords_in_sentences() {
    assert_masked(
        "password",
        &[
            "the password is «hunter2», don't share it",
            "My password is «swordfish».",
            "the password for the staging db is «Tr0ub4dor&3» I think",
            "the password is: `«swordfish»`",
            "log in as admin with password «Winter2026!» and look",
            "I changed the password to «hunter22»",
            "**Password:** «hunter22»",
            "| password | «hunter22» |",
            "user: ada, pw: «hunter22»",
            "the creds are ada/«Winter2026!»",
            "la contraseña es «hunter22»",
            "пароль: «hunter22»",
            "密码：«hunter22»，请登录",
        ],
    );
}

#[test]
fn other_named_secrets() {
    assert_masked(
        "secret",
        &[
            "aws_secret_access_key = «{a13}/{a7}+{a18}»",
            "AWS_SECRET_ACCESS_KEY=«/{a39}»",
            "JWT_SECRET=«supersecret»",
            "SECRET_KEY_BASE=«{h128}»",
            "MAPS_KEY=«{h32}»",
            "\"clientSecret\": \"«{a8}~{a20}»\"",
            "curl -H 'X-Api-Key: «{h8}-{h4}-{h4}-{h4}-{h12}»'",
            "//registry.test/:_authToken=«{a30}»",
            "https://maps.test/?key=«{a24}»&q=1",
            "https://shop.test/cb?access_token=«{a24}»&state=1",
            "AccountName=shop;AccountKey=«{a86}==»;EndpointSuffix=test",
            "deploy --token «{a24}»",
            "my API key is «{h32}», use it",
            "here is my key: «{a40}»",
            "the token is «{h40}»",
            "PresharedKey = «{a43}=»",
            "gh secret set DEPLOY_TARGET_FOR_EU_2 --repo ada/shop --body \"«{a32}»\"",
            "client-key-data: «{a200}»",
            "os.environ.setdefault(\"API_KEY\", \"«{a24}»\")",
        ],
    );
    assert_masked(
        "auth-header",
        &["-H \"Authorization: token «{h40}»\"", "headers.set('Authorization', 'Bearer «opensesame»')"],
    );
    assert_masked("cookie", &["curl -b '«sid={a32}»' https://shop.test"]);
    assert_masked(
        "github-token",
        &["GITHUB_TOKEN=«ghp_{a36}»", "Authorization: Bearer «ghp_{a36}»", "glued«ghp_{a36}»"],
    );
}

#[test]
fn credentials_in_addresses() {
    assert_masked(
        "url-credentials",
        &[
            "postgres://«shop:p@ss@word»@db.test:5432/shop",
            "postgres://«shop:a/b#c?d!»@db/shop?user=ada@shop.test",
            "mongodb+srv://«shop:p%40ss»@db.test/shop",
            "redis://«:swordfish»@db:6379",
            "amqp://«shop:12345»@db",
            "smtp://«ada@shop.test:swordfish»@mail.test",
            "https://«{h40}»@git.test/shop.git",
            "https://«x-access-token:ghs_{a36}»@git.test/shop.git",
            r"https:\/\/«shop:swordfish»@db.test\/",
        ],
    );
}

#[test]
fn keys_that_are_numbered_or_incomplete() {
    assert_masked(
        "private-key",
        &[
            "  1→«-----BEGIN OPENSSH PRIVATE KEY-----\n  2→{a70}\n  3→{a12}\n  4→-----END OPENSSH PRIVATE KEY-----»\n  5→",
            "«-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,{u32}\n\n{a64}\n-----END RSA PRIVATE KEY-----»",
            "«-----BEGIN PGP PRIVATE KEY BLOCK-----\n\n{a64}\n={a4}\n-----END PGP PRIVATE KEY BLOCK-----»",
            "$ head -3 id\n«-----BEGIN PRIVATE KEY-----\n{a64}\n{a64}»\n$ ls",
            "$ tail -3 id\n«{a64}\n{a10}==\n-----END PRIVATE KEY-----»",
            "Private-Lines:« 2\n{a64}\n{a64}»\n",
        ],
    );
}

#[test]
fn code_stays() {
    assert_kept(&[
        "pub password: Option<String>,",
        "password: SecretStr",
        "password: string;",
        "def login(user, password=None, token=token):",
        "connect(password=args.password, user=user)",
        "connect(password=pw)",
        "self.password = password",
        "let password = read_line()?;",
        "password = os.environ[\"DB_PASSWORD\"]",
        "password: z.string().min(8),",
        "const apiKey = process.env.API_KEY;",
        "secret: Uint8Array,",
        "privateKey: ed25519.PrivateKey",
        "token: &'a str",
        "if password == confirmation {",
        "print(\"password: \" + password + \"!\")",
        "type={shown ? \"password\" : \"email\"}",
        "<input type=\"password\" name=\"password\" />",
        "\"password\": \"Enter your password\"",
        "passwordField: \"Password\", max_tokens: 128000000",
        "const TOKEN_KEY = \"auth_token\";",
        "Token::Identifier(name) => token.kind",
        "src/auth/password.rs:12:    check(password)",
        "/etc/passwd:root:x:0:0",
        "PWD=/srv/shop OLDPWD=/srv",
        "--- PASS: TestLogin2 (0.01s)",
        "docker run --name mysql -p3306:3306 mysql",
        r"/^(https?:\/\/|ssh:\/\/|git@|file:\/\/).+/",
        "password VARCHAR(255) NOT NULL",
        "token = lexer.next2()",
        "ACCESS_TOKEN = \"access_token\"; RESET_PASSWORD = 'reset-password'",
        r#""registry-auth-token": "^5.0.2", "generate-password": "1.7.1-rc1""#,
        "credentials: config/prod2.json, login: localhost:300000",
        "mkdir -p mysql && cp -p a b",
    ]);
}

#[test]
fn placeholders_stay() {
    assert_kept(&[
        "PASSWORD=$DB_PASSWORD TOKEN=${TOKEN} SECRET=$(cat secret) API_KEY=%API_KEY%",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "password: \"{{ vault_password }}\"",
        "PASSWORD=<your password>",
        "API_KEY=your-api-key-here",
        "OPENAI_API_KEY=sk-...",
        "password: ********",
        "PASSWORD=\nUSER_NAME=ada",
        "PASSWORD_FILE=/run/secrets/db",
        "postgres://shop:${PASSWORD}@db/shop postgres://shop:<password>@db/shop",
        "curl -u \"$USER:$PASSWORD\" https://shop.test",
    ]);
}

#[test]
fn prose_hashes_and_ids_stay() {
    assert_kept(&[
        "The password is required, and the password is hashed. The password is wrong.",
        "password: must be at least 8 characters",
        "Use the --password flag, or --token to pass the token.",
        "The password is 12-characters long and the password is base64 encoded.",
        "All tests pass {h7} and the token is valid until 2026-01-31.",
        "The key is {h8}-{h4}-{h4}-{h4}-{h12}; the secret is out.",
        "All tests pass: 2026-01-31T10:00:00Z. Use this key: {h40}, or this key: user_profile_v2.",
        "commit {h40}\nsha256:{h64}\nintegrity sha512-{a86}==",
        "toolu_01{a22} msg_{a24} cache_key: {h32} nextPageToken: {a20} \"key\": \"{h32}\"",
        "ssh://git@git.test:22/shop.git https://shop.test/@ada git@git.test:shop.git",
        "-----BEGIN PUBLIC KEY-----\n{a64}\n-----END PUBLIC KEY-----",
    ]);
}

#[test]
fn a_users_pattern_masks_its_matches_but_no_mask() {
    let redactor = Redactor::new().with_patterns(&["[A-Z]{8}".into(), "^pin .*$".into(), "q*".into()]).unwrap();
    let got = redactor.redact("ABCDEFGH password=hunter2\r\npin 12\r\n");
    assert_eq!(got.as_str(), "[REDACTED:custom] password=[REDACTED:password]\r\n[REDACTED:custom]\r\n");
}

#[test]
fn a_broken_pattern_is_named_in_one_line() {
    let error = Redactor::new().with_patterns(&["corp-(".into()]).unwrap_err();
    assert_eq!(error.to_string(), "the pattern `corp-(` is not valid: unclosed group");
}

#[test]
fn ends_are_whole_lines_or_words_and_short_texts_are_kept() {
    let ends = |text: &str, head, tail| Redactor::new().redact_ends(&Ends::of(text, head, tail)).into_string();
    let lines: String = (0..100).map(|number| format!("line {number}\n")).collect();
    assert_eq!(ends(&lines, 23, 26), "line 0\nline 1\nline 2\n[…]\nline 97\nline 98\nline 99\n");
    assert_eq!(ends(&"word ".repeat(100), 12, 12), "word word\n[…]\nword word ");
    assert_eq!(ends(&"語".repeat(100), 7, 7), "語語\n[…]\n語語");
    assert_eq!(ends(&lines, usize::MAX, usize::MAX), lines);
    assert!(Ends::of(&lines.repeat(1000), 500, 300).bytes() < 1400);
}

#[test]
fn ends_show_nothing_of_a_key_that_has_neither_first_nor_last_line_in_them() {
    let planted = Planted::new(&format!("«-----BEGIN PRIVATE KEY-----\n{}»(cut off)", "{a64}\n".repeat(40)), 4);
    let got = Redactor::new().redact_ends(&Ends::of(&planted.text(), 200, 300));
    assert_eq!(got.as_str(), "[REDACTED:private-key]\n[…]\n(cut off)");
}
