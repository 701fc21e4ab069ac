//! No process and no folder is left when a case ends, or when the grader is stopped.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use super::{check_as, compile, desk_with, users};
use crate::support::*;

fn is_running(pid: &str) -> bool {
    fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

#[test]
fn nothing_outlives_its_case() {
    for user in users() {
        for (flag, survives) in [("", false), ("--no-sandbox", true)] {
            let desk = desk_with(|_| vec!["outlive".into()], "");
            compile(&desk);
            let report = check_as(user, &desk, &format!("program {flag}"));
            let printed = failure(&report)["actual"].as_str().unwrap();
            let child_pid = printed.lines().next().unwrap();
            assert_eq!(is_running(child_pid), survives, "{flag:?} as {user:?}");
        }
    }
}

/// The ids of the processes whose working folder is in `folder`.
fn processes_in(folder: &Path) -> Vec<String> {
    let pids = fs::read_dir("/proc")
        .unwrap()
        .filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    pids.filter(|pid| {
        fs::read_link(format!("/proc/{pid}/cwd")).is_ok_and(|cwd| cwd.starts_with(folder))
    })
    .collect()
}

#[test]
fn an_interrupt_or_a_kill_leaves_no_process_and_no_folder() {
    for signal in [Signal::INT, Signal::KILL] {
        let desk = Desk::with_echo();
        let temporary = desk.path("tmp");
        fs::create_dir(&temporary).unwrap();
        let mut grader = desk.process(GRADER, "check lab -- sh -c 'sleep 4 & sleep 4'");
        let mut grader = grader
            .env("TMPDIR", &temporary)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        wait_until(|| processes_in(&temporary).len() >= 2);
        let programs = processes_in(&temporary);
        kill_process(Pid::from_child(&grader), signal).unwrap();
        let status = grader.wait().unwrap();
        let is_clean = || fs::read_dir(&temporary).unwrap().count() == 0;
        if signal == Signal::INT {
            assert_eq!(status.code(), Some(130));
            assert!(is_clean());
        }
        wait_until(is_clean);
        wait_until(|| !programs.iter().any(|pid| is_running(pid)));
    }
}
