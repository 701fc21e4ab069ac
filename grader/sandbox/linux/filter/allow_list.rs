//! The filter that every program inherits, and that refuses each call which is not on it.

use std::collections::BTreeMap;

use anyhow::Result;
use libc::*;
use seccompiler::SeccompCmpArgLen::Dword;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq};
use seccompiler::{BpfProgram, SeccompAction, SeccompCondition, SeccompFilter, SeccompRule};

use super::calls::{HARMLESS, HARMLESS_HERE, OWNER_RIGHTS, SUPERVISED, only_if_supervised};

/// Makes rules that allow a call if its argument number `index` is one of `values`.
fn argument_in(index: u8, values: &[u64]) -> Result<Vec<SeccompRule>> {
    let rule = |&value| {
        Ok(SeccompRule::new(vec![SeccompCondition::new(
            index, Dword, Eq, value,
        )?])?)
    };
    values.iter().map(rule).collect()
}

/// Makes a rule that allows a call if the bits `mask` of its argument number `index` equal `value`.
fn bits(index: u8, mask: c_int, value: c_int) -> Result<SeccompRule> {
    let condition = SeccompCondition::new(index, Dword, MaskedEq(mask as u64), value as u64)?;
    Ok(SeccompRule::new(vec![condition])?)
}

/// What the allow list depends on, on this machine.
#[derive(Clone, Copy)]
pub struct Abilities {
    /// The spawner can be handed a program's calls to decide.
    pub is_supervised: bool,
    /// Landlock keeps a program from truncating a file.
    pub guards_truncation: bool,
    /// Each child becomes another user before it starts its program.
    pub changes_user: bool,
}

/// A list of calls. A call is on it if any of its rules holds, or if it has no rules.
type Rules = BTreeMap<c_long, Vec<SeccompRule>>;

/// Installs the allow list in this process, and so in every program that it starts.
pub fn install_allow_list(abilities: Abilities) -> Result<()> {
    let mut rules = Rules::new();
    for call in allowed_with_any_arguments(abilities) {
        rules.insert(call, Vec::new());
    }
    add_process_rules(&mut rules, abilities)?;
    add_file_rules(&mut rules)?;
    add_descriptor_rules(&mut rules)?;
    // ENOSYS makes the C library fall back from newer calls, such as `clone3`, whose arguments a filter
    // cannot see.
    install(
        rules,
        SeccompAction::Allow,
        SeccompAction::Errno(ENOSYS as u32),
    )?;

    // A tool that drives a program at a terminal gives up unless it can make that the controlling one, which needs a
    // real session. So the call succeeds and does nothing. Of two filters' error numbers, the later one's counts.
    let taking_a_terminal = argument_in(1, &[u64::from(TIOCSCTTY as u32)])?;
    let pretended = Rules::from([(SYS_ioctl, taking_a_terminal)]);
    install(pretended, SeccompAction::Errno(0), SeccompAction::Allow)
}

fn install(rules: Rules, if_listed: SeccompAction, otherwise: SeccompAction) -> Result<()> {
    let architecture = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(rules, otherwise, if_listed, architecture)?;
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?;
    Ok(())
}

fn allowed_with_any_arguments(abilities: Abilities) -> Vec<c_long> {
    let mut calls = [HARMLESS, HARMLESS_HERE, SUPERVISED].concat();
    if abilities.is_supervised {
        calls.extend(only_if_supervised());
    }
    if abilities.guards_truncation {
        calls.push(SYS_truncate);
    }
    if abilities.changes_user {
        // A child gives up root with these, after which they can change nothing.
        calls.extend([SYS_setgroups, SYS_setresgid, SYS_setresuid]);
    }
    calls
}

