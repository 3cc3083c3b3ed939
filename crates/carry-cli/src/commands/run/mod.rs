//! `carry run`

mod baton;
mod client;
mod guard;
mod signals;
mod terminal;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::time::Duration;

use carry_core::{Provider, Timestamp};
use carry_providers::{
    Invocation, LaunchOptions, Lookout, Rota, Stopped, WorkTreeClaim, check_installed, is_installed,
};

use self::baton::Baton;
use self::client::Ending;
use self::signals::Signals;
use crate::context::Context;
use crate::error::{CliError, Result};
use crate::launch::Switches;
use crate::{launch, limits, output};

/// How long the user has to stop a switch.
const COUNTDOWN: Duration = Duration::from_secs(5);

/// Work in one assistant, and go on in the next when it meets a usage limit
///
/// --model and the arguments after `--` are for the first assistant alone. --plan and --yolo are for all.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  carry run claude codex gemini\n  carry run claude codex --model opus\n  carry run"
)]
pub(super) struct Args {
    /// The assistants, in their order [default: `order` under `[run]` in your settings]
    #[arg(value_name = "ASSISTANT")]
    assistants: Vec<String>,
    #[command(flatten)]
    switches: Switches,
    /// Show the first command; start and write nothing
    #[arg(long)]
    dry_run: bool,
    /// With --dry-run, print JSON
    #[arg(long, requires = "dry_run")]
    json: bool,
    /// Ends the client with this process id once stdin closes.
    #[arg(long, hide = true, value_name = "ID")]
    guard: Option<u32>,
    /// Arguments for the first assistant
    #[arg(last = true, value_name = "ARGS")]
    args: Vec<OsString>,
}

/// An assistant of the run, with its arguments.
struct Seat {
    provider: Arc<dyn Provider>,
    options: LaunchOptions,
    args: Vec<OsString>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        if let Some(client) = self.guard {
            guard::wait_and_end(client);
            return Ok(());
        }
        let context = &context.dry_run_if(self.dry_run);
        let seats = self.seats(context)?;
        if self.dry_run {
            return launch::show(&seats[0].invocation(context, &Baton::of_branch(context)?)?, self.json);
        }
        let _claim = WorkTreeClaim::take(&context.engine()?)?.ok_or_else(|| {
            CliError::failure("`carry run` is at work in this folder already").hint(
                "two assistants would change the same files; `git worktree add` gives the second a folder of its own",
            )
        })?;
        let signals = Signals::listen()?;
        let (mut rota, mut seat, mut baton) = (Rota::new(seats.len()), &seats[0], Baton::of_branch(context)?);
        loop {
            let stopped = match seat.run(context, &baton, &signals)? {
                Ending::Limited(stopped) => *stopped,
                Ending::Exited(0) => return Ok(()),
                Ending::Exited(code) => return Err(CliError::exit(code)),
            };
            let now = context.host().now();
            report(&stopped, now);
            baton = Baton::after(context, &stopped)?;
            let (next, time) = rota.after(stopped.limit, now);
            seat = &seats[next];
            count_down(context, seat, time, &signals)?;
        }
    }

    /// Whatever could stop a later assistant from starting is found before the first does.
    fn seats(&self, context: &Context) -> Result<Vec<Seat>> {
        let names = if self.assistants.is_empty() { &context.settings()?.run.order } else { &self.assistants };
        let mut seats = Vec::<Seat>::new();
        for name in names {
            let provider = context.source(name)?;
            check_installed(context.host(), &**provider)?;
            if seats.iter().any(|seat| seat.provider.id() == provider.id()) {
                return Err(CliError::usage(format_args!("`{name}` is named twice")));
            }
            let mut options = self.switches.options(context, &**provider, &self.args)?;
            if let Some(first) = seats.first() {
                options = first.options.passed_on(&*first.provider, &**provider, options.saved_args)?;
            }
            if provider.launcher().is_some_and(|launcher| !launcher.tells_of_limits()) {
                context.warn(format_args!(
                    "carry cannot tell when {} meets a limit, so the run ends there",
                    provider.label()
                ));
            }
            let seat = Seat::new(provider, options)?;
            context.registry().start_empty(context.host(), &**provider, context.cwd(), &seat.args)?;
            seats.push(seat);
        }
        if seats.is_empty() {
            return Err(none_named(context));
        }
        Ok(seats)
    }
}

