//! Reads the commands of a turn. What the editor shows of one may lack the output that the model was given.

use std::collections::HashMap;

use carry_core::Outcome;

use crate::kit::jsonl::Json;
use crate::kit::text::number_after;

/// The arguments and the result of each command that is yet to be read, in their order.
pub(super) struct Commands<'a>(std::vec::IntoIter<(Json<'a>, Json<'a>)>);

impl<'a> Commands<'a> {
    /// `metadata` is what the extension keeps of the turn for its model.
    pub(super) fn of(metadata: Json<'a>) -> Self {
        let results = metadata.get("toolCallResults").members().into_iter();
        let results = HashMap::<_, _>::from_iter(results.map(|(id, result)| (id.word(), result)));
        let calls = metadata.get("toolCallRounds").items().into_iter().flat_map(|round| round.get("toolCalls").items());
        let commands = calls
            .filter(|call| call.get("name").word() == "run_in_terminal")
            .map(|call| (call.get("arguments"), results.get(call.get("id").word()).copied().unwrap_or_default()));
        Self(Vec::from_iter(commands).into_iter())
    }

    /// The next command, how it went and its output. With no exit code, nothing is known of how it went.
    pub(super) fn read(&mut self, data: Json) -> (String, Outcome, String) {
        let line = data.get("commandLine").first_of(&["userEdited", "original"]).or(data.get("command")).text();
        let call = self.0.next().filter(|(arguments, _)| Json::of(&arguments.embedded()).get("command").text() == line);
        let blocks = call.into_iter().flat_map(|(_, result)| result.get("content").items());
        let told = String::from_iter(blocks.map(|block| block.get("value").text()));
        let code = data.at(&["terminalCommandState", "exitCode"]).number();
        let code = code.or_else(|| number_after(told.trim_end().lines().last()?, "Command exited with code"));
        let output = data.at(&["terminalCommandOutput", "text"]).string().unwrap_or(told);
        (line.into(), code.map_or(Outcome::Unknown, Outcome::of_exit), output)
    }
}
