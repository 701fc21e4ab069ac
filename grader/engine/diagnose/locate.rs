//! The line of a mistake that no crash or sanitizer has shown. With weak evidence there is none.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};

use crate::engine::ProgramLoader;
use crate::engine::diagnose::kinds::Texts;
use crate::engine::diagnose::repair::{Judged, Repairer, can_run};
use crate::engine::execute::ProgramRunner;
use crate::engine::prepare::{PreparedGroup, PreparedPart};
use crate::engine::trials::Trials;
use crate::languages::edits::probes::{Probe, Site, Trace};
use crate::languages::edits::{Edit, EditKind};
use crate::model::{Case, Clue, Comparison, Evidence, Fault, Policy, Reason, Verdict};

/// Passed cases whose paths are set against the failing one's.
const TRACED_PASSES: usize = 6;
const TRACED_STEPS: u64 = 50_000;
/// For an edit of a program that never ends, on its smallest input.
const ENDLESS_STEPS: u64 = 20_000;
/// How much of an endless run is looked at.
const TAIL_STEPS: u64 = 5000;

pub struct Locator<'a> {
    repairer: Repairer<'a>,
    runner: &'a ProgramRunner<'a>,
    part: &'a PreparedPart<'a>,
    warnings: OnceCell<Vec<Clue>>,
}

pub struct Located {
    pub clue: Clue,
    /// The repair's kind, and the line after it.
    pub repair: Option<(EditKind, String)>,
}

impl<'a> Locator<'a> {
    /// `None` for a random program: one run of it shows nothing.
    pub fn new(
        loader: ProgramLoader<'a>,
        part: &'a PreparedPart<'a>,
        runner: &'a ProgramRunner<'a>,
        passed: Vec<Judged<'a>>,
    ) -> Option<Self> {
        let trials = Trials::new(loader, part, runner).filter(|_| !part.maker.is_random())?;
        Some(Self { repairer: Repairer::new(trials, part, passed), runner, part, warnings: OnceCell::new() })
    }

    pub fn locate(&mut self, group: &'a PreparedGroup<'a>, case: &Case, fault: &Fault) -> Option<Located> {
        let is_about_a_run =
            !matches!(fault.verdict, Verdict::CompileError | Verdict::RuleBroken | Verdict::Missing)
                && fault.mistake.reason != Reason::TooSlow;
        if !is_about_a_run || !can_run(group, case) || fault.trailer.get("missing").is_some() {
            return None;
        }
        if let Some(edit) = self.repairer.known(group, case) {
            return self.of_repair(&edit);
        }
        let passed = &self.repairer.passed;
        let spread =
            passed.iter().step_by(passed.len().div_ceil(TRACED_PASSES).max(1)).map(|(_, case)| &**case);
        let (probes, traces) = self.repairer.trials.traces(
            &Vec::from_iter(std::iter::once(case).chain(spread)),
            TRACED_STEPS,
            0,
        )?;
        let reached: Vec<HashSet<_>> =
            traces.iter().map(|trace| trace.steps.iter().map(|(probe, _)| *probe).collect()).collect();
        let is_cut = traces[0].steps.len() as u64 >= TRACED_STEPS;
        let is_endless =
            matches!(fault.verdict, Verdict::TimeLimit | Verdict::OutputLimit | Verdict::MemoryLimit);
        // Code that only the failing case runs comes first (Ochiai's measure).
        let suspicion = |edit: &Edit| {
            let around = probes.iter().rposition(|probe| {
                probe.file == edit.file
                    && probe.span.contains(&edit.span.start)
                    && !matches!(probe.site, Site::Pass(_))
            });
            let Some(probe) = around else { return 0.5 };
            // An indented loop has only the probe of its passes.
            let runs = |reached: &&HashSet<usize>| {
                reached.contains(&probe) || probes[probe].site == Site::Loop && reached.contains(&(probe + 1))
            };
            let is_beside = edit.kind == EditKind::Structure || probes[probe].site == Site::Loop || is_cut;
            if runs(&&reached[0]) {
                1.0 / (reached.iter().filter(runs).count() as f64).sqrt()
            } else if is_beside {
                0.2
            } else {
                0.0
            }
        };
        let steps = if is_cut && !is_endless {
            self.repairer.trials.editing.many_steps
        } else {
            (5000 + 20 * traces[0].steps.len() as u64).min(if is_endless { ENDLESS_STEPS } else { u64::MAX })
        };
        if !self.repairer.is_spent()
            && let Some(edit) = self.repairer.search(group, case, &fault.stdout, steps, suspicion)
        {
            return self.of_repair(&edit);
        }
        let clue =
            if is_endless { self.stuck_loop(case) } else { self.printer(case, fault, &probes, &traces[0]) };
        clue.or_else(|| self.warning(&probes, &reached[0])).map(|clue| Located { clue, repair: None })
    }

    fn clue(&self, file: usize, line: usize, evidence: Evidence, what: &str) -> Option<Clue> {
        Some(Clue { place: self.repairer.trials.source.place(file, line)?, evidence, what: what.into() })
    }

