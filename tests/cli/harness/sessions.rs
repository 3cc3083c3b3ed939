//! Writes small sessions as Claude Code and Codex do.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use carry_core::Timestamp;
use serde_json::{Value, json};

use super::{World, minutes_ago};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Client {
    Claude,
    Codex,
}

/// A session whose records are a second apart, from an hour ago on. To let it grow, add to it and save it again.
#[derive(Clone)]
pub(crate) struct SessionBuilder<'a> {
    world: &'a World,
    client: Client,
    id: String,
    cwd: PathBuf,
    branch: String,
    headless: bool,
    time: Timestamp,
    records: Vec<Value>,
}

impl<'a> SessionBuilder<'a> {
    pub(super) fn new(world: &'a World, client: Client, id: &str) -> Self {
        let (id, cwd, branch) = (id.to_owned(), world.project.clone(), "main".to_owned());
        Self { world, client, id, cwd, branch, headless: false, time: minutes_ago(60), records: Vec::new() }
    }

    /// The folder that it begins in. Set it before any record.
    pub(crate) fn cwd(self, folder: impl AsRef<Path>) -> Self {
        Self { cwd: self.world.path(folder), ..self }
    }

    /// Claude Code's `/cd`. Its file moves to the new folder's place in the store when it is next saved.
    pub(crate) fn cd(self, folder: impl AsRef<Path>) -> Self {
        let moved = self.cwd(folder);
        let record = json!({"type": "relocated", "relocatedCwd": moved.cwd});
        moved.record(record)
    }

    /// The branch of the records that follow. Codex records only the first.
    pub(crate) fn branch(self, branch: &str) -> Self {
        Self { branch: branch.to_owned(), ..self }
    }

    /// The time of the records that follow.
    pub(crate) fn at(self, time: Timestamp) -> Self {
        Self { time, ..self }
    }

    /// As `claude -p` or `codex exec`. Set it before any record.
    pub(crate) fn headless(self) -> Self {
        Self { headless: true, ..self }
    }

