//! Exact solutions of the three built-in assignments. Nothing here knows of grading.

mod console;
pub mod dice;
pub mod rolling;
pub mod tug;

pub use console::Error;
