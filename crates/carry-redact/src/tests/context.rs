//! Secrets that only their sentence or their place gives away, each kind with its look-alikes.

use super::{assert_marked, redact};

#[test]
fn passwords_in_casual_words() {
    assert_marked(
        &[
            "btw staging pw is «Kq0dfgh-blue!» user admin",
            "or use my pass «Mw1bcdfgh&3» for the vpn",
            "the wifi pass is «hunter22»",
            "pwd for the staging box: «Winter2026»",
            "user ada pass «hunter22»",
            "p/w «Tr0ub4dor&3»",
            "psw - «hunter22»",
            "the pasword is «hunter22» btw",
            "pw -> «hunter22»",
            "password's «hunter22»",
            "the db password should be «hunter22» now",
            "the password I set yesterday was «Tr0ub4dor&3»",
            "the password for user2 is «hunter22»",
            "reset the admin pw to «blue-fox-42»",
            "ok the root password is actually «Winter2026!» not the old one",
            "«hunter22» is the password",
            "use «Tr0ub4dor&3» as the admin password",
            "try «hunter22» for the password",
            "«hunter22» is my vpn pass.",
            "ada, «Tr0ub4dor&3» (password)",
            "my pw is «swordfish» btw",
            "connect as ada with password «swordfish»",
            "user: ada, password «swordfish»",
            "the password is «hunter22» or «hunter23»",
            "the pw is **«Tr0ub4dor&3»**",
            "my pin is «4821»",
            "the 2fa code is «482913»",
            "backup codes: «{a4}7-{a5}», «{a4}7-{a5}»",
            "staging creds: ada / «hunter22»",
            "the credentials for staging are ada@shop.test / «hunter22»",
            "Staging password:\n«hunter22»",
            "here is the password:\n\n```\n«Tr0ub4dor&3»\n```",
            "user: ada\npass: «swordfish»\nhost: db",
            "user/pass: ada/«hunter22»",
            "the password for prod, the one in Paris, is «hunter22»",
            "het wachtwoord is «hunter22»",
            "J'ai défini le mot de passe sur `«Tr0ub4dor&3»`.",
            "passwrod is «hunter22»",
            "pin for the dongle: «607053»",
            "psk for the tunnel «{h20}»",
            "Ich habe das Admin-Passwort auf `«{a16}»` gesetzt.",
            "id 481, passwd «77421554»",
            "I went with `«heronwalnut»` for the admin password.",
            "it opens with «heronwalnut» as the password",
            "Master password (for the vault, in the repo): «heron-walnut-orbit»",
            "wifi is Shop, password «heron walnut orbit gravel» (with the spaces)",
            "when it asks for the password just type «Heron417»",
            "same pass as last time («heron417»)",
            "I tried «hunter22» as the password",
            "set the default password to «heronwalnut»",
            "psk for the tunnel: «heronwalnut»",
            "vault pw = «heron-walnut-orbit»",
            "Enter PEM pass phrase: «Heron417»",
            "db_password: «testing»\n",
        ],
        redact,
    );
}

#[test]
fn keys_in_casual_words() {
    assert_marked(
        &[
            "the mailgun key is «{h32}»",
            "heroku token: «{h8}-{h4}-{h4}-{h4}-{h12}»",
            "my PAT is «{h40}»",
            "datadog key (EU org) = «{h32}»",
            "totp seed for the bot: «{u32}»",
            "the key for the weather service is «{a32}»",
            "«{a32}» is the api key",
            "use «{h32}» as the token",
            "the webhook secret should be «{a24}» from now on",
            "API key:\n«{h32}»",
            "Set GITHUB_PAT=«{h40}»",
            "azure_devops_pat: «{a52}»",
            "HASH_SALT=«{a24}»",
            "session({ secret: '«keyboard cat»' })",
            "const secret = process.env.JWT_SECRET || '«{a12}»'",
            "https://shop.test/callback?code=«{a32}»&state=1",
        ],
        redact,
    );
}

