//! The Linux sandbox.
//!
//! Programs are started by a spawner: this binary again, kept alive and small. Starting them from the
//! grader would copy its page tables and count its memory against them. The grader sends a `Job` down
//! one pipe and reads `Reply`s from another. When the first pipe closes, for any reason, the spawner
//! kills what is running, removes the temporary folder and exits.

mod bpf;
mod child;
mod command_line;
mod files;
mod filter;
mod fork_server;
mod launcher;
mod limits;
mod listener;
mod loans;
mod loopback;
mod meter;
mod own_groups;
mod own_terminals;
mod pipes;
mod poll;
mod protocol;
mod reap;
#[cfg(target_env = "gnu")]
mod resolver;
mod screen;
mod spawner;
mod stand_ins;
mod supervise;
mod terminal;
mod traffic;
mod usage;
mod users;
mod watch;

pub use self::command_line::hide_argument;
pub use self::launcher::{Launcher, hang_up_on_all};
pub use self::limits::host_limits;
pub use self::loans::can_reach;
#[cfg(target_env = "gnu")]
pub use self::resolver::use_built_in_resolver;
pub use self::spawner::serve_if_spawner;
