//! Secrets that are known from who typed them and after what, or from the command that printed them.

use super::assert_marked;
use crate::{Findings, Redactor};

fn assert_typed(after: &str, samples: &[&str]) {
    assert_marked(samples, |text| {
        let mut text = text.to_owned();
        Redactor::new().redact_typed(&mut text, after);
        text
    });
}

fn assert_printed(commands: &[&str], outputs: &[&str]) {
    for command in commands {
        assert_marked(outputs, |output| Findings::default().mask_output(command, output).into_owned());
    }
}

#[test]
fn each_way_of_asking_makes_the_answer_a_secret() {
    for question in [
        "What is the database password?",
        "The migration failed. What's the password for `shop`?",
        "I need the sudo password to go on.",
        "Please provide the passphrase of the key, and I will retry.",
        "psql is prompting for a password.",
        "Password?",
        "To finish I need:\n\n- the **admin password**",
        "The installer stopped at a sudo prompt. What should I type?",
        "Do you remember the root password? Otherwise I will reset it.",
        "What is the password the board should join with?",
        "### What I need from you\n\nThe admin password.",
        "Let me know the Wi-Fi password and I will add it.",
        "The key file is encrypted. What unlocks it?",
        "sudo is prompting, and I cannot answer it.",
        "That password was rejected. Could you check it?",
        "The archive is password-protected. Do you know it?",
        "To go on I need:\n\n1. The host\n2. The admin password\n\nThen I can deploy.",
        "Could you paste `DB_PASSWORD` here?",
        "¿Cuál es la contraseña de la base de datos?",
        "数据库密码是什么？",
    ] {
        assert_typed(question, &["«swordfish»", "«hunter22»"]);
    }
}

#[test]
fn answers_to_a_question_for_a_password() {
    assert_typed(
        "What is the database password?",
        &[
            "«Kq1!{a8}»",
            "it's «swordfish»",
            "sure, «hunter22»",
            "sorry, was away. «heron-walnut-orbit»",
            "pretty sure «heronwalnut», all lower case",
            "I think I went with «heron417» but check",
            "«Heron417» and «walnut902» respectively",
            "it gave me «qzvk hmwp rtbd nfgc»",
            "1. eu-west-1\n2. «Heron417»",
            "ask infrastructure, or look in metabase",
            "same as for heron417",
            "STRIPE_KEY_V2 in doppler",
            "hm, it says: `undefined Error occurred while verifying params unable to verify it`",
            "oops sorry, «swordfish» (all in lower case)",
            "1. db2.internal\n2. «hunter22»",
            "try «blue-fox-42» I think",
            "`«hunter22»`",
            "«482913»",
            "«correct horse battery staple»",
            "«qzvk hmwp rtbd nfgc»",
            "«swordfish», and then run the migration",
            "admin / «hunter22»",
            "ada:«hunter22»",
            "ada «Winter2026»",
            "I had to look it up in the vault and found «Tr0ub4dor&3» there",
            "«hunter22»\nand the host is db01.shop.test",
            "\n```\n«Tr0ub4dor&3»\n```\n",
            "skip",
            "no idea",
            "continue",
            "postgres",
            "why?",
            "ask the team",
            "it's in .env.local",
            "use $DB_PASSWORD",
            "same as staging2, look in config/db2.yml",
            "Never mind, revert {h7} instead.",
            "I don't have it, use sqlite3 for now",
            "Leave the database alone and fix the checkout page.",
        ],
    );
}

#[test]
fn answers_to_a_question_for_a_key_or_a_code() {
    assert_typed(
        "Can you give me your Cloudflare API token?",
        &[
            "«{h32}»",
            "«{h40}»",
            "here you go: «{h8}-{h4}-{h4}-{h4}-{h12}»",
            "«{a40}», and the zone id is {h32}",
            "later",
            "swordfish",
            "first look at commit {h40}",
        ],
    );
    for said in [
        "I am blocked on the Datadog API key.",
        "Once you have the token, drop it here.",
        "Do you have the auth string?",
    ] {
        assert_typed(said, &["done\n\n«{h40}»", "«{h32}» - do not commit it"]);
    }
    assert_typed("npm wants a one-time code. What does your app show?", &["«482913»"]);
    assert_typed("What is the PIN of the signing token?", &["it's «482913»"]);
    assert_typed("Enter the verification code that was sent to you.", &["«482913»", "resend"]);
    assert_typed("I found the password.\nGo ahead.", &["«{a12}7»", "hunter22", "{h7}"]);
}

