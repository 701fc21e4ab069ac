//! The progress bar of the commands that run a class's programs.

use std::path::Path;

use anyhow::Result;
use indicatif::{
    HumanDuration, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressState, ProgressStyle,
};

use super::output::warn_of_waiting;
use crate::classroom::Progress;

/// A progress bar on standard error, which stays hidden until grading starts.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Result<Self> {
        Self::labelled("Grading")
    }

    pub fn labelled(label: &'static str) -> Result<Self> {
        let style = ProgressStyle::with_template("{msg} {bar:36} {pos}/{len}{left}")?
            .with_key("left", time_left);
        let bar = ProgressBar::hidden()
            .with_style(style)
            .with_message(label)
            .with_finish(ProgressFinish::AndClear);
        Ok(Self(bar))
    }
}

impl Progress for Bar {
    fn waiting_for(&self, folder: &Path) {
        warn_of_waiting(folder);
    }

    fn start(&self, students: usize) {
        self.0.set_draw_target(ProgressDrawTarget::stderr());
        self.0.set_length(students as u64);
        self.0.reset();
    }

    fn advance(&self) {
        self.0.inc(1);
    }
}

fn time_left(state: &ProgressState, text: &mut dyn std::fmt::Write) {
    if state.pos() > 0 {
        let _ = write!(text, ", about {} left", HumanDuration(state.eta()));
    }
}