    /// What the user typed.
    pub(crate) fn user(self, text: &str) -> Self {
        let message = json!({"role": "user", "content": text});
        match (self.client, self.headless) {
            (Client::Claude, true) => self.record(json!({"type": "user", "message": message, "promptSource": "sdk"})),
            (Client::Claude, false) => self.record(
                json!({"type": "user", "message": message, "promptSource": "typed", "origin": {"kind": "human"}}),
            ),
            (Client::Codex, _) => self
                .event(json!({"type": "task_started", "model_context_window": 258_400}))
                .item(json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}))
                .event(json!({"type": "user_message", "message": text})),
        }
    }

    /// The assistant's answer, which ends its turn.
    pub(crate) fn reply(self, text: &str) -> Self {
        match self.client {
            Client::Claude => self.assistant(json!({"type": "text", "text": text}), "end_turn"),
            Client::Codex => self
                .event(json!({"type": "agent_message", "message": text}))
                .item(
                    json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}),
                )
                .event(json!({"type": "task_complete", "last_agent_message": text})),
        }
    }

    /// A shell command and its result.
    pub(crate) fn shell(self, command: &str, exit: i32, output: &str) -> Self {
        let input = json!({"command": command});
        match (self.client, exit) {
            (Client::Claude, 0) => self.tool("Bash", input, output, json!({"stdout": output, "stderr": ""})),
            (Client::Claude, _) => {
                let failure = format!("Exit code {exit}\n{output}");
                self.tool("Bash", input, &failure, json!(format!("Error: {failure}")))
            }
            (Client::Codex, _) => {
                let (id, arguments) = (self.next_id(), json!({"cmd": command}).to_string());
                let output = format!("Wall time: 0.1 seconds\nProcess exited with code {exit}\nOutput:\n{output}");
                self.item(
                    json!({"type": "function_call", "name": "exec_command", "arguments": arguments, "call_id": id}),
                )
                .item(json!({"type": "function_call_output", "call_id": id, "output": output}))
            }
        }
    }

    /// The record of creating a file. The file itself is not written.
    pub(crate) fn creates(self, file: &str) -> Self {
        let path = self.cwd.join(file);
        if self.client == Client::Claude {
            let (input, result) =
                (json!({"file_path": path, "content": ""}), json!({"type": "create", "filePath": path}));
            return self.tool("Write", input, "File created successfully", result);
        }
        let (id, patch) = (self.next_id(), format!("*** Begin Patch\n*** Add File: {file}\n+\n*** End Patch"));
        let output = format!("Success. Updated the following files:\nA {file}\n");
        let output = json!({"output": output, "metadata": {"exit_code": 0}}).to_string();
        self.item(json!({"type": "custom_tool_call", "name": "apply_patch", "input": patch, "call_id": id}))
            .item(json!({"type": "custom_tool_call_output", "call_id": id, "output": output}))
    }

    /// The service refuses the turn.
    pub(crate) fn rate_limit(self) -> Self {
        match self.client {
            Client::Claude => self.record(json!({
                "type": "assistant", "isApiErrorMessage": true, "error": "rate_limit", "apiErrorStatus": 429,
                "message": {"role": "assistant", "model": "<synthetic>", "content": [{"type": "text", "text": "API Error"}]},
            })),
            Client::Codex => self.event(json!({
                "type": "task_complete", "last_agent_message": null,
                "error": {"message": "You've hit your usage limit.", "codex_error_info": "usage_limit_exceeded"},
            })),
        }
    }

    /// The service refuses the turn, and says when it will take another.
    pub(crate) fn limited_until(self, time: Timestamp) -> Self {
        let seconds = time.millis() / 1000;
        if self.client == Client::Codex {
            let meter = json!({"used_percent": 100.0, "resets_at": seconds});
            return self.event(json!({"type": "token_count", "rate_limits": {"primary": meter}})).rate_limit();
        }
        let mut limited = self.rate_limit();
        limited.records.last_mut().unwrap()["quotaLimits"] = json!({"status": "rejected", "resetsAt": seconds});
        limited
    }

    /// Any record, to which the fields that all records have are added.
    pub(crate) fn record(mut self, mut record: Value) -> Self {
        self.time = Timestamp::from_millis(self.time.millis() + 1000);
        record["timestamp"] = json!(self.time);
        if self.client == Client::Claude {
            let common = json!({
                "uuid": self.next_id(), "parentUuid": self.records.last().map(|last| &last["uuid"]),
                "sessionId": self.id, "cwd": self.cwd, "gitBranch": self.branch, "isSidechain": false,
                "entrypoint": if self.headless { "sdk-cli" } else { "cli" }, "version": "2.1.358",
            });
            record.as_object_mut().unwrap().extend(common.as_object().unwrap().clone());
        } else if self.records.is_empty() {
            self.records.push(json!({"timestamp": self.time, "type": "session_meta", "payload": {
                "id": self.id, "timestamp": self.time, "cwd": self.cwd, "cli_version": "0.100.0",
                "source": if self.headless { "exec" } else { "cli" }, "git": {"branch": self.branch},
            }}));
        }
        self.records.push(record);
        self
    }

    /// Writes it into the client's store, dated as its last record, and gives the file.
    pub(crate) fn save(&self) -> PathBuf {
        let folder = self.cwd.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let path = match self.client {
            Client::Claude => format!("~/.claude/projects/{folder}/{}.jsonl", self.id),
            Client::Codex => format!("~/.codex/sessions/2026/12/25/rollout-2026-12-25T16-00-00-{}.jsonl", self.id),
        };
        let path = self.world.write(path, self.records.iter().map(|record| format!("{record}\n")).collect::<String>());
        let modified = UNIX_EPOCH + Duration::from_millis(self.time.millis().unsigned_abs());
        File::options().append(true).open(&path).unwrap().set_modified(modified).unwrap();
        path
    }

    fn next_id(&self) -> String {
        format!("{}-{}", self.id, self.records.len())
    }

    fn assistant(self, block: Value, stop_reason: &str) -> Self {
        let message = json!({
            "id": self.next_id(), "role": "assistant", "model": "claude-sonnet-4-5", "content": [block],
            "stop_reason": stop_reason, "usage": {"input_tokens": 50_000, "output_tokens": 50},
        });
        self.record(json!({"type": "assistant", "message": message}))
    }

    fn tool(self, name: &str, input: Value, output: &str, result: Value) -> Self {
        let id = format!("toolu-{}", self.next_id());
        let block =
            json!({"type": "tool_result", "tool_use_id": id, "content": output, "is_error": result.is_string()});
        self.assistant(json!({"type": "tool_use", "id": id, "name": name, "input": input}), "tool_use")
            .record(json!({"type": "user", "message": {"role": "user", "content": [block]}, "toolUseResult": result}))
    }

    fn event(self, payload: Value) -> Self {
        self.record(json!({"type": "event_msg", "payload": payload}))
    }

    fn item(self, payload: Value) -> Self {
        self.record(json!({"type": "response_item", "payload": payload}))
    }
}