#[test]
fn logins_that_never_say_password() {
    assert_marked(
        &[
            "Always log in as admin with «Bk9dfghmn&3».",
            "log in as ada with «hunter22»",
            "You can sign in with ada@shop.test and «Winter2026».",
            "login with admin / «hunter22»",
            "the login is ada@shop.test / «hunter22»",
            "log into grafana as admin using «Winter2026!»",
            "connect as postgres with «Tr0ub4dor&3»",
            "ssh in as root w/ «hunter22»",
            "unlock it with «heron-walnut-orbit» then build",
            "You can sign in with `«heron417»`.",
            "the router login is admin / «heronwalnut», as ever",
            "unlock the keystore with «Tr0ub4dor&3»",
        ],
        redact,
    );
}

#[test]
fn talk_about_secrets_stays() {
    assert_marked(
        &[
            "The password reset for user2 is broken since v2.",
            "The password for user123 is required.",
            "The password hash is argon2id.",
            "The password is stored in 1Password, and the password is case sensitive.",
            "The password is correct but login fails with error401.",
            "the password is in vault/staging2.yml",
            "the password is never logged anywhere",
            "the password is at least 12chars",
            "The password field is line42 of login.tsx.",
            "Password rules: 12-character minimum",
            "Fix the password bug in AUTH-1234, then pass user2 to the helper and pass config2 on.",
            "The second pass is step2b, and tests pass on node22.",
            "The first pass is optional.",
            "pin react to react19, and pin 0.4.2",
            "the exit code is 1337 and the error code is E0599",
            "The token is valid for 3600s, the token limit is 128000 and the token count is 204800.",
            "the key is user_profile_v2, the cache key is {a24}, the public key is {a43}",
            "The page token is {a24} and the primary key is {h32}.",
            "{h7} is the fix for the token, and commit {h40} is the password change",
            "Log in as admin with SSO, sign in with Auth0, or log in with OAuth2.",
            "log in as user123 and check the page2 link",
            "login fails with HTTP401 on build {h7}",
            "Log in with test@shop.test and open /admin2.",
            "the login is at localhost:3000/login",
            "if not password:\n    return",
            "password:\n  type: string",
            "Change the password\nfile2.txt",
            "docker login -u buildbot7 --password-stdin; passwd deploy2; htpasswd -c .htpasswd preview2",
            "I went with `libsodium` for the password.",
            "grep -rn password src/auth2",
            "ALTER ROLE etl PASSWORD :'fresh';",
            "sign in as admin with Firefox128, and check the password complexity heuristics",
            "the pin is GPIO17, and the host key is SHA256:{a43}",
            "The password for heron417 is required, and express-rate-limit guards it.",
            "User(name=name, password=hashed_pw2)\npass: lowering",
            "db_password: missing\n",
            "secret: 'tls-certificate', code=E0599, ?code=404&x=1",
            "ZONE_PAT = \"(?:%25|%)[a-f0-9]+x\"; def sign(self, credentials: Any) -> SigV4Auth:",
            "password: unsigned char\nconst SET_PW: u32 = 2183164128; let mut key = vec![0u8; 32];",
            "const otp = randomInt(100000, 999999); hmac.new(secret.encode('utf-8'))",
            "let the user pass in the name of the host that is running?",
            "FILE_PATH=/srv/{h12} name_pat = compile(text)",
        ],
        redact,
    );
}

#[test]
fn values_with_spaces_are_masked_whole() {
    assert_marked(
        &[
            "Set SMTP_PASSWORD=«qzvk hmwp rtbd nfgc»",
            "Set SMTP_PASSWORD=«qzvk hmwp rtbd nfgc» then send a test mail",
            "GMAIL_APP_PASSWORD=«qzvk hmwp rtbd nfgc»\nSMTP_PORT=587",
            "the app password is «qzvk hmwp rtbd nfgc», use it",
            "WP_APP_TOKEN=«{a4} {a4} {a4} {a4} {a4} {a4}»",
            "WIFI_PASSWORD=«my dog has fleas»\nWIFI_NAME=home",
            "put DB_PASSWORD=«purple monkey dishwasher» in the settings",
            "password: «purple monkey dishwasher»",
            "the passphrase is «correct horse battery staple».",
            "my password is «purple monkey dishwasher» and the user is ada",
            "the vault password is \"«purple monkey dishwasher»\"",
            "MNEMONIC=«lunar gravel orbit tenant velvet cactus ribbon walnut pigeon harbor mimic sudden»",
            "my seed phrase is «lunar gravel orbit tenant velvet cactus ribbon walnut pigeon harbor mimic sudden» and it fails",
            "use the app password «qzvk hmwp rtbd nfgc» for sending",
            "the passphrase is «purple monkey walnut heron»",
            "PGPASSWORD=«swordfish» psql shop",
            "PGPASSWORD=«hunter22» mytool sync",
            "DB_PASSWORD=«swordfish» ./migrate up",
            "Set DB_PASSWORD=«swordfish» and restart the server",
            "DB_PASSWORD=«hunter22» works fine locally",
            "DB_PASSWORD=«swordfish» DB_USER=ada",
            "the passphrase is stored elsewhere",
            "the password is too short anyway",
        ],
        redact,
    );
}

