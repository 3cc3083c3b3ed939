//! Starts a process that outlives the hook and its client, and holds none of their pipes.
//!
//! A client may wait for a hook's pipes to close, and would then wait for that process too.

use std::ffi::OsString;
use std::io;
use std::path::Path;

#[cfg(unix)]
pub(super) fn start(program: &Path, args: &[OsString], folder: &Path) -> io::Result<()> {
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};

    let mut command = Command::new(program);
    command.args(args).current_dir(folder).process_group(0);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(drop)
}

/// `Command` would pass on every handle that the hook inherited, whatever its `Stdio` (rust-lang/rust#54760).
#[cfg(windows)]
pub(super) fn start(program: &Path, args: &[OsString], folder: &Path) -> io::Result<()> {
    use winsafe::co::{CREATE, STARTF};
    use winsafe::{CreateProcess, STARTUPINFO};

    let (line, folder) = (command_line(program, args), folder.to_string_lossy());
    let (inherits_handles, flags) = (false, CREATE::NEW_PROCESS_GROUP | CREATE::NO_WINDOW);
    // With this flag the standard handles are those in `startup`, which has none.
    let mut startup = STARTUPINFO::default();
    startup.dwFlags = STARTF::USESTDHANDLES;
    let started =
        CreateProcess(None, Some(&line), None, None, inherits_handles, flags, &[], Some(&folder), &mut startup);
    started.map(drop).map_err(|error| io::Error::from_raw_os_error(error.raw().cast_signed()))
}

/// Windows passes one line, in which a backslash is special only in a run that ends at a quote.
#[cfg(any(windows, test))]
fn command_line(program: &Path, args: &[OsString]) -> String {
    let mut line = format!("\"{}\"", program.display());
    for arg in args {
        let arg = arg.to_string_lossy();
        let parts = arg.split('"').map(|part| format!("{part}{}", &part[part.trim_end_matches('\\').len()..]));
        line += &format!(" \"{}\"", Vec::from_iter(parts).join("\\\""));
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_of_a_windows_command_line_is_quoted() {
        let line =
            command_line(Path::new(r"C:\my tools\carry.exe"), &["hook", "", r"a\b c\", r#"d\"e"#].map(Into::into));
        assert_eq!(line, r#""C:\my tools\carry.exe" "hook" "" "a\b c\\" "d\\\"e""#);
    }
}
