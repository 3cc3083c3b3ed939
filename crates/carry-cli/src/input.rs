//! Text that the user names by a file.

use std::path::Path;
use std::{fs, io};

use carry_core::{Error, printable};

use crate::context::Context;
use crate::error::Result;

/// The text of a file, or for `-` of stdin, with plain line feeds and no byte-order mark.
pub(crate) fn read(context: &Context, file: &Path) -> Result<String> {
    let (name, text) = match file.to_str() {
        Some("-") => (Path::new("stdin"), io::read_to_string(io::stdin())),
        _ => (file, fs::read_to_string(context.cwd().join(file))),
    };
    let text = printable(&text.map_err(Error::io(name))?).into_owned();
    if text.trim().is_empty() {
        return Err(Error::invalid(name, "it is empty").into());
    }
    Ok(text)
}