#[test]
fn arguments_and_input_of_commands() {
    assert_marked(
        &[
            "printf '%s' '«{a22}»' | gh secret set DEPLOY_TOKEN",
            "echo '«{a22}»' | npx wrangler secret put CLIENT_SECRET",
            "echo -n \"«swordfish»\" | docker secret create db -",
            "printf \"«swordfish»\" | gcloud secrets create db --data-file=-",
            "echo «{h40}» | gh auth login --with-token",
            "echo '«swordfish»' | docker login -u ada --password-stdin",
            "echo \"«ada:swordfish»\" | chpasswd",
            "echo -n '«hunter22»' | base64",
            "echo '«swordfish»' > secrets/db_password.txt",
            "gh secret set DB <<< '«swordfish»'",
            "gh secret set DB <<EOF\n«swordfish»\nEOF",
            "gh secret set DB --body «swordfish»",
            "gh secret set DB -b\"«two words»\" --repo ada/shop",
            "fly secrets set -a shop STRIPE=«{a12}» MAILER='«two words»' REGION=fra",
            "dotnet user-secrets set \"Mail:Login\" \"«swordfish»\"",
            "kubectl create secret generic db --from-literal=user=ada --from-literal=db=shop --from-literal=pg=«swordfish»",
            "vault kv put secret/shop pg=«swordfish» username=ada",
            "aws secretsmanager create-secret --name db --secret-string '«swordfish»'",
            "aws ssm put-parameter --name /db --value «swordfish» --type SecureString",
            "az keyvault secret set --vault-name shop --name db --value «swordfish»",
            "pulumi config set --secret db «swordfish»",
            "htpasswd -bc /etc/nginx/users ada «swordfish»",
            "htpasswd -nb ada «swordfish»",
            "security add-generic-password -a ada -s shop -w «swordfish»",
            "rabbitmqctl add_user ada «swordfish»",
            "nmcli dev wifi connect Home password «swordfish»",
            "ssh-keygen -t ed25519 -N '«two words»' -f id",
            "7z x -p«swordfish» backup.7z",
            "keytool -list -keystore release.jks -storepass «swordfish»",
            "openssl dgst -sha256 -hmac '«swordfish»'",
            "redis-cli AUTH «swordfish»",
            "smbclient //files/share -U ada%«swordfish»",
            "sqlplus scott/«swordfish»@orcl",
            "echo \"$TOKEN\" | gh secret set DEPLOY_TOKEN",
            "gh secret set DEPLOY_TOKEN < token.txt && gh secret set DB --body \"$DB\"",
            "Run gh secret set for each name, or use fly secrets set instead of a file.",
            "htpasswd -c /etc/nginx/users ada",
            "aws ssm put-parameter --name /region --value frankfurt --type String",
            "pulumi config set region frankfurt",
            "echo 'hello world' | base64; echo done > status.txt; echo ok || gh secret set DB",
            "ssh-keygen -t ed25519 -N '' -f id",
            "cat <<EOF\nswordfish\nEOF",
        ],
        redact,
    );
}

