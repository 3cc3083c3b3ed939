//! Shows how far the taking in of earlier sessions has got.

use std::sync::OnceLock;

use carry_core::internal::counted;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::output;

/// Fewer sessions than this are read before a user could wonder.
const NOTICEABLE: usize = 20;

/// Draws a bar on a terminal, and elsewhere says once what is going on.
pub(crate) fn of_earlier_sessions() -> impl Fn(usize, usize) + Send + Sync + 'static {
    let bar = OnceLock::new();
    move |_, total| {
        if total >= NOTICEABLE {
            bar.get_or_init(|| start(total)).inc(1);
        }
    }
}

fn start(total: usize) -> ProgressBar {
    let message = format!("Taking in {}", counted(total, "earlier session"));
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}").expect("the template is valid");
    let bar = ProgressBar::new(total as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    if bar.is_hidden() {
        output::note(format_args!("{message}."));
    }
    bar.with_message(message)
}
