//! Fairdice: an autograder, and exact reference solutions of its built-in assignments.

#[path = "../reference/mod.rs"]
pub mod reference;

mod assignment;
mod author;
mod build;
mod cache;
mod class;
mod cli;
mod exam;
mod explain;
mod files;
mod grade;
mod guards;
mod host;
mod judge;
mod os;
mod program;
mod render;
mod report;
mod runner;
mod stats;
mod subject;
mod submission;
mod sync;
mod terminal;
mod text;

pub use cli::run_grader;

#[cfg(test)]
fn seeded_proptest() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