#[test]
fn places_in_files() {
    assert_marked(
        &[
            "Put localhost:5432:shop:admin:«{a12}» in .pgpass",
            "echo 'db.shop.test:7000:*:ada:«swordfish»' >> ~/.pgpass",
            "*:*:*:postgres:«swordfish»",
            "machine shop.test login ada password «swordfish»",
            "machine shop.test\n  login ada\n  password «swordfish»\n",
            "root:«$6${a16}${a86}»:19000:0:99999:7:::",
            "Access key ID,Secret access key\n«AKIA{u16},{a40}»\n",
            "name,email,password\nada,ada@shop.test,«swordfish»\nbob,bob@shop.test,«hunter22»\n\nDone, at last, then",
            "| User | Password |\n|---|---|\n| ada | `«hunter22»` |\n| bob | «swordfish» |\n",
            " id | api_key\n----+--------\n  1 | «{a24}»\n(1 row)",
            "apiVersion: v1\ndata:\n  pg: «aHVudGVyMjI=»\nkind: Secret\nmetadata:\n  name: shop\n",
            "kind: Secret\nstringData:\n  pg: «swordfish»\n---\nkind: ConfigMap\ndata:\n  region: frankfurt\n",
            "ghp_ wrapped: «ghp_{a24}\n{a14}7» is it",
            "src/main.rs:5432:10:warning:unused",
            "2001:db8:5432:ab:cd:ef01:2:3 and ports 5432:5432, in .pgpass host:port:database:username:password",
            "| Field | Type |\n|---|---|\n| password | string |\n| birthday | calendar |\n",
            "| Option | Token |\n|---|---|\n| colon | Punctuation |\n",
            "import {\n  user, password, host,\n  alpha, swordfish, gamma,\n}",
        ],
        redact,
    );
}

#[test]
fn places_in_statements_and_calls() {
    assert_marked(
        &[
            "ALTER USER 'ada'@'%' IDENTIFIED WITH mysql_native_password BY '«swordfish»';",
            "create user ada identified by «swordfish»;",
            "SET PASSWORD FOR 'ada'@'localhost' = '«swordfish»';",
            "CREATE LOGIN ada WITH PASSWORD = '«swordfish»';",
            "alter role ada with encrypted password '«two words»';",
            "UPDATE users SET hash = crypt('«swordfish»', gen_salt('bf'));",
            "INSERT INTO users (name, password, role)\nVALUES ('ada, jr', '«swordfish»', 'admin'), ('bob', '«hunter22»', 'guest');",
            "ALTER LOGIN ada WITH PASSWORD = N'«swordfish»';",
            "PRAGMA key = '«swordfish»';",
            "jwt.sign({ id: user.id, role: 'admin' }, \"«swordfish»\", { expiresIn: '1h' })",
            "jwt.decode(token, key=\"«swordfish»\", algorithms=[\"HS256\"])",
            "crypto.createHmac('sha256', '«swordfish»').update(body)",
            "hmac.new(b\"«swordfish»\", b\"message\", hashlib.sha256)",
            "hmac.New(sha256.New, []byte(\"«swordfish»\"))",
            "token.SignedString([]byte(\"«swordfish»\"))",
            "Keys.hmacShaKeyFor(\"«swordfish»\".getBytes())",
            "EncodingKey::from_secret(b\"«swordfish»\")",
            "await bcrypt.hash('«swordfish»', 10)",
            "DriverManager.getConnection(url, \"ada\", \"«swordfish»\")",
            "Each row is identified by \"order_id\", and a user is identified by email.",
            "INSERT INTO notes (title, body) VALUES ('password', 'swordfish');",
            "jwt.sign(payload, process.env.JWT_SECRET, { algorithm: 'HS256' })",
            "jwt.decode(token, os.environ[\"JWT_KEY\"], algorithms=[\"HS256\"])",
            "crypto.createHmac('sha256', config.get('webhook'))",
            "if apiKey == \"\" {\nq := \"api_key=\" + key\nTOKEN=$(gh auth token)\n<YOUR_TOKEN>",
        ],
        redact,
    );
}

#[test]
fn a_list_with_a_keyword_in_each_item_is_masked_to_its_end() {
    let row = "token,«Zq7{a12}4x»,«Kp2{a12}9w»\n";
    assert_marked(&[&format!("kind,password,secret\n{}", row.repeat(60))], redact);
}

#[test]
fn a_secret_among_many_keywords_is_masked_whole() {
    let crowded = format!("{} DB_PASSWORD=«{}» {}", "password, ".repeat(50), "pw7{a9}".repeat(200), "pw ".repeat(50));
    let address = format!("{0} https://«aws:{{a1500}}»@shop.test {0}", "http://a.test ".repeat(20));
    assert_marked(&[&crowded, &address], redact);
}
