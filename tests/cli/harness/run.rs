//! Runs a program and checks how it ended.

use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

/// A program that has not started yet.
#[must_use]
pub(crate) struct Run {
    /// For tests that spawn it themselves.
    pub(crate) command: Command,
    stdin: Vec<u8>,
}

#[derive(Debug)]
pub(crate) struct Output {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    pub(crate) fn new(command: Command) -> Self {
        Self { command, stdin: Vec::new() }
    }

    pub(crate) fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub(crate) fn cwd(mut self, folder: impl AsRef<Path>) -> Self {
        self.command.current_dir(folder);
        self
    }

    pub(crate) fn stdin(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.stdin = bytes.into();
        self
    }

    /// Runs it to its end.
    pub(crate) fn output(mut self) -> Output {
        let piped = self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        // The program may end without reading.
        std::thread::spawn(move || stdin.write_all(&self.stdin));
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Output { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Asserts that it succeeds, and gives its stdout.
    #[track_caller]
    pub(crate) fn ok(self) -> String {
        self.ends_with(0).stdout
    }

    /// Asserts that it succeeds, and parses its stdout.
    #[track_caller]
    pub(crate) fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// Asserts that it exits with `code` and prints no result, and gives its stderr.
    #[track_caller]
    pub(crate) fn fails(self, code: i32) -> String {
        let output = self.ends_with(code);
        assert_eq!(output.stdout, "");
        output.stderr
    }

    /// Asserts that it exits with `code`.
    #[track_caller]
    pub(crate) fn ends_with(self, code: i32) -> Output {
        let args: Vec<_> = self.command.get_args().map(OsStr::to_owned).collect();
        let output = self.output();
        assert_eq!(output.code, Some(code), "{args:?}\n{}{}", output.stdout, output.stderr);
        output
    }
}
