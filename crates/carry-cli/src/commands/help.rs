//! `carry help`, and the groups in which the help lists the commands.

use clap::{ArgMatches, Command, FromArgMatches};

use super::MAX_WIDTH;
use crate::error::{CliError, Result};

pub(super) const NAME: &str = "help";
/// The width of the column of names, so that the groups line up.
const NAMES: usize = 11;
/// The most columns that a paragraph takes.
const PARAGRAPH: usize = 80;

/// Show a command's help, or list every command
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  carry help --all\n  carry help to\n  carry help rules keep")]
struct Args {
    /// The command
    #[arg(value_name = "COMMAND", conflicts_with = "all")]
    topic: Vec<String>,
    /// List every command, and not only the main ones
    #[arg(short, long)]
    all: bool,
}

struct Group {
    title: &'static str,
    /// The commands that most people need, each with words for someone who is new.
    main: &'static [(&'static str, &'static str)],
    /// Those that only `carry help --all` lists.
    more: &'static [&'static str],
}

const GROUPS: &[Group] = &[
    Group {
        title: "Go on in a fresh session",
        main: &[
            ("to", "Switch to an assistant now, with a handoff of your work"),
            ("run", "Work in one assistant, and switch to the next at a usage limit"),
            ("pick", "Search your sessions, and resume one or hand it over"),
            ("handoff", "Only write the handoff, to read or to paste"),
        ],
        more: &["resume", "prompt", "compact-all"],
    },
    Group {
        title: "Look back",
        main: &[
            ("list", "List the sessions of every assistant"),
            ("recall", "Find what was said or done in this project's sessions"),
            ("why", "Show the request behind a line, a file or a commit"),
        ],
        more: &["export"],
    },
    Group {
        title: "See and change what is handed over",
        main: &[
            ("status", "Show this branch's session, and how old its handoff is"),
            ("rules", "Keep, drop or add the instructions that bind new sessions"),
        ],
        more: &["show", "log", "decide", "decisions", "activate", "sync", "skip"],
    },
    Group { title: "Share with other machines and people", main: &[], more: &["push", "pull", "import"] },
    Group { title: "Erase", main: &[], more: &["forget", "scrub"] },
    Group {
        title: "Set up",
        main: &[
            ("install", "Have every new session start with the handoff"),
            ("doctor", "Check what carry finds and what is installed"),
        ],
        more: &["uninstall", "watch", "scan", "rebuild", "completions", "man", NAME],
    },
    Group { title: "For assistants to call", main: &[], more: &["hook", "mcp"] },
];

const START: &str = "\
A handoff is a short page on your work so far, made from the assistant's own \
session files. Start with `carry install`, which says what to try next.";

const FURTHER: &str = "\
`carry` alone opens the picker. `carry help COMMAND` explains a command, and \
`carry help --all` lists them all.";

/// Puts this command in the place of clap's, which takes no `--all`, wherever there are commands to choose from.
pub(super) fn add_command(command: Command) -> Command {
    if !command.has_subcommands() {
        return command;
    }
    let help = <Args as clap::Args>::augment_args(Command::new(NAME));
    command.mut_subcommands(add_command).disable_help_subcommand(true).subcommand(help)
}

/// Has `carry --help` list the main commands alone. The others stay in the interface, for completions and the manual.
pub(super) fn shorten(interface: Command) -> Command {
    let groups = GROUPS.iter().filter(|group| !group.main.is_empty());
    let lists = groups.map(|group| list(group.title, group.main.iter().map(|&(name, words)| (name, words.into()))));
    let lists: String = lists.collect();
    let [start, further] = [START, FURTHER].map(paragraph);
    interface.help_template(format!("{{about}}\n\n{start}\n{{usage-heading}} {{usage}}\n\n{lists}{further}"))
}

/// `text` wrapped to the terminal, which clap does not do for the words of a template.
fn paragraph(text: &'static str) -> String {
    Command::new("").about(text).help_template("{about}").max_term_width(PARAGRAPH).render_help().to_string()
}

