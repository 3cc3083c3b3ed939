//! Takes over the terminal, and gives it back on every way out.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};

use ratatui::{DefaultTerminal, Frame};

static TAKEN: AtomicBool = AtomicBool::new(false);

/// The terminal in raw mode, on its alternate screen. A drop, a panic and a signal to end each restore it.
pub(super) struct Screen(DefaultTerminal);

impl Screen {
    pub(super) fn open() -> io::Result<Self> {
        #[cfg(unix)]
        restore_on_signals()?;
        TAKEN.store(true, Ordering::SeqCst);
        ratatui::try_init().map(Self).inspect_err(|_| restore())
    }

    pub(super) fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        self.0.draw(draw).map(drop)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    if TAKEN.swap(false, Ordering::SeqCst) {
        let _ = ratatui::try_restore();
        let _ = crossterm::execute!(io::stdout(), crossterm::cursor::Show);
    }
}

/// A handler cannot be taken off again, so this one stays and ends the process as the signal would have.
#[cfg(unix)]
fn restore_on_signals() -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};

    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    for kind in [SignalKind::interrupt(), SignalKind::quit(), SignalKind::terminate()] {
        let mut signal = runtime.block_on(async { signal(kind) })?;
        runtime.spawn(async move {
            signal.recv().await;
            let _no_more_drawing = io::stdout().lock();
            restore();
            std::process::exit(128 + kind.as_raw_value());
        });
    }
    std::thread::spawn(move || runtime.block_on(std::future::pending::<()>()));
    Ok(())
}