    fn of_repair(&self, edit: &Edit) -> Option<Located> {
        let clue = self.clue(
            edit.file,
            edit.line,
            Evidence::Repair,
            "one small change makes the failing cases pass, so the mistake is probably here",
        )?;
        Some(Located { clue, repair: Some((edit.kind, self.repairer.trials.file(edit).lines_after(edit))) })
    }

    /// The outermost loop that goes on, and does not begin, at the end of a long run.
    fn stuck_loop(&self, case: &Case) -> Option<Clue> {
        let steps = self.repairer.trials.editing.many_steps;
        let (probes, traces) = self.repairer.trials.traces(&[case], steps, steps - TAIL_STEPS)?;
        let tail: Vec<_> = traces[0].steps.iter().map(|(probe, _)| *probe).collect();
        let goes_on = |&&probe: &&usize| {
            let last_half = &tail[tail.len() / 2..];
            matches!(probes[probe].site, Site::Pass(entry) if !tail.contains(&entry) && last_half.contains(&probe))
        };
        let distinct: BTreeSet<_> = tail.iter().copied().collect();
        let probe =
            &probes[*distinct.iter().filter(goes_on).max_by_key(|&&probe| probes[probe].span.len())?];
        self.clue(probe.file, probe.line, Evidence::Loop, "it was still in this loop when it was stopped")
    }

    /// The statement that printed the first wrong character, if what is wrong is its wording or its layout.
    fn printer(&self, case: &Case, fault: &Fault, probes: &[Probe], trace: &Trace) -> Option<Clue> {
        let (expected, actual) = (&case.expected.stdout, &fault.stdout);
        if case.expected.ignores_stdout || fault.compared.is_some() || trace.output != *actual {
            return None;
        }
        let at = first_difference(self.part.policy, expected, actual)?;
        // A blank that is left out is owed by what printed last.
        let is_owed = expected.get(at.0).is_some_and(u8::is_ascii_whitespace)
            && !actual.get(at.1).is_some_and(u8::is_ascii_whitespace)
            && at.1 > 0;
        let offset = if is_owed || at.1 == actual.len() { at.1.checked_sub(1)? } else { at.1 };
        let before = trace.steps.iter().take_while(|(_, printed)| *printed <= offset);
        let probe =
            before.map(|(probe, _)| &probes[*probe]).filter(|probe| probe.site == Site::Printing).last()?;
        let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || *byte > 127;
        let start = actual[..at.1].iter().rposition(|byte| !is_letter(byte)).map_or(0, |before| before + 1);
        let word: Vec<_> = actual[start..].iter().copied().take_while(is_letter).collect();
        let has = |text: &[u8]| word.len() > 1 && text.split(|byte| !is_letter(byte)).any(|own| own == word);
        let file = self.repairer.trials.files.iter().find(|file| file.index == probe.file)?;
        // A word that some case expects was printed at the wrong time, and that is decided elsewhere.
        let visible =
            || self.part.groups.iter().filter(|group| !group.group.hidden).flat_map(|group| &group.cases);
        let is_own_wording =
            has(&file.bytes[probe.span.clone()]) && !visible().any(|case| has(&case.expected.stdout));
        let is_layout = Texts::new("", &String::from_utf8_lossy(expected), &String::from_utf8_lossy(actual))
            .differ_in_layout_only();
        let what = if is_owed {
            "the last right character is printed"
        } else {
            "the first wrong character is printed"
        };
        (fault.verdict == Verdict::WrongFormat || is_own_wording || is_layout)
            .then(|| self.clue(probe.file, probe.line, Evidence::Output, what))?
    }

    /// One that nearly always shows a mistake, in a line that the failing case runs.
    fn warning(&self, probes: &[Probe], reached: &HashSet<usize>) -> Option<Clue> {
        let source = self.repairer.trials.source;
        let toolchain = self.runner.builds.toolchains.of(source.language).ok()?;
        let flags: Vec<_> = toolchain.telling_warnings().iter().map(|&flag| flag.to_owned()).collect();
        let was_run = |clue: &Clue| {
            reached.iter().map(|&probe| &probes[probe]).any(|probe| {
                source.files[probe.file].path == clue.place.file && probe.line == clue.place.line
            })
        };
        let all = || {
            if flags.is_empty() {
                Vec::new()
            } else {
                toolchain.warnings(source, Some(&flags)).unwrap_or_default()
            }
        };
        self.warnings.get_or_init(all).iter().find(|clue| was_run(clue)).cloned()
    }
}

/// Where it is in each, past any blanks at the ends of lines that the policy forgives.
fn first_difference(policy: &Policy, expected: &[u8], actual: &[u8]) -> Option<(usize, usize)> {
    let forgiven = |text: &[u8]| {
        let blanks = text.iter().take_while(|byte| b" \t\r".contains(byte)).count();
        if policy.comparison != Comparison::Exact && text.get(blanks) == Some(&b'\n') { blanks } else { 0 }
    };
    let mut at = (0, 0);
    loop {
        if expected.get(at.0) != actual.get(at.1) {
            at = (at.0 + forgiven(&expected[at.0..]), at.1 + forgiven(&actual[at.1..]));
        }
        match (expected.get(at.0), actual.get(at.1)) {
            (None, None) => return None,
            (a, b) if a == b => at = (at.0 + 1, at.1 + 1),
            _ => return Some(at),
        }
    }
}
