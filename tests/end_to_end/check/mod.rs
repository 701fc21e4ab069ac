//! `grader check`, and the small commands that go with it.

mod marks;
mod reports;
mod small_commands;
mod submissions;
