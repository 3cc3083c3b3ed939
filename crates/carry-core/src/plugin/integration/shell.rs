//! How each shell is told to run a program.

/// The shell in which a client runs its hooks on Windows. Everywhere else it is a POSIX shell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shell {
    /// Git Bash.
    Posix,
    /// PowerShell.
    PowerShell,
    /// Git Bash or PowerShell, depending on what the user has installed or chosen.
    PosixOrPowerShell,
    /// `cmd.exe`.
    Cmd,
    /// `cmd.exe`, started in a way that garbles double quotes.
    CmdWithoutQuotes,
}

/// What PowerShell takes for a single quote.
const APOSTROPHES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];

impl Shell {
    /// The start of a command line that runs `program`.
    pub(super) fn call(self, program: &str) -> String {
        let Some(special) = program.find(|c: char| !c.is_ascii_alphanumeric() && !"/:._-".contains(c)) else {
            return program.to_owned();
        };
        // PowerShell takes a word that opens with a quote for a string, and one with a quote further in for a program.
        let (plain, rest) = program.split_at(program[..special].rfind('/').map_or(special, |slash| slash + 1));
        let doubled = |text| replace(text, &APOSTROPHES, |quote| format!("{quote}{quote}"));
        match self {
            Self::Posix => format!("'{}'", program.replace('\'', r"'\''")),
            Self::PowerShell => format!("& '{}'", doubled(program)),
            Self::PosixOrPowerShell => {
                format!("{plain}'{}'", replace(rest, &APOSTROPHES, |quote| format!("'\"{quote}\"'")))
            }
            Self::Cmd => format!("\"{program}\""),
            Self::CmdWithoutQuotes => {
                let rest = replace(&doubled(rest), &['^', '&'], |sign| format!("^{sign}"));
                format!("powershell -NoProfile -Command {plain}'{rest}'")
            }
        }
    }
}

fn replace(text: &str, signs: &[char], by: impl Fn(char) -> String) -> String {
    text.chars().map(|c| if signs.contains(&c) { by(c) } else { c.to_string() }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shell_gets_its_own_quotes_and_a_plain_path_gets_none() {
        for (shell, call) in [
            (Shell::Posix, r"'C:/Users/O'\''Neil & O’Day/carry.exe'"),
            (Shell::PowerShell, "& 'C:/Users/O''Neil & O’’Day/carry.exe'"),
            (Shell::PosixOrPowerShell, r#"C:/Users/'O'"'"'Neil & O'"’"'Day/carry.exe'"#),
            (Shell::Cmd, r#""C:/Users/O'Neil & O’Day/carry.exe""#),
            (Shell::CmdWithoutQuotes, "powershell -NoProfile -Command C:/Users/'O''Neil ^& O’’Day/carry.exe'"),
        ] {
            assert_eq!(shell.call("C:/Users/O'Neil & O’Day/carry.exe"), call);
            assert_eq!(shell.call("C:/bin/carry.exe"), "C:/bin/carry.exe");
        }
    }
}
