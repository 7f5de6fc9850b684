//! The progress bar of a command that reads many bytes.

use std::{
    sync::Once,
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// How long a command runs before it shows its progress. Most end sooner, and a bar would only flicker.
const PROGRESS_DELAY: Duration = Duration::from_millis(400);

/// The bar shows only if the work takes a while, and standard error is a terminal.
pub struct Progress {
    bar: ProgressBar,
    start: Instant,
    shown: Once,
}

impl Progress {
    /// For work on `total_bytes`, which `verb` names.
    pub fn new(verb: &'static str, total_bytes: u64) -> Self {
        let bar = ProgressBar::hidden().with_prefix(verb);
        let style =
            ProgressStyle::with_template("{prefix} {bar:30} {decimal_bytes} of {decimal_total_bytes}, {eta} left");
        bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        bar.set_length(total_bytes);
        Self { bar, start: Instant::now(), shown: Once::new() }
    }

    pub fn advance(&self, bytes: u64) {
        if self.start.elapsed() > PROGRESS_DELAY {
            self.shown.call_once(|| self.bar.set_draw_target(ProgressDrawTarget::stderr()));
        }
        self.bar.inc(bytes);
    }

    /// Takes the bar off the terminal while `print` runs.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }

    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }
}
