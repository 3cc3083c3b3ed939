//! Values that stand apart from their names, and pieces of files that have lost the name.

use super::{assert_marked, fill, redact};
use crate::{Start, shows_nameless_secret};

#[test]
fn a_value_in_brackets_or_on_the_next_line_is_masked() {
    assert_marked(
        &[
            "SECRET_KEY = (\n    \"«{a30}»\"\n)\n",
            "SECRET_KEY = (  # noqa\r\n    '«{a30}'\r\n    '{a30}»'\r\n)\r\nDEBUG = 'yes'",
            "password = (\"«swordfish»\")",
            "password: str = (\n    \"«swordfish»\"\n",
            "+API_KEY = (\n+    \"«{a30}»\"\n+)",
            r#"{"text": "API_KEY = (\n    \"«{a30}»\"\n)"}"#,
            "connect(\n    password=\n        \"«swordfish»\",\n    host=\"db\",\n)",
            "const apiKey =\n  \"«{a30}\" +\n  \"{a30}»\";",
            "{\n  clientSecret:\n    '«{a30}»',\n  'id': 'shop'\n}",
            "PASSWORD = \\\n    \"«swordfish»\"\n",
            "password:\n  «{a20}»\nuser: ada",
            "PASSWORD = \"\"\"«swordfish»\"\"\"",
            "token = '''\n«{a30}»\n'''",
            "user.setPassword(\n    \"«{a20}»\"\n)",
            "os.getenv(\n    \"SECRET_KEY\",\n    \"«{a30}»\",\n)",
            "password = (\n    \"must be long and \"\n    \"hard to guess\"\n)",
            "INVALID_TOKEN = (\n    \"The link has expired.\"\n)",
            "auth = (\n    \"basic\",\n    \"digest\",\n)",
            "password = (\n    \"-\" if hidden else typed\n)",
            "password:\n  \"type\": \"string\"",
            "password:\n  minLength: 8\n",
            "PASSWORD=\nHOST=\"db\"",
            "class Password:\n    \"hashed\"\n",
            "let password =\n    read_line2();",
            "NAMES = [\n    \"DB_PASSWORD\",\n    \"S3_BUCKET\",\n]",
        ],
        redact,
    );
}

#[test]
fn a_yaml_block_is_masked() {
    assert_marked(
        &[
            "password: |\n  «swordfish»\nuser: ada\n",
            "db:\n  api_key: >-\n    «{a30}\n    {a30}»\n  user: ada\n",
            "- token: |+ # rotated\r\n    «{a30}»\r\n",
            "- name: DB_PASSWORD\n  value: |\n    «swordfish»\n- name: HOST",
            r#""password: |\n  «swordfish»\nuser: ada""#,
            "password: |\n  The password of the account.\n",
            "  password: |\n  username\n",
            "token: >\n  ${{ secrets.TOKEN }}\n",
            "credentials: |\n  region: west\n",
            "key: |\n  cargo-{h40}\n",
        ],
        redact,
    );
}

#[test]
fn a_typed_declaration_is_masked() {
    assert_marked(
        &[
            "const apiKey string = \"«{a30}»\"",
            "var token string = `«{a30}»`",
            "const apiKey Credential = \"«{a30}»\"",
            "static char password[] = \"«swordfish»\";",
            "char api_key[KEY_LEN] = \"«{a30}»\";",
            "Dim password As String = \"«swordfish»\"",
            "DECLARE @password NVARCHAR(50) = N'«swordfish»';",
            "db_password text := '«swordfish»';",
            "password: str | None = \"«swordfish»\"",
            "const API_KEY: &[u8; 30] = b\"«{a30}»\";",
            "const password: []const u8 = \"«swordfish»\";",
            "AuthPassword Method = \"password\"",
            "def login(password: str, user: str = \"nobody\")",
            "SELECT password FROM users WHERE name = 'nobody'",
            "<input password name=\"login\">",
            "if password and mode == \"strict\":",
            "password[user] = \"unknown\"",
            "var token string = readToken()",
        ],
        redact,
    );
}

fn assert_shown(is_expected: bool, start: Start, edits: &[(&str, &str)]) {
    let texts = edits.iter().flat_map(|(old, new)| (1..=5).map(|seed| (fill(old, seed), fill(new, seed + 9))));
    let is_wrong = |(old, new): &(String, String)| {
        [(old, new), (new, old)].iter().any(|(old, new)| shows_nameless_secret(old, new, start) != is_expected)
    };
    let wrong = Vec::from_iter(texts.filter(is_wrong));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_credential_with_no_name_is_found_on_either_side() {
    let whole_lines = [
        ("    \"old\"\n", "    \"{a20}\"\n"),
        ("  'first',\n  'second',\n)", "  'first',\n  'Winter2026',  # new\n)"),
        ("  value: old\n", "  value: {a20}\n"),
        ("}, {\n\"value\": \"\",", "}, {\n\"value\": \"{h32}\","),
        ("type = string", "type = string\ndefault = \"{a20}\""),
        ("<value>todo</value>", "<value>swordfish</value>"),
        ("{a64}\n{a64}\nport = 1", "{a64}\n{a64}\nport = 2"),
        ("", "pem.append(\"{a30}/{a33}\\n\");"),
        ("", "import os\n# ... existing code ...\n    \"{a20}\"\n"),
    ];
    assert_shown(true, Start::Line, &whole_lines);
    assert_shown(true, Start::Anywhere, &whole_lines);
    assert_shown(
        true,
        Start::Anywhere,
        &[
            ("changeme", "swordfish"),
            ("{a20}", "{a20}"),
            ("old", "admin123"),
            ("old", "Tr0ub4dor&3"),
            ("\"swordfish\"", "os.environ[\"API_TOKEN\"]"),
            ("= \"heron417\", timeout=5)", "= None, timeout=5)"),
            ("old\"\nPORT = 1", "{h32}\"\nPORT = 2"),
            ("app:old@db", "app:{a20}@db"),
            ("is unknown", "is {a20}"),
        ],
    );
}

#[test]
fn ordinary_edits_show_no_credential() {
    assert_shown(
        false,
        Start::Anywhere,
        &[
            ("5", "30"),
            ("65536", "10000000"),
            ("1.2.3", "2.0.0-rc1"),
            ("load_user", "fetchUserV2"),
            ("db_password", "database_password"),
            ("read_u32_le", "Uint8Array"),
            ("0x8f1bbcdc", "riscv_vluxseg6_mask"),
            ("CARD16 length;", "CARD32 length;"),
            ("width*2", "x1+y1"),
            ("\"pending\"", "\"approved\""),
            ("\"src/a.rs\",", "\"https://shop.test/v2\","),
            ("TODO", "Rounds to whole cents."),
            ("value: 5", "value: production"),
            ("COMMIT = \"{h40}\"", "COMMIT = \"{h40}\""),
            ("SUMS = [\n]", "SUMS = [\n  \"{h64}\",\n]"),
            ("- name: BUILD\n  value: 1", "- name: BUILD\n  value: {h32}"),
            ("", "-----BEGIN CERTIFICATE-----\n{a64}\n"),
            ("password = \"\"", "password = \"[REDACTED:password]\""),
        ],
    );
}
