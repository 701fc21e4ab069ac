//! The one seam to the operating system: start a program under limits and measure it.
//!
//! Linux has the sandbox. Other systems get limits only.

mod conversation;
mod executable;
mod extras;
#[cfg(test)]
pub mod fake;
mod graphics;
pub mod guards;
mod interface;
mod interrupt;
mod job;
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod linux;
#[cfg(any(test, not(target_os = "linux")))]
#[allow(unsafe_code)]
mod portable;
mod resident;
mod stderr;
mod system;
mod tools;
mod workspace;

pub use self::conversation::Conversation;
pub use self::executable::{Batch, Executable};
pub use self::graphics::{Graphics, WINDOW_FILE, screen_server};
pub use self::interface::Sandbox;
pub use self::interrupt::{ensure_not_interrupted, interrupted};
pub use self::job::{Confinement, Extras, Forking, Job, Limits, Role, Streams, TOKEN_VARIABLE};
#[cfg(target_os = "linux")]
pub use self::linux::serve_if_spawner;
pub use self::resident::Resident;
pub use self::system::SystemSandbox;
pub use self::tools::{SYSTEM_PATH, find_program, installation};
pub use self::workspace::make_executable;

/// Makes Ctrl-C stop every running program and fail every later run, so that the command unwinds and
/// removes its temporary folder.
pub fn stop_on_interrupt() -> anyhow::Result<()> {
    ctrlc::set_handler(|| {
        interrupt::record();
        #[cfg(target_os = "linux")]
        linux::hang_up_on_all();
    })?;
    Ok(())
}

/// Makes a statically linked grader look up hosts without loading any library of this machine.
pub fn use_built_in_resolver() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    linux::use_built_in_resolver();
}

/// Blanks the value of `option` in this process's command line, which every user of the machine can read.
pub fn hide_argument(option: &str) {
    // Where the system does not let us, there is no other way to try.
    #[cfg(target_os = "linux")]
    let _ = linux::hide_argument(option);
    #[cfg(not(target_os = "linux"))]
    let _ = option;
}