/// Adds the rules on new processes, memory and limits.
fn add_process_rules(rules: &mut Rules, abilities: Abilities) -> Result<()> {
    let escapes = CLONE_PARENT
        | CLONE_NEWUSER
        | CLONE_NEWNS
        | CLONE_NEWPID
        | CLONE_NEWNET
        | CLONE_NEWIPC
        | CLONE_NEWUTS
        | CLONE_NEWCGROUP;
    rules.insert(SYS_clone, vec![bits(0, escapes, 0)?]);
    // Shared memory can be kept without showing in any process's size, so the spawner must count it.
    let mappings = if abilities.is_supervised {
        Vec::new()
    } else {
        vec![bits(3, MAP_SHARED, 0)?, bits(3, MAP_ANONYMOUS, 0)?]
    };
    rules.insert(SYS_mmap, mappings);
    // A process may read and change only its own limits, which it names by the id 0.
    rules.insert(SYS_prlimit64, argument_in(0, &[0])?);
    // .NET cannot start a thread unless that thread may choose its own cores.
    rules.insert(SYS_sched_setaffinity, argument_in(0, &[0])?);
    Ok(())
}

/// Adds the rules on making, opening and growing files.
fn add_file_rules(rules: &mut Rules) -> Result<()> {
    let only_named_pipes = |mode_index| bits(mode_index, S_IFMT as c_int, S_IFIFO as c_int);
    rules.insert(SYS_mknodat, vec![only_named_pipes(2)?]);
    #[cfg(target_arch = "x86_64")]
    rules.insert(SYS_mknod, vec![only_named_pipes(1)?]);
    rules.insert(SYS_openat, truncates_only_to_write(2)?);
    #[cfg(target_arch = "x86_64")]
    rules.insert(SYS_open, truncates_only_to_write(1)?);
    // Other modes take disk space without counting against the size limit.
    rules.insert(SYS_fallocate, argument_in(1, &[0])?);
    rules.insert(SYS_umask, vec![bits(0, OWNER_RIGHTS, 0)?]);
    Ok(())
}

/// Makes the rules for opening a file. Before Linux 6.2, Landlock lets a file that is not opened for writing
/// be truncated, so the filter must refuse that.
fn truncates_only_to_write(flags_index: u8) -> Result<Vec<SeccompRule>> {
    Ok(vec![
        bits(flags_index, O_TRUNC, 0)?,
        bits(flags_index, O_ACCMODE, O_WRONLY)?,
        bits(flags_index, O_ACCMODE, O_RDWR)?,
    ])
}

/// Adds the rules on what may be done with an open descriptor.
fn add_descriptor_rules(rules: &mut Rules) -> Result<()> {
    // With no address, a socket of a pair reaches only the other.
    let unaddressed = SeccompCondition::new(4, seccompiler::SeccompCmpArgLen::Qword, Eq, 0)?;
    rules.insert(SYS_sendto, vec![SeccompRule::new(vec![unaddressed])?]);
    // F_SETOWN is left out, because it would have the kernel signal another process.
    let commands = [
        F_DUPFD,
        F_DUPFD_CLOEXEC,
        F_GETFD,
        F_SETFD,
        F_GETFL,
        F_SETFL,
        F_GETLK,
        F_SETLK,
        F_SETLKW,
    ];
    let commands = commands.map(|command| command as u64);
    rules.insert(SYS_fcntl, argument_in(1, &commands)?);
    let requests = [
        // The only terminal that a program can open is its own, which the spawner makes with these.
        TCGETS,
        TCGETS2,
        TCSETS,
        TCSETS2,
        TCSETSW,
        TCSETSW2,
        TCSETSF,
        TCSETSF2,
        TIOCSPTLCK,
        TIOCGPTPEER,
        TIOCGPTN,
        TIOCSWINSZ,
        TIOCGWINSZ,
        FIONREAD,
        FIONBIO,
        FIOCLEX,
        FIONCLEX,
        SECCOMP_IOCTL_NOTIF_RECV,
        SECCOMP_IOCTL_NOTIF_SEND,
        SECCOMP_IOCTL_NOTIF_ADDFD,
        SECCOMP_IOCTL_NOTIF_ID_VALID,
    ];
    let requests = requests.map(|request| u64::from(request as u32));
    rules.insert(SYS_ioctl, argument_in(1, &requests)?);
    Ok(())
}
