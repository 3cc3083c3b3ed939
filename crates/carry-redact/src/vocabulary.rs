//! Everyday words, by which a sentence is told from a passphrase and a default from a secret.

use std::collections::HashMap;
use std::sync::LazyLock;

/// Words that join the parts of a sentence, and so end a value of several words.
const JOINING: &str = "and but or so for in on to then if when because with without from at as by into via using unless until while \
    since though although after before please pls plz thanks thx btw ok okay which that where too instead now";

/// Programs that a command line may go on with after it has set a variable.
const PROGRAMS: &str = "ansible ansible-playbook aws az bash bun bundle cargo composer curl dart deno docker docker-compose dotnet env exec \
    flask flutter flyway gcloud gh git go gradle helm java just kubectl make mariadb mix mongo mongosh mvn mysql mysqldump node npm npx \
    php pip pnpm podman poetry prisma psql createdb dropdb pgbench pytest python rails rake redis-cli restic borg rsync ruby scp sh ssh \
    sshpass sudo terraform timeout tox twine uv uvicorn vault wget yarn zsh echo cat";

const EVERYDAY: &str = "a an the this these those it its i me my mine we us our ours you your yours he him his she her they them their \
    is are was were be been being am do does did done have has had will would shall should can could may might must not no nor yes yeah yep \
    yup nope nah sure dont cant wont isnt im ive id ill lets thats whats didnt doesnt what who whom whose why how there here all any some \
    none each every both either neither other another such same own only just also still even ever never always often again already \
    very quite rather really maybe perhaps anyway anywhere somewhere nowhere everywhere elsewhere anything something nothing everything \
    whatever anyone someone nobody everyone about above below over under between through during within inside outside up down out off \
    of per than more most less least much many few enough one two three four five six seven eight nine ten twelve first second third \
    last next previous later earlier today tomorrow yesterday soon yet once twice new old good bad best better great fine cool nice \
    right wrong true false big small long short high low easy hard simple strong weak safe unsafe secure insecure same different \
    valid invalid unnecessary irrelevant empty blank missing present absent unknown unset unchanged ready sorry hi hello hey hmm oops oh well idk dunno \
    nevermind nvm forget forgot remember know think guess want need like see look find found get got give gave take took put set keep \
    kept let make made use try ask tell told say said show hide read write wrote written run ran start stop wait skip cancel abort quit \
    exit continue proceed resume retry ignore leave left go gone come work fix add remove delete drop change update create generate \
    pick choose check test verify review build deploy install commit push pull merge revert undo reset restart reload refresh save store \
    load send sent copy paste type enter open close move rename edit search help explain finish handle mean match fail call return \
    print log connect login logout sign rotate revoke expire hash encrypt decrypt share provide figure hold mind care thank ahead refactor rebase squash ship lgtm sounds \
    approve confirm agree implement document format lint investigate debug compact clear summarize status \
    minute moment sec time day week idea way thing stuff case sensitive minimum maximum min max length character characters chars \
    letters digits number numbers plain plaintext cleartext text random default standard usual normal real fake mock dummy sample example \
    demo temp tmp local localhost remote dev development prod production staging stage live release main master admin \
    administrator root user username guest account app application api web server side client service host port database db data file \
    files folder path config configuration setting settings env environment variable var value name string field form page input output \
    error issue problem bug code script command terminal shell project repo branch team manager email mail slack chat docs readme \
    password passwords passwd pass pwd pw passphrase secret secrets token tokens key keys auth credential credentials access private \
    public super top changeme changeit change letmein welcome qwerty abc abcd abcdef xyz foo bar baz foobar supersecret topsecret \
    mysecret mypassword mysecretpassword testpassword testpass testsecret testtoken testkey testuser rootpassword rootpass devpassword \
    postgres postgresql postgis mongodb redis rabbitmq minio minioadmin elastic elasticsearch keycloak grafana wordpress laravel django \
    airflow supabase clickhouse influxdb cassandra oracle jenkins gitlab github android androiddebugkey vagrant ubuntu raspberry \
    keychain bitwarden lastpass keepass bearer basic jwt oauth session cookie http https json xml html css sql url uri ui io os js ts \
    ssl tls dns tcp cli sdk utf sha rsa aes md pdf csv png jpg svg gpu cpu llm mcp ctx cfg src dst msg req res err fn str ptr mgr svc";

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Joining,
    Program,
    Everyday,
}

static WORDS: LazyLock<HashMap<&str, Sort>> = LazyLock::new(|| {
    let lists = [(EVERYDAY, Sort::Everyday), (PROGRAMS, Sort::Program), (JOINING, Sort::Joining)];
    lists.into_iter().flat_map(|(list, sort)| list.split_whitespace().map(move |word| (word, sort))).collect()
});

fn sort_of(word: &str) -> Option<Sort> {
    if word.len() > 20 {
        return None;
    }
    WORDS.get(word.to_ascii_lowercase().replace(['\'', '’'], "").as_str()).copied()
}

/// Whether `word` is one of the commonest in English or in talk about software, or a default that many systems share.
pub(crate) fn is_common(word: &str) -> bool {
    sort_of(word).is_some()
        || ["s", "ed", "d", "ing"]
            .iter()
            .any(|ending| word.strip_suffix(ending).is_some_and(|stem| stem.len() > 2 && sort_of(stem).is_some()))
}

pub(crate) fn is_joining(word: &str) -> bool {
    sort_of(word) == Some(Sort::Joining)
}

pub(crate) fn is_program(word: &str) -> bool {
    sort_of(word.trim_end_matches(|letter: char| letter.is_ascii_digit())) == Some(Sort::Program)
        || word.starts_with("pg_")
}
