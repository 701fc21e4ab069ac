//! The arguments that many commands share: which assignment is meant, and how programs are run.

use std::path::PathBuf;

use clap::Args;

use crate::sandbox::Confinement;

#[derive(Args)]
pub struct AssignmentChoice {
    /// A built-in name (dice, rolling-dice, tug-of-war), a folder that holds assignment.toml, or a bundle
    #[arg(value_name = "ASSIGNMENT")]
    pub name: PathBuf,
    /// The seed of the generated cases and of random programs' clocks [default: the assignment's]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

impl AssignmentChoice {
    /// Chooses the assignment at `name`, with its own seed.
    pub fn named(name: impl Into<PathBuf>) -> Self {
        Self {
            name: name.into(),
            seed: None,
        }
    }
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Running programs")]
pub struct Options {
    /// Run at most N programs at once [default: the number of cores]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    pub jobs: Option<u16>,
    /// Let programs and the compiler read PATH too, such as an interpreter's folder
    #[arg(long, value_name = "PATH")]
    pub allow_read: Vec<PathBuf>,
    /// Turn the sandbox off; the limits on time, memory and output stay
    #[arg(long)]
    pub no_sandbox: bool,
    /// Use no precompiled header, static linking or shared interpreter, and let every timeout run on past the limit
    #[arg(long)]
    pub no_fast_paths: bool,
}

impl Options {
    pub fn confinement(&self) -> Confinement {
        if self.no_sandbox {
            Confinement::LimitsOnly
        } else {
            Confinement::Sandbox
        }
    }
}
