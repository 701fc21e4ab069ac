//! The seccomp filters.
//!
//! The allow list is large, so the spawner installs it once and programs inherit it. Each program adds
//! a small filter that hands a few calls to the spawner to decide (see `supervise`). That one leaves
//! other architectures' calls to the allow list, which ends a program that makes one.

mod allow_list;
mod calls;
mod supervising;

pub use self::allow_list::{Abilities, install_allow_list};
pub use self::calls::{
    ASKED_BY_TOOLS, FORKS, NAMED, OWNER_RIGHTS, READS, SHARED_MEMORY, STOOD_IN_FOR,
};
pub use self::supervising::{Watched, can_supervise, listen, supervised_calls};
