//! Pushing and pulling over HTTP, through git's own server on loopback, which asks for a password.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};

use super::{ADA, BOB, Origin};

/// `ada:open-sesame`, as git sends it.
const LOGIN: &str = "Basic YWRhOm9wZW4tc2VzYW1l";

/// Answers one request by `git http-backend`.
fn serve(mut stream: TcpStream, git: &Path, root: &Path) {
    let mut reader = BufReader::new(stream.try_clone().unwrap());
    let lines = Vec::from_iter((&mut reader).lines().map(Result::unwrap).take_while(|line| !line.is_empty()));
    let headers: HashMap<_, _> = lines.iter().filter_map(|line| line.split_once(": ")).collect();
    let header = |name: &str| headers.get(name).copied().unwrap_or_default();
    let mut body = vec![0; header("Content-Length").parse().unwrap_or(0)];
    reader.read_exact(&mut body).unwrap();
    if header("Authorization") != LOGIN {
        let refusal = "HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"git\"\r\n\r\n";
        return stream.write_all(refusal.as_bytes()).unwrap();
    }
    let [method, target, _] = lines[0].split(' ').collect::<Vec<_>>()[..] else { panic!("{lines:?}") };
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let mut backend = Command::new(git);
    backend.arg("http-backend").env_clear().env("GIT_PROJECT_ROOT", root).envs([
        ("GIT_CONFIG_NOSYSTEM", "1"),
        ("GIT_HTTP_EXPORT_ALL", "1"),
        ("REMOTE_USER", "ada"),
        ("REQUEST_METHOD", method),
        ("PATH_INFO", path),
        ("QUERY_STRING", query),
        ("CONTENT_TYPE", header("Content-Type")),
        ("HTTP_CONTENT_ENCODING", header("Content-Encoding")),
        ("GIT_PROTOCOL", header("Git-Protocol")),
    ]);
    let mut backend = backend.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    backend.stdin.take().unwrap().write_all(&body).unwrap();
    stream.write_all(&[b"HTTP/1.0 200 OK\r\n", &backend.wait_with_output().unwrap().stdout[..]].concat()).unwrap();
}

#[test]
fn the_users_own_credentials_are_used() {
    let origin = Origin::new();
    let machines = [ADA, ADA, BOB].map(|author| origin.machine(author));
    let [laptop, desktop, bob] = &machines;
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/", listener.local_addr().unwrap());
    let (git, root) = (laptop.bin.join("git"), origin.world.root.clone());
    std::thread::spawn(move || listener.incoming().for_each(|stream| serve(stream.unwrap(), &git, &root)));
    for machine in &machines {
        machine.git(&["remote", "set-url", "origin", "work:origin.git"]);
        machine.git(&["config", &format!("url.{address}.insteadOf"), "work:"]);
    }
    laptop.begin();
    let refusal = laptop.carry(&["push", "--yes"]).env("GIT_TERMINAL_PROMPT", "0").fails(1);
    assert!(refusal.contains(&format!("({address}origin.git)")) && refusal.contains("cannot read origin"), "{refusal}");

    for machine in &machines {
        machine.git(&["config", "credential.helper", "!echo username=ada; echo password=open-sesame; :"]);
    }
    // The second speaks git's older protocol.
    desktop.git(&["config", "protocol.version", "0"]);
    laptop.push(&["--transcripts"]);
    desktop.pull();
    desktop.take_over(2, 50, "Go on.").creates("test_refunds.py").reply("The tests are written.").save();
    desktop.push(&[]);
    laptop.pull();
    assert_eq!(laptop.page(), desktop.page());
    assert_eq!(bob.pull()["refs"].as_array().unwrap().len(), 2);
    assert!(bob.page().contains("The tests are written."));
    laptop.carry(&["push", "--delete"]).ok();
    assert_eq!(origin.refs().len(), 1);
}