#[test]
fn answers_to_other_questions_stay() {
    for question in [
        "Which server?",
        "Which password hashing library should I use?",
        "What should the password field be called?",
        "Should I hash the password before the insert?",
        "What should I name the secret?",
        "What is the token limit of the model?",
        "I fixed the password reset. What next?",
    ] {
        assert_typed(question, &["swordfish", "staging2", "libsodium", "200000", "{h40}"]);
    }
    assert_typed("What is the password? Which library should I use?", &["libsodium", "«hunter22»"]);
    assert_typed("Which token should I use for the border?", &["primary-500"]);
    assert_typed("The token is invalid.", &["try staging2", "«{h32}»"]);
    assert_typed("I have the API token. What is the zone id?", &["{h32}"]);
    assert_typed("Which account should I log in as?", &["ada", "staging2"]);
    assert_typed("Wie lautet das Passwort?", &["keine Ahnung", "müsste «heron417» sein"]);
    assert_typed("The sign-in fails. What did you change it to?", &["oh right, «heron417»"]);
    assert_typed("It answers `Authentication required`. What now?", &["«{a16}»"]);
    assert_typed("What key should open the palette?", &["Ctrl+Shift+P"]);
    assert_typed("I will not need your password. Which host is it?", &["pg-eu-03"]);
    assert_typed("You will need to set the password in the settings.", &["kubernetes", "«hunter22»"]);
    assert_typed("Which password should I rotate, grafana2 or kibana7?", &["kibana7"]);
}

#[test]
fn passwords_in_the_users_own_sentences() {
    assert_typed(
        "",
        &[
            "wrong password, try «hunter22»",
            "the file is protected with «heron417»",
            "passwords of the test accounts:\n- ada: «hunter22»\n- host: staging2",
            "request id from the failed login: {a28}",
            "basic auth on the preview site is preview:«Heron417»",
            "this is in config/master.key, anything off?\n\n«{h32}»",
            "from /etc/pgbouncer/userlist.txt:\n\"ada\" \"«swordfish»\"",
            "the password column is utf8mb4_bin, and it fails in Safari17",
            "you can get into grafana with ops and «{a12}7»",
            "passwords:\n- dev: «Heron417»\n- prod: «Tr0ub4dor&3»",
            "[10:42] Ada: whats the pw for metabase?\n[10:43] Bob: «Heron417»",
            "пароль от сервера «Heron417»",
            "The login of user heron417 fails on chrome120 with error401, on kafka01 too.",
            "The roles are admin / moderator.",
            "u: ada p: «hunter22»",
            "that pw is old. The new one's «Tr0ub4dor&3»",
            "staging is at shop.test, admin / «hunter22»",
            "use ada@shop.test «Tr0ub4dor&3» to check the page",
            "use root:«Tr0ub4dor&3»",
            "Here is the password for the staging database\n«Tr0ub4dor&3»",
            "wifi password:\n«swordfish»",
            "$ gh auth token\n«{h40}»",
            "«Tr0ub4dor&3»",
            "The password check broke in {h7}, see test/login2 and admin/users2.",
            "the password form sends request id {a24}",
            "Now fix the password\nThanks",
        ],
    );
}

