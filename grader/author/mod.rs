//! For those who write assignments: starting one, proving its cases, and shipping it.

pub mod gradescope;
pub mod init;
mod snapshot;
mod solutions;
pub mod verify;