/// Advises the assistants that this machine has.
fn none_named(context: &Context) -> CliError {
    let can_run =
        |provider: &&Arc<dyn Provider>| provider.source().is_some() && is_installed(context.host(), &***provider);
    let mut installed = Vec::from_iter(context.registry().providers().iter().filter(can_run));
    // A run ends at an assistant whose limits carry cannot tell.
    installed.sort_by_key(|provider| !provider.launcher().is_some_and(|launcher| launcher.tells_of_limits()));
    let ids = Vec::from_iter(installed.iter().take(3).map(|provider| provider.id()));
    let advice = match ids[..] {
        [] => "name them in their order, as in `carry run claude codex`; none is on PATH yet".to_owned(),
        [only] => {
            format!("`{} {only}` works in the one that is installed, and waits out its limits", context.command("run"))
        }
        _ => format!("name them in the order in which they take over: `{} {}`", context.command("run"), ids.join(" ")),
    };
    CliError::usage("no assistant is named").hint(advice).hint("`order` under `[run]` in your settings saves an order")
}

impl Seat {
    fn new(provider: &Arc<dyn Provider>, options: LaunchOptions) -> Result<Self> {
        let foreground = provider.launcher().map_or(&[][..], |launcher| launcher.foreground_args());
        let args = foreground.iter().map(OsString::from).chain(options.arguments(&**provider)?).collect();
        Ok(Self { provider: Arc::clone(provider), options, args })
    }

    fn invocation(&self, context: &Context, Baton { engine, handoff, folder, .. }: &Baton) -> Result<Invocation> {
        let (registry, provider) = (context.registry(), &*self.provider);
        Ok(match handoff {
            Some(handoff) => context.heeding(engine, registry.start(engine, handoff, provider, folder, &self.args))?,
            None => registry.start_empty(context.host(), provider, folder, &self.args)?,
        })
    }

    fn run(&self, context: &Context, baton: &Baton, signals: &Signals) -> Result<Ending> {
        let invocation = self.invocation(context, baton)?;
        if let Some(handoff) = &baton.handoff {
            super::handoff::tell_of_masks(handoff);
            output::note(handoff.notice());
        }
        output::note(format_args!("Starting {} in {}", self.provider.label(), baton.folder.display()));
        // This comes first, so that a session which the launch itself writes counts as new.
        let lookout = Lookout::new(context.host(), Arc::clone(&self.provider), &self.args)?;
        let mut command =
            launch::prepare(context, &invocation)?.ok_or_else(|| CliError::failure("it has no program"))?;
        command.envs(lookout.variables(&baton.folder));
        let ending = client::supervise(command, lookout, &baton.engine, signals)?;
        if baton.is_skipped {
            baton.engine.cancel_skip()?;
        }
        Ok(ending)
    }
}

fn report(stopped: &Stopped, now: Timestamp) {
    let reset = stopped.limit.resets.map(|time| format!("It {}.", limits::reset(time, now)));
    let reset = reset.unwrap_or_else(|| "Its record does not say when that resets.".to_owned());
    output::note(format_args!("{} was stopped by a usage limit. {reset}", stopped.found.provider.label()));
    for work in &stopped.running {
        output::note(format_args!("Still at work in its background when it ended: {work}"));
    }
}

/// Waits until `time`, and for long enough that the user can stop the switch.
fn count_down(context: &Context, next: &Seat, time: Timestamp, signals: &Signals) -> Result<()> {
    let (host, label) = (context.host(), next.provider.label());
    let soonest = host.now().plus(COUNTDOWN);
    if time > soonest {
        output::note(format_args!(
            "Every assistant is limited. {label} is tried first, at {}.",
            limits::clock(time, soonest)
        ));
    }
    let end = time.max(soonest);
    let line = || format!("Going on in {label} in {}. Ctrl-C stops.", limits::time_left(end, host.now()));
    let is_shown = io::stderr().is_terminal();
    if !is_shown {
        output::note(line());
    }
    let mut shown = String::new();
    let signal = loop {
        if is_shown && shown != line() {
            shown = line();
            terminal::rewrite_line(&shown);
        }
        match signals.wait() {
            None if host.now() < end => {}
            signal => break signal,
        }
    };
    if is_shown {
        terminal::rewrite_line("");
    }
    let how_to_go_on =
        format!("the handoff is saved; `{} {}` goes on with it", context.command("to"), next.provider.id());
    signal.map_or(Ok(()), |signal| Err(CliError::exit(signal.exit_code()).hint(how_to_go_on)))
}