#[test]
fn a_long_random_string_with_no_other_role_is_a_secret() {
    assert_typed(
        "Deployed.",
        &[
            "«{a32}»",
            "«{h32}»",
            "use «{a40}» for the weather service",
            "here: «{a20}_{a19}»",
            "Mailgun: «{a36}»",
            "try again with `«{a43}=»`",
            "this is the new one\n\n«{a32}»\n\nput it in the settings",
            "«acme_live_{a32}»",
            "{h40}",
            "{h64}",
            "{h8}-{h4}-{h4}-{h4}-{h12}",
            "look at {h32} and {h12}",
            "the request id is {a24}",
            "public key: {a43}=",
            "open the doc {a44} and the {a20} row",
            "refund cus_{a24} and cancel req_{a32}",
            "switch to claude/fix-login-{a24} and restart api-{h10}-x2k9p",
            "see https://shop.test/d/{a44}/edit and build/{a24}.js",
            "rename getUserAccountByIdV2Async to HTTPXMLRequestHandlerFactory2",
            "integrity sha512-{a86}== and ssh-ed25519 AAAA{a64} ada",
            "01{u24} was created twice",
            "it sends {\"cursor\": \"{a32}\", \"next\": \"{a32}\"}",
            "\n```\nGET /orders {a24} 200\n{a64}\n{a64}\n```\n",
        ],
    );
    assert_typed("What is the spreadsheet's id?", &["{a44}"]);
    assert_typed("I made kQ7zx9RbTw3vLp0sYd8HnC2m.", &["delete kQ7zx9RbTw3vLp0sYd8HnC2m"]);
}

#[test]
fn what_a_command_prints_of_a_secret() {
    assert_printed(
        &[
            "gh auth token",
            "gcloud auth print-access-token",
            "cd shop && openssl rand -hex 20",
            "python3 -c 'import secrets; print(secrets.token_urlsafe(32))'",
            "op read op://shop/db/password",
            "pass show shop/db | head -1",
            "security find-generic-password -s shop -w",
            "echo $STRIPE_SECRET_KEY",
            "echo \"${DB_PASSWORD}\"",
            "docker exec db printenv POSTGRES_PASSWORD",
            "cat /run/secrets/db",
            "cat ~/.vault-token",
            "bin/rails secret",
            "cat config/master.key",
            "grep API_KEY .env | cut -d= -f2",
            "curl -s https://shop.test/login | jq -r .access_token",
            "heroku config:get SESSION_SECRET -a shop",
            "terraform output -raw db_password",
            "kubectl get secret db -o jsonpath='{.data.pg}' | base64 -d",
        ],
        &[
            "«{h40}»\n",
            "«{a20}/{a22}=»",
            "«swordfish»",
            "Warning: an update is out\r\n«hunter22»\r\n",
            "not logged in",
            "null\n",
        ],
    );
    assert_printed(
        &["cat /etc/pgbouncer/userlist.txt", "cat ~/.passwd-s3fs"],
        &["\"ada\" \"«swordfish»\"\n", "shop:ada:«{a40}»\n# one line each\n"],
    );
    assert_printed(&["redis-cli config get requirepass"], &["1) \"requirepass\"\n2) \"«heron417»\""]);
    assert_printed(&["cat ~/.pgpass"], &["db:7000:shop:ada:«swordfish»\n"]);
    assert_printed(&["cat secrets/db_password.txt"], &["     1\t«hunter22»\n"]);
    assert_printed(
        &["aws secretsmanager get-secret-value --secret-id db", "vault kv get secret/shop"],
        &[
            "{\n  \"Name\": \"db\",\n  \"VersionId\": \"{h8}-{h4}-{h4}-{h4}-{h12}\",\n  \"SecretString\": \"«swordfish»\"\n}",
            "Key      Value\n---      -----\nstripe   «{a24}»\nregion   frankfurt\n",
        ],
    );
}

#[test]
fn what_other_commands_print_stays() {
    assert_printed(
        &[
            "git rev-parse HEAD",
            "gh auth token | wc -c; sha1sum key.txt | cut -c1-40",
            "gh auth token > token.txt && git log -1 --format=%H",
            "TOKEN=$(gh auth token) ./deploy",
            "curl -H \"Authorization: Bearer $TOKEN\" https://shop.test | jq -r .id",
            "kubectl get secrets",
            "kubectl get secret db -o jsonpath='{.metadata.uid}'",
            "vault kv get -field=username secret/shop",
            "grep -rl password src",
            "cat src/password.rs",
            "echo checking the token",
            "cargo test password",
        ],
        &["{h40}\n", "{a24}", "staging2\n"],
    );
}
