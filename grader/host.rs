//! What one command shares between everything that it grades.

use std::path::PathBuf;

use anyhow::Result;

use crate::build::Tools;
use crate::cache::{self, Cache};
use crate::guards::sandbox_warning;
use crate::runner::Runner;

#[derive(Clone, Debug, Default, clap::Args)]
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
    /// Use no precompiled header or static linking, and let every timeout run on past the limit
    #[arg(long)]
    pub no_fast_paths: bool,
}

pub struct Host {
    pub options: Options,
    pub tools: Tools,
    pub cache: Cache,
    pub runner: Runner,
}

impl Host {
    pub fn start(options: &Options) -> Result<Self> {
        let mut options = options.clone();
        for path in &mut options.allow_read {
            anyhow::ensure!(path.exists(), "--allow-read: {} does not exist", path.display());
            *path = std::path::absolute(&path)?;
        }
        let runner = Runner::start(!options.no_sandbox)?;
        let limit = cache::limit_bytes()?;
        let cache = match cache::default_folder().map(|folder| Cache::open(&folder, limit)) {
            Some(Ok(cache)) => cache,
            unusable => {
                if let Some(Err(error)) = unusable {
                    crate::terminal::warn(&format!("{error:#}; going on without it"));
                }
                Cache::open(runner.scratch(), limit)?
            }
        };
        Ok(Self { options, tools: Tools::default(), cache, runner })
    }

    pub fn warnings(&self) -> Vec<String> {
        sandbox_warning(self.runner.protections).into_iter().collect()
    }
}