/// Gives each `help` the commands beside it, and theirs, as its own. A completion script then offers the right ones.
pub(super) fn with_topics(command: Command) -> Command {
    fn topics(command: &Command) -> Vec<Command> {
        let topic = |inner: &Command| {
            let topic = Command::new(inner.get_name().to_owned()).about(inner.get_about().cloned().unwrap_or_default());
            topic.subcommands(topics(inner)).disable_help_subcommand(true)
        };
        command.get_subcommands().filter(|inner| inner.get_name() != NAME).map(topic).collect()
    }
    if command.find_subcommand(NAME).is_none() {
        return command;
    }
    let topics = topics(&command);
    command.mut_subcommands(with_topics).mut_subcommand(NAME, |help| {
        let options = help.get_arguments().filter(|arg| !arg.is_positional()).cloned();
        let about = help.get_about().cloned().unwrap_or_default();
        Command::new(NAME).about(about).args(options).subcommands(topics).disable_help_subcommand(true)
    })
}

/// Has the help list every command and option. The assistants' own commands share one entry.
fn lengthen(interface: Command) -> Command {
    let shortcuts = Vec::from_iter(super::shortcuts(&interface));
    let row = |name: &'static str| {
        let command = interface.find_subcommand(name)?;
        let aliases: String = command.get_visible_aliases().map(|alias| format!(" [alias: {alias}]")).collect();
        Some((name, format!("{}{aliases}", command.get_about()?)))
    };
    let mut lists = String::new();
    for (position, group) in GROUPS.iter().enumerate() {
        let names = group.main.iter().map(|(name, _)| name).chain(group.more);
        let shortcuts = (position == 0 && !shortcuts.is_empty())
            .then(|| ("ASSISTANT", format!("Reopen this branch's session in {}", shortcuts.join(", "))));
        lists += &list(group.title, names.copied().filter_map(row).chain(shortcuts));
    }
    let header = *interface.get_styles().get_header();
    interface.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{lists}{header}Options:{header:#}\n{{options}}{{after-help}}"
    ))
}

/// Names and what they do under a title, which clap colours and wraps as it does its own lists.
fn list<'a>(title: &'static str, rows: impl Iterator<Item = (&'a str, String)>) -> String {
    let rows = rows.map(|(name, words)| Command::new(format!("{name:NAMES$}")).about(words));
    let list = Command::new("").subcommands(rows).subcommand_help_heading(title).help_template("{all-args}");
    let mut list = list.disable_help_flag(true).disable_help_subcommand(true).max_term_width(MAX_WIDTH);
    format!("{}\n", list.render_help().ansi())
}

/// Gives the help, if `matches` ask for it at any depth, as in `carry help to` and `carry rules help keep`.
pub(super) fn run_if_asked(interface: impl FnOnce() -> Command, matches: &ArgMatches) -> Option<Result<()>> {
    let (mut path, mut matches) = (vec!["carry"], matches);
    loop {
        let (name, inner) = matches.subcommand()?;
        if name == NAME {
            return Some(
                Args::from_arg_matches(inner).map_err(CliError::from).and_then(|it| it.run(interface(), path)),
            );
        }
        path.push(name);
        matches = inner;
    }
}

impl Args {
    /// `path` is the words that stood before `help`.
    fn run(self, mut interface: Command, path: Vec<&str>) -> Result<()> {
        if self.all {
            interface = lengthen(interface);
        }
        // Asking as the user could have gives clap's own suggestions for a mistyped name.
        let topic = self.topic.iter().map(String::as_str).filter(|word| *word != "--");
        interface.try_get_matches_from(path.into_iter().chain(topic).chain(["--help"]))?;
        Err(CliError::usage("that is no command").hint("`carry help --all` lists them"))
    }
}

#[cfg(test)]
mod tests {
    use carry_providers::Registry;

    use super::*;

    #[test]
    fn each_command_is_in_one_group() {
        let interface = super::super::interface(&Registry::builtin());
        let shortcuts = Vec::from_iter(super::super::shortcuts(&interface));
        let offered = interface.get_subcommands().filter(|command| !command.is_hide_set()).map(Command::get_name);
        let mut commands = Vec::from_iter(offered.filter(|name| !shortcuts.contains(name)));
        let names = |group: &'static Group| group.main.iter().map(|(name, _)| name).chain(group.more).copied();
        let mut grouped = Vec::from_iter(GROUPS.iter().flat_map(names));
        commands.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(commands, grouped);
        assert!(grouped.iter().all(|name| name.len() <= NAMES));
    }
}
