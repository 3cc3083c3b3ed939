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
    let text = read_or_empty(context, file)?;
    if text.trim().is_empty() {
        return Err(Error::invalid(name_of(file), "it is empty").into());
    }
    Ok(text)
}

/// [`read`], where a text may be empty.
pub(crate) fn read_or_empty(context: &Context, file: &Path) -> Result<String> {
    let bytes = if file == "-" { read_stdin() } else { fs::read(context.cwd().join(file)) };
    let name = name_of(file);
    Ok(printable(&decode_text(name, &bytes.map_err(Error::io(name))?)?).into_owned())
}

fn name_of(file: &Path) -> &Path {
    if file == "-" { Path::new("stdin") } else { file }
}

fn read_stdin() -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    Ok(bytes)
}
