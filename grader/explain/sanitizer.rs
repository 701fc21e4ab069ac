//! Asking the address and undefined-behaviour sanitizers where a program goes wrong.

use std::cell::OnceCell;
use std::time::Duration;

use crate::build::{self, Source, Variant, diagnostics};
use crate::judge::{Contestant, Fault, Mistake, Patience};
use crate::os::Limits;
use crate::program::Program;
use crate::report::Verdict;

const TIME: Duration = Duration::from_secs(2);
/// The sanitizers' own bookkeeping.
const EXTRA_MEMORY_BYTES: u64 = 512 << 20;

/// What a sanitizer's report says, our id for it, and our words.
#[rustfmt::skip]
const FINDINGS: [(&str, &str, &str); 17] = [
    ("out of bounds for type", "index-out-of-bounds", "an index is out of bounds"),
    ("signed integer overflow", "overflow", "a signed integer overflows: the result is too large for its type"),
    ("division by zero", "division-by-zero", "a division by zero"),
    ("AddressSanitizer: FPE", "division-by-zero", "a division by zero"),
    ("value-returning function", "missing-return", "this function ends without a return"),
    ("null pointer", "null-pointer", "a null pointer is used"),
    ("variable length array bound", "array-size", "an array's size is zero or negative"),
    ("runtime error: shift", "undefined-behaviour", "a shift goes past the size of its type"),
    ("buffer-overflow", "index-out-of-bounds", "an index is out of bounds: past the end of its array"),
    ("buffer-underflow", "index-out-of-bounds", "an index is out of bounds: before the start of its array"),
    ("insufficient space", "index-out-of-bounds", "an index is out of bounds: past the end of its array"),
    ("size()' failed", "index-out-of-bounds", "an index is out of bounds: past the end of its container"),
    ("std::out_of_range", "index-out-of-bounds", "an index or a value is out of bounds (std::out_of_range)"),
    ("use-after-", "use-after-free", "memory is used after its life has ended"),
    ("double-free", "use-after-free", "memory is released twice"),
    ("stack-overflow", "stack-overflow", "the stack overflows: a recursion never ends, or a local array is huge"),
    ("AddressSanitizer: SEGV", "crash", "memory is used that is not the program's own"),
];

pub struct Sanitizer<'a> {
    contestant: &'a Contestant<'a>,
    variant: Variant,
    /// Built at the first need. Failing to build it costs only the finding.
    program: OnceCell<Option<Program>>,
}

impl<'a> Sanitizer<'a> {
    pub fn new(contestant: &'a Contestant<'a>, variant: Variant) -> Self {
        Self { contestant, variant: Variant { sanitized: true, ..variant }, program: OnceCell::new() }
    }

    /// Adds what the sanitizers find on `input` to a crash or a wrong answer.
    pub fn examine(&self, input: &str, fault: &mut Fault) {
        if !matches!(fault.verdict, Verdict::RuntimeError | Verdict::WrongAnswer) {
            return;
        }
        if let Some(found) = self.run(input, fault.sample) {
            let explained = !["crash", crate::judge::difference::UNEXPLAINED, "wrong-probability"]
                .contains(&fault.mistake.id);
            let id = if explained { fault.mistake.id } else { found.id };
            fault.mistake = Mistake::new(id, format!("{} {}", fault.mistake.hint, found.hint));
        }
    }

    fn run(&self, input: &str, sample: u32) -> Option<Mistake> {
        let (exam, source) = (self.contestant.exam, self.contestant.source?);
        let build = || build::build(exam.host, &exam.assignment.config, source, self.variant).ok()?.program;
        let mut job =
            self.contestant.job(self.program.get_or_init(build).as_ref()?, input, sample, Patience::Full);
        job.limits = Limits {
            cpu: TIME,
            wall: TIME,
            memory_bytes: job.limits.memory_bytes + EXTRA_MEMORY_BYTES,
            ..job.limits
        };
        job.env
            .push(("ASAN_OPTIONS".into(), "detect_leaks=0:handle_abort=1:alloc_dealloc_mismatch=0".into()));
        finding(&String::from_utf8_lossy(&exam.host.runner.run(&job).ok()?.stderr), source)
    }
}

fn finding(report: &str, source: &Source) -> Option<Mistake> {
    let &(sign, id, words) = FINDINGS.iter().find(|(sign, ..)| report.contains(sign))?;
    let start = report.split_once(sign)?.0.rfind('\n').map_or(0, |end| end + 1);
    let report = report.split_at(start).1;
    let (place, line) = diagnostics::first_place(report, source)?;
    let said = report
        .lines()
        .next()?
        .split_once("runtime error: ")
        .map(|(_, said)| said)
        .filter(|_| sign.contains("out of bounds") || id == "overflow");
    let figures = said.map(|said| {
        format!(" ({})", diagnostics::plain(said.trim_start_matches("signed integer overflow: "), source))
    });
    Some(Mistake::new(id, format!("In {place}, {words}{}:\n    {line}", figures.unwrap_or_default())))
}
