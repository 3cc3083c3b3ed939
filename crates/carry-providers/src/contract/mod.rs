//! Checks that a provider keeps the promises that the rest of carry relies on.

mod damage;
mod handing;
mod reading;
mod scratch;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use carry_core::{Host, Provider};

use self::scratch::Scratch;

/// `Err` says, in words for the provider's author, which promise is broken.
type Checked<T = ()> = Result<T, String>;
type Check = fn(&dyn Provider, &Scratch) -> Checked;

/// The promises that a provider broke. `Debug` prints as `Display` does, so that `unwrap` in a test reads well.
pub struct ContractError {
    provider: String,
    breaches: Vec<String>,
}

impl fmt::Display for ContractError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the provider `{}` breaks its contract:", self.provider)?;
        for breach in &self.breaches {
            write!(f, "\n- {breach}")?;
        }
        Ok(())
    }
}

impl fmt::Debug for ContractError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for ContractError {}

/// Runs the contract suite, which every built-in provider passes, on `provider`. Call it from a test.
///
/// The home folder of `host` is a fixture, laid out as the assistant leaves it. A provider that reads sessions needs
/// at least one there in which the user said something. The suite works on a temporary copy, and variables of `host`
/// that point into the fixture follow it. It starts no program. It checks that:
///
/// - the id is fit to type, and the label is not blank;
/// - a store that does not exist is empty, and a session that is gone is an error;
/// - each session is listed once, reads the same each time, and is described as it reads, moves included;
/// - listing and reading change no file;
/// - `recognize` claims no foreign file, and `text_files` hold the user's words;
/// - a damaged file causes no panic and hides no other session, over a fixed series of damage;
/// - a launch gives the assistant the handoff and the user's arguments;
/// - no hook payload causes a panic.
///
/// Later versions may check more of what the traits document.
///
/// ```
/// use carry_core::{Host, Provider};
///
/// struct Mine;
///
/// impl Provider for Mine {
///     fn id(&self) -> &str {
///         "mine"
///     }
///     fn label(&self) -> &str {
///         "My Assistant"
///     }
/// }
///
/// let fixture = tempfile::tempdir()?;
/// carry_providers::check_provider(&Mine, &Host::new(fixture.path()))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check_provider(provider: &dyn Provider, host: &Host) -> Result<(), ContractError> {
    let checks: [(&str, Check); 7] = [
        ("names", names),
        ("sessions", reading::sessions),
        ("missing store", reading::missing_store),
        ("foreign files", reading::foreign_files),
        ("damage", damage::damaged_files),
        ("launch", handing::launch),
        ("hooks", handing::hooks),
    ];
    let breaches = checks.into_iter().filter_map(|(name, check)| {
        let checked = Scratch::copy(host).and_then(|scratch| guarded(|| check(provider, &scratch)));
        checked.err().map(|breach| format!("{name}: {breach}"))
    });
    let breaches: Vec<_> = breaches.collect();
    if breaches.is_empty() { Ok(()) } else { Err(ContractError { provider: provider.id().to_owned(), breaches }) }
}

fn names(provider: &dyn Provider, _: &Scratch) -> Checked {
    let id = provider.id();
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    let is_typable = !id.is_empty() && !id.starts_with('-') && id.chars().all(is_plain);
    ensure(is_typable, "an id is made of lower-case letters, digits and inner `-`")?;
    ensure(!provider.label().trim().is_empty(), "the label is blank")
}

fn ensure(holds: bool, breach: impl Into<String>) -> Checked {
    if holds { Ok(()) } else { Err(breach.into()) }
}

/// Makes a breach of a panic.
fn guarded<T>(check: impl FnOnce() -> Checked<T>) -> Checked<T> {
    catch_unwind(AssertUnwindSafe(check)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(format!("it panicked: {}", message.unwrap_or("with no message")))
    })
}

/// Makes a breach of an error.
fn breach(error: impl fmt::Display) -> String {
    error.to_string()
}
