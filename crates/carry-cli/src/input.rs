//! Text that the user names by a file.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use carry_core::internal::decode_text;
use carry_core::{Error, printable};

use crate::context::Context;
use crate::error::Result;

/// The text of a file, or for `-` of stdin, with plain line feeds and no byte-order mark.
pub(crate) fn read(context: &Context, file: &Path) -> Result<String> {
    let (name, bytes) = match file.to_str() {
        Some("-") => (Path::new("stdin"), read_stdin()),
        _ => (file, fs::read(context.cwd().join(file))),
    };
    let text = printable(&decode_text(name, &bytes.map_err(Error::io(name))?)?).into_owned();
    if text.trim().is_empty() {
        return Err(Error::invalid(name, "it is empty").into());
    }
    Ok(text)
}

fn read_stdin() -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    Ok(bytes)
}
