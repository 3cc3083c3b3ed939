//! Takes over the terminal, and gives it back on every way out.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};

use ratatui::{DefaultTerminal, Frame};

static TAKEN: AtomicBool = AtomicBool::new(false);

/// The terminal in raw mode, on its alternate screen. A drop, a panic and a signal to end each restore it.
pub(crate) struct Screen {
    terminal: DefaultTerminal,
    #[cfg(unix)]
    _listening: tokio::sync::oneshot::Sender<()>,
}

impl Screen {
    pub(crate) fn open() -> io::Result<Self> {
        TAKEN.store(true, Ordering::SeqCst);
        Ok(Self {
            #[cfg(unix)]
            _listening: restore_on_signals()?,
            terminal: ratatui::try_init().inspect_err(|_| restore())?,
        })
    }

    pub(crate) fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        self.terminal.draw(draw).map(drop)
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

/// Ends the process as the signal would have, until the result is dropped. A summarizer may need the signals next.
#[cfg(unix)]
fn restore_on_signals() -> io::Result<tokio::sync::oneshot::Sender<()>> {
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
    let (listening, dropped) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || runtime.block_on(dropped));
    Ok(listening)
}
