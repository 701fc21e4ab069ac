//! Fairdice: an autograder, and exact reference solutions of its built-in assignments.

#[path = "../reference/mod.rs"]
pub mod reference;

#[cfg(test)]
fn seeded_proptest() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
