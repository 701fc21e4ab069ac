//! Which files a program may touch, as a Landlock rule set.

use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, Ruleset, RulesetAttr,
    RulesetCreatedAttr, Scope, make_bitflags, path_beneath_rules,
};

use crate::sandbox::job::{Job, Role};

/// The newest rights that we name. Older kernels enforce those that they know.
const NEWEST: ABI = ABI::V6;

/// What every program may read. This is not all of `/usr`: containers keep projects in `/usr/src` and `/usr/local/src`.
const SYSTEM: &[&str] = &[
    "/bin",
    "/lib",
    "/lib32",
    "/lib64",
    "/usr/bin",
    "/usr/include",
    "/usr/lib",
    "/usr/lib32",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/local/bin",
    "/usr/local/include",
    "/usr/local/lib",
    "/usr/local/lib64",
    "/usr/local/libexec",
    "/nix/store",
    "/etc/ld.so.cache",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
];

/// What interpreters and compiler drivers read beside libraries.
const RUNTIMES: &[&str] = &[
    "/usr/share",
    "/etc/clang",
    "/etc/ssl/openssl.cnf",
    "/sys/devices/system/cpu",
];

/// Where Debian keeps the settings of the tools that a command may start. A web server or client reads the last two.
const TOOL_SETTINGS: [&str; 7] = [
    "/etc/debian_version",
    "/etc/maven",
    "/etc/gradle",
    "/etc/java-*",
    "/etc/python3*",
    "/etc/mime.types",
    "/etc/ssl/certs/java",
];

/// Whether this kernel has Landlock, and lets us use it.
pub fn available() -> bool {
    let created = Ruleset::default()
        .handle_access(AccessFs::from_all(NEWEST))
        .and_then(Ruleset::create);
    created.is_ok_and(|ruleset| Option::<OwnedFd>::from(ruleset).is_some())
}

/// Whether Landlock can keep a program from truncating a file, as it can from Linux 6.2.
pub fn guards_truncation() -> bool {
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::Truncate)
        .is_ok()
}

pub fn read_rights() -> BitFlags<AccessFs> {
    AccessFs::from_read(NEWEST)
}

/// All of a job that its rules are made from. Two jobs can share rules only if this is the same.
#[derive(PartialEq)]
pub struct Reach {
    role: Role,
    program: PathBuf,
    folder: PathBuf,
    readable: Vec<PathBuf>,
    listable: Vec<PathBuf>,
    writable: Vec<PathBuf>,
}

impl Reach {
    pub fn of(job: &Job, folder: &Path) -> Self {
        Self {
            role: job.role,
            program: job.program.clone(),
            folder: folder.to_owned(),
            readable: job.readable.clone(),
            listable: job.listable.clone(),
            writable: job.writable.clone(),
        }
    }
}

/// Returns what a program may do in the folders that it may change. It may make no links or devices, because
/// whoever reads the folder next must not be led out of it.
fn write_rights(role: Role) -> BitFlags<AccessFs> {
    let mut rights = read_rights()
        | make_bitflags!(AccessFs::{WriteFile | Truncate | MakeReg | MakeDir | RemoveFile | RemoveDir | Refer});
    if role != Role::Compiler {
        rights |= AccessFs::MakeFifo;
    }
    rights
}

/// Finds those of `TOOL_SETTINGS` that this machine has.
fn tool_settings() -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for pattern in TOOL_SETTINGS {
        if let Ok(found) = glob::glob(pattern) {
            paths.extend(found.flatten());
        }
    }
    paths
}

/// Makes the rule set for `job`, which works in `folder`.
pub fn ruleset(job: &Job, folder: &Path) -> Result<OwnedFd> {
    let write = write_rights(job.role);
    let runtimes = if job.role == Role::Program {
        &[]
    } else {
        RUNTIMES
    };
    let settings = if job.role == Role::Tools {
        tool_settings()
    } else {
        Vec::new()
    };
    let ruleset = Ruleset::default()
        .handle_access(AccessFs::from_all(NEWEST))?
        .scope(Scope::from_all(NEWEST))?
        .create()?
        .add_rules(path_beneath_rules(
            SYSTEM.iter().chain(runtimes),
            read_rights(),
        ))?
        .add_rules(path_beneath_rules(
            job.readable.iter().chain([&job.program]),
            read_rights(),
        ))?
        .add_rules(path_beneath_rules(settings, read_rights()))?
        .add_rules(path_beneath_rules(&job.listable, AccessFs::ReadDir))?
        .add_rules(path_beneath_rules(&job.writable, write))?
        .add_rules(path_beneath_rules([folder, Path::new("/dev/null")], write))?;
    Option::from(ruleset).context("Landlock stopped working")
}
