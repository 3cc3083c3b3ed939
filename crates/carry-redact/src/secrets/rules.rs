//! The rule table. A new row is tested by the contract suite without further work.

use std::ops::Range;

use super::{
    Finder, Rule, calls, commands, cues, files, headers, infixed, input, key_block, logins, named, pairs, sentences,
    spaces, sql, tables, takers, url,
};

type Texts = &'static [&'static str];

/// A secret that starts with one of `prefixes`, in just that case. `\w` and `\d` are ASCII.
const fn shape(
    kind: &'static str,
    prefixes: Texts,
    shape: &'static str,
    [sample, near_miss]: [&'static str; 2],
) -> Rule {
    Rule { kind, keywords: prefixes, finder: Finder::Shape(shape), sample, near_miss }
}

/// A secret that is known by what stands around it.
const fn context(
    kind: &'static str,
    keywords: Texts,
    find: fn(&str, Range<usize>) -> Option<Range<usize>>,
    [sample, near_miss]: [&'static str; 2],
) -> Rule {
    Rule { kind, keywords, finder: Finder::Context(find), sample, near_miss }
}

/// Like [`context`], where one keyword may give several secrets away.
const fn several(
    kind: &'static str,
    keywords: Texts,
    find: fn(&str, Range<usize>, &mut Vec<Range<usize>>),
    [sample, near_miss]: [&'static str; 2],
) -> Rule {
    Rule { kind, keywords, finder: Finder::Several(find), sample, near_miss }
}

#[rustfmt::skip]
pub(crate) const RULES: &[Rule] = &[
    // Model vendors. Where two shapes match the same text, the kind that sorts first names it.
    shape("anthropic-key", &["sk-ant-"], r"sk-ant-[\w-]{16,}", ["sk-ant-api03-{a40}_{a20}-{a33}", "sk-ant-api03-..."]),
    shape("openai-key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], r"sk-[a-z]+-[\w-]{16,}",
        ["sk-proj-{a60}_{a60}", "risk-proj-management-dashboard"]),
    shape("openai-key", &["sk-"], r"sk-[\w-]{20,}", ["sk-{a48}", "sk-learn-pipeline-v2-for-beginners task-{a32}"]),
    shape("groq-key", &["gsk_"], r"gsk_[[:alnum:]]{40,}", ["gsk_{a52}", "gsk_render_node_get_bounds"]),
    shape("xai-key", &["xai-"], r"xai-[[:alnum:]]{40,}", ["xai-{a80}", "xai-org/grok-1"]),
    shape("perplexity-key", &["pplx-"], r"pplx-[[:alnum:]]{40,}", ["pplx-{a48}", "pplx-70b-online"]),
    shape("cerebras-key", &["csk-"], r"csk-[[:alnum:]]{40,}", ["csk-{a48}", "csk-vs-mi"]),
    shape("elevenlabs-key", &["sk_"], r"sk_[[:xdigit:]]{48}\b", ["sk_{h48}", "sk_buff task_{h48}"]),
    shape("tavily-key", &["tvly-"], r"tvly-[\w-]{30,}", ["tvly-dev-{a32}", "tvly-..."]),
    shape("huggingface-token", &["hf_"], r"hf_[[:alnum:]]{30,}", ["hf_{a34}", "hf_hub_download"]),
    shape("replicate-token", &["r8_"], r"r8_[[:alnum:]]{35,}", ["r8_{a37}", "r8_unorm"]),
    shape("nvidia-key", &["nvapi-"], r"nvapi-[\w-]{40,}", ["nvapi-{a64}", "nvapi-sys"]),
    shape("langsmith-key", &["lsv2_"], r"lsv2_(?:pt|sk)_\w{32,}", ["lsv2_pt_{h32}_{h10}", "lsv2_pt_..."]),
    shape("pinecone-key", &["pcsk_"], r"pcsk_\w{40,}", ["pcsk_{a6}_{a60}", "pcsk_test"]),

    // Code hosts and package registries.
    shape("github-token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], r"gh[pousr]_\w{20,}", ["ghp_{a36}", "highs_and_lows_of_the_last_week"]),
    shape("github-token", &["github_pat_"], r"github_pat_\w{20,}", ["github_pat_{a22}_{a59}", "github_pat_from_the_environment"]),
    shape("gitlab-token", &["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-"], r"gl[a-z]+-[\w-]{20,}(?:\.\w\w\.\w{9})?",
        ["glpat-{a20}", "glpat-short"]),
    shape("atlassian-token", &["ATATT", "ATCTT", "ATBB"], r"AT(?:ATT3|CTT3|BB)[\w=-]{28,}", ["ATATT3{a180}={u8}", "ATATTACATTAGGATTACAGATTACAGATTACAGATT"]),
    shape("npm-token", &["npm_"], r"npm_[[:alnum:]]{36,}", ["npm_{a36}", "npm_config_registry"]),
    shape("pypi-token", &["pypi-"], r"pypi-Ag[\w-]{40,}", ["pypi-AgEIcHlwaS5vcmc{a70}", "pypi-publish"]),
    shape("rubygems-key", &["rubygems_"], r"rubygems_[[:xdigit:]]{48}", ["rubygems_{h48}", "rubygems_version"]),
    shape("docker-token", &["dckr_"], r"dckr_[po]at_[\w-]{20,}", ["dckr_pat_{a27}", "dckr_pat_..."]),

    // Clouds and hosting.
    shape("aws-key", &["AKIA", "ASIA"], r"A[KS]IA[A-Z\d]{16,}", ["AKIA{u16}", "ASIA_PACIFIC_REGION_NAME"]),
    shape("aws-key", &["ABSK"], r"ABSK[[:alnum:]+/]{100,}=*", ["ABSK{a128}", "ABSK{a8}"]),
    shape("google-key", &["AIza"], r"AIza[\w-]{30,}", ["AIza{a35}", "AIzaSy..."]),
    shape("google-token", &["ya29."], r"ya29\.(?:\w\.)?[\w-]{20,}", ["ya29.{a120}", "ya29.token"]),
    shape("google-token", &["1//0"], r"1//0[\w-]{40,}", ["1//0{a90}", "1//0 raises an error"]),
    shape("google-secret", &["GOCSPX-"], r"GOCSPX-[\w-]{20,}", ["GOCSPX-{a28}", "GOCSPX-..."]),
    context("azure-secret", &["7Q~", "8Q~"], infixed::azure, ["{a3}8Q~{a12}.{a21}", "HEAD8Q~1"]),
    shape("alibaba-key", &["LTAI"], r"LTAI[[:alnum:]]{16,20}\b", ["LTAI{a20}", "ALTAI_MOUNTAINS"]),
    context("terraform-token", &[".atlasv1."], infixed::terraform, ["{a14}.atlasv1.{a67}", "xxxxxx.atlasv1.zzzzzz"]),
    shape("vercel-token", &["vcp_", "vck_", "vercel_blob_rw_"], r"vc._[[:alnum:]]{40,}|vercel_\w{48,}",
        ["vercel_blob_rw_{a16}_{a30}", "vcp_get_feature"]),
    shape("neon-password", &["npg_"], r"npg_[[:alnum:]]{12}\b", ["npg_{a12}", "npg_tracking"]),
    shape("digitalocean-token", &["dop_v1_", "doo_v1_", "dor_v1_"], r"do._v1_[[:xdigit:]]{64}", ["dop_v1_{h64}", "dop_v1_token"]),
    shape("databricks-token", &["dapi"], r"dapi[a-f\d]{32}(?:-\d)?\b", ["dapi{h32}", "sendapirequest"]),
    shape("fly-token", &["fm2_", "fo1_"], r"f[mo]\d_[\w+/-]{40,}=*", ["fm2_{a120}", "fm2_register"]),
    shape("heroku-key", &["HRKU-"], r"HRKU-[\w-]{30,}", ["HRKU-{a60}", "HRKU-..."]),
    shape("netlify-token", &["nfp_"], r"nfp_[[:alnum:]]{36,}", ["nfp_{a36}", "nfp_net_open"]),
    shape("supabase-key", &["sbp_", "sb_secret_"], r"sbp_[[:xdigit:]]{40}|sb_secret_[\w-]{20,}", ["sb_secret_{a31}", "sb_publishable_{a31}"]),
    shape("planetscale-token", &["pscale_"], r"pscale_(?:tkn|pw|oauth)_[\w-]{30,}", ["pscale_pw_{a43}", "pscale_branch"]),
    shape("tailscale-key", &["tskey-"], r"tskey-[\w-]{20,}", ["tskey-auth-{a12}-{a32}", "tskey-auth-..."]),
    shape("vault-token", &["hvs.", "hvb."], r"hv[sb]\.[\w-]{24,}", ["hvs.{a90}", "hvs.length"]),
    shape("doppler-token", &["dp.pt.", "dp.st.", "dp.sa."], r"dp\.\w\w\.(?:[\w-]{1,35}\.)?[[:alnum:]]{40,}", ["dp.st.dev.{a43}", "dp.st.value"]),
    shape("pulumi-token", &["pul-"], r"pul-[[:xdigit:]]{40}", ["pul-{h40}", "pul-request"]),
    shape("onepassword-token", &["ops_eyJ"], r"ops_eyJ[\w+/-]{40,}=*", ["ops_eyJ{a200}", "ops_eyJ..."]),
    shape("age-key", &["AGE-SECRET-KEY-1"], r"AGE-SECRET-KEY-1[A-Z\d]{50,}", ["AGE-SECRET-KEY-1{u58}", "AGE-SECRET-KEY-1..."]),

    // Payments, messages and other services.
    shape("stripe-key", &["sk_live_", "sk_test_", "rk_live_", "rk_test_"], r"[sr]k_[a-z]+_[[:alnum:]]{10,}",
        ["sk_live_{a24}", "pk_live_{a24} task_test_environment"]),
    shape("stripe-key", &["whsec_"], r"whsec_[[:alnum:]+/]{20,}=*", ["whsec_{a32}", "whsec_..."]),
    shape("square-token", &["sq0atp-", "sq0csp-"], r"sq0[a-z]+-[\w-]{22,}", ["sq0atp-{a22}", "sq0idp-{a22}"]),
    shape("shopify-token", &["shpat_", "shpss_", "shpca_", "shppa_"], r"shp[a-z]+_[[:xdigit:]]{32,}", ["shpat_{h32}", "shpat_token"]),
    shape("slack-token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xoxc-", "xoxd-", "xapp-"], r"x[a-z]+-[\w%-]{10,}",
        ["xoxb-{d12}-{d13}-{a24}", "xoxb-your-bot-token"]),
    shape("slack-webhook", &["hooks.slack.com/"], r"hooks\.slack\.com/[a-z]+/\w+/[\w/]{20,}",
        ["https://«hooks.slack.com/services/T{u8}/B{u10}/{a24}»", "https://hooks.slack.com/services/..."]),
    shape("discord-webhook", &["discord.com/api/webhooks/", "discordapp.com/api/webhooks/"], r"[a-z./]+\d+/[\w-]{30,}",
        ["https://«discord.com/api/webhooks/{d18}/{a68}»", "https://discord.com/api/webhooks/ID/TOKEN"]),
    context("telegram-token", &[":AA"], infixed::telegram, ["https://api.telegram.org/bot«{d10}:AA{a33}»/getMe", "00:11:22:AA:BB:CC"]),
    shape("sendgrid-key", &["SG."], r"SG\.[\w-]{16,32}\.[\w-]{30,}", ["SG.{a22}.{a43}", "MSG.length"]),
    shape("mailgun-key", &["key-"], r"key-[a-f\d]{32}\b", ["key-{h32}", "cache-key-{h40}"]),
    shape("resend-key", &["re_"], r"re_[[:alnum:]]{8}_[[:alnum:]]{24}\b", ["re_{a8}_{a24}", "re_compiled_pattern"]),
    shape("mapbox-token", &["sk.eyJ"], r"sk\.eyJ[\w-]{20,}\.[\w-]{20,}", ["sk.eyJ{a60}.{a22}", "pk.eyJ{a60}.{a22}"]),
    shape("posthog-key", &["phx_"], r"phx_[[:alnum:]]{40,}", ["phx_{a43}", "phx_live_view"]),
    shape("brevo-key", &["xkeysib-"], r"xkeysib-[\w-]{64,}", ["xkeysib-{h64}-{a16}", "xkeysib-..."]),
    shape("linear-key", &["lin_api_", "lin_oauth_"], r"lin_[a-z]+_[[:alnum:]]{32,}", ["lin_api_{a40}", "kotlin_api_version"]),
    shape("notion-token", &["ntn_", "secret_"], r"(?:ntn|secret)_[[:alnum:]]{43,}", ["ntn_{a46}", "secret_manager_client"]),
    shape("figma-token", &["figd_"], r"figd_[\w-]{30,}", ["figd_{a40}", "configd_restart"]),
    shape("postman-key", &["PMAK-"], r"PMAK-[[:xdigit:]-]{50,}", ["PMAK-{h24}-{h34}", "PMAK-..."]),
    shape("sentry-token", &["sntrys_", "sntryu_"], r"sntry._[\w+/=]{40,}", ["sntryu_{h64}", "sntrys_..."]),
    shape("grafana-token", &["glsa_", "glc_"], r"glsa_\w{32,}|glc_[[:alnum:]+/]{32,}=*", ["glsa_{a32}_{h8}", "glc_init"]),
    shape("newrelic-key", &["NRAK-"], r"NRAK-[A-Z\d]{27}", ["NRAK-{u27}", "NRAK-..."]),

    // Formats that no vendor owns.
    shape("jwt", &["eyJ"], r"eyJ[\w-]{8,}(?:\.[\w-]*\.[\w-]{8,}(?:\.[\w-]{8,}){0,2}|\.ey[\w-]{8,}(?:\.[\w-]+)?)",
        ["eyJ{a33}.eyJ{a400}.{a43}", "base64,eyJ{a80}"]),
    context("private-key", &["private key-----", "private key block-----", "private key ----", "private-lines:"], key_block::find, [
        "«-----BEGIN RSA PRIVATE KEY-----\n{a64}\n{a64}\n{a64}\n{a64}\n{a64}\n{a64}\n{a64}\n{a64}\n{a64}\n{a64}\n{a64}\n{a18}==\n-----END RSA PRIVATE KEY-----»",
        "The file starts with `-----BEGIN PRIVATE KEY-----` and ends with `-----END PRIVATE KEY-----`.",
    ]),
    // The same in Base64, as Kubernetes keeps it. The word `PRIVATE` may fall in three ways.
    shape("private-key", &["LS0tLS1CRUdJTi"], r"LS0tLS1CRUdJTi\w{0,16}(?:UFJJVkFURS|BSSVZBVEUg|QUklWQVRFI)[[:alnum:]+/]{20,}=*",
        ["LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBLRVktLS0tLQo{a200}", "LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk{a200}"]),
    context("url-credentials", &["://", r":\/\/"], url::credentials, ["postgres://«shop:{a12}»@db/shop", "http://localhost:5173/@vite/client"]),
    context("url-credentials", &["@tcp("], url::dsn_credentials, ["«shop:{a12}»@tcp(db:3306)/shop", "%s:%s@tcp(%s)/shop"]),
    context("url-signature", &["sig=", "signature="], url::signature, ["https://files.test/a?sv=1&sig=«{a43}%3D»&sp=r", "?sig=short"]),
    context("secret", &["?code=", "&code="], url::grant, ["https://shop.test/callback?code=«{a32}»&state=1", "?code=invalid_request_parameters"]),
    context("auth-header", &["authorization"], headers::authorization, ["Authorization: Basic «{a22}==»", "Authorization: Bearer $TOKEN"]),
    context("auth-header", &["bearer "], headers::bearer, ["Bearer «{a32}»", "Bearer authentication/authorization"]),
    context("cookie", &["cookie", "curl -b"], headers::cookie, ["Cookie: «theme=dark; sid={a32}»", "Cookie: theme=dark"]),
    context("password", &["pass", "pw", "psk"], named::password, ["DB_PASSWORD=«{a14}»", "password: String"]),
    context("password", named::OTHER_WORDS, named::password_by_other_word, ["密码是«{a10}1»", "contraseña: obligatoria"]),
    context("password", commands::PROGRAMS, commands::option, ["mysql -u root -p«{a12}» shop", "mysql -u root -p shop"]),
    context("password", &["to-securestring"], commands::secure_string,
        ["ConvertTo-SecureString «{a12}» -AsPlainText", "ConvertTo-SecureString $pw -AsPlainText"]),
    context("password", pairs::LABELS, pairs::after_label, ["login: ada / «{a10}1»", "login: src/login2.rs"]),
    context("password", &[" / "], pairs::after_slash, ["(ada / «{a20}»)", "(main / {h12})"]),
    context("password", pairs::CALLS, pairs::second_argument, ["auth=('ada', '«{a12}»')", "auth=(user, password)"]),
    context("secret", commands::TOKEN_TAKERS, commands::token, ["cargo login «{a32}»", "cargo login --registry corporate"]),
    context("secret", &["secret", "token", "key", "auth", "cred", "_pat", "-pat", "_salt", "_pepper", "_sk"], named::secret,
        ["api_key: «{a31}1»", "token = get_token()"]),

    // Secrets that only their place gives away.
    several("secret", takers::COMMANDS, takers::secrets, ["htpasswd -b users ada «{a12}»", "htpasswd -c users ada"]),
    context("secret", input::WRITERS, input::secret, ["echo «{a12}» | sudo -S true", "echo $PW | sudo -S true"]),
    context("secret", calls::NAMES, calls::secret, ["jwt.sign({ id }, '«{a12}»')", "jwt.sign({ id }, readFileSync('key.pem'))"]),
    context("password", sql::CLAUSES, sql::password, ["IDENTIFIED WITH ed25519 BY '«{a12}»'", "identified by user_id"]),
    several("password", &["insert into"], sql::inserted,
        ["INSERT INTO users (name, password) VALUES ('ada', '«{a12}»')", "INSERT INTO users (name, password) VALUES ($1, $2)"]),
    several("password", files::PGPASS_SIGNS, files::pgpass, ["db:5432:shop:ada:«{a12}»", "arn:aws:logs:*:*:log-group:shop"]),
    context("password", &["machine "], files::netrc, ["machine shop.test login ada password «{a12}»", "machine login and password prompts"]),
    context("password-hash", &[":$6$", ":$5$", ":$y$", ":$1$", ":$2y$", ":$apr1$"], files::password_hash, ["ada:«$apr1${a8}${a22}»", "ada:$6$salt$..."]),
    context("aws-key", &["AKIA", "ASIA"], files::after_aws_id, ["AKIA{u16},{a40}", "ASIA,{a40}"]),
    several("secret", &["kind: Secret"], files::manifest, ["kind: Secret\ndata:\n  db: «{a16}»\n", "kind: SecretStore"]),
    several("secret", tables::HEADINGS, tables::column, ["name,password\nada,«{a12}»\n", "login(user, password, host)"]),

    // Secrets that a sentence calls one.
    several("password", cues::PASSWORD_KEYWORDS, sentences::password, ["my vpn pass is «{a10}&1»", "a second pass over utf8 text"]),
    several("secret", cues::SECRET_KEYWORDS, sentences::secret, ["«{a24}» is the staging token", "the cache key is {h32}"]),
    context("password", logins::VERBS, logins::password, ["log in as ada with «{a10}&1»", "log in as ada with OAuth2"]),
    context("recovery-phrase", spaces::RECOVERY_NAMES, spaces::recovery_phrase, [
        "seed phrase: '«lunar gravel orbit tenant velvet cactus ribbon walnut pigeon harbor mimic sudden»'",
        "recovery: the job will retry each step until all the rows are back and then stop",
    ]),
];
