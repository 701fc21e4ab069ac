//! Reading what the address and undefined-behaviour sanitizers report.

use std::ops::Range;

use super::fill_search::FillSearch;
use super::source::Unit;
use super::{Dialect, diagnostics};
use crate::languages::Runner;
use crate::languages::c::unset::Spot;
use crate::languages::source::Source;
use crate::languages::toolchain::Inspector;
use crate::model::{BlamedLine, Ending, Evidence, Leaks, Mistake, Observation, Reason};
use crate::sandbox::Executable;

/// What a sanitizer's report says, our id for it, and our words.
#[rustfmt::skip]
const FINDINGS: [(&str, &str, &str); 26] = [
    ("out of bounds for type", "index-out-of-bounds", "an index is out of bounds"),
    ("signed integer overflow", "overflow", "a signed integer overflows: the result is too large for its type"),
    ("division by zero", "division-by-zero", "a division by zero"),
    ("AddressSanitizer: FPE", "division-by-zero", "a division by zero"),
    ("value-returning function", "missing-return", "this function ends without a return"),
    ("null pointer", "null-pointer", "a null pointer is used"),
    ("variable length array bound", "array-size", "an array's size is zero or negative"),
    ("runtime error: shift", "shift", "a shift goes past the size of its type"),
    ("buffer-overflow", "index-out-of-bounds", "an index is out of bounds: past the end of its array"),
    ("buffer-underflow", "index-out-of-bounds", "an index is out of bounds: before the start of its array"),
    ("insufficient space", "index-out-of-bounds", "an index is out of bounds: past the end of its array"),
    ("size()' failed", "index-out-of-bounds", "an index is out of bounds: past the end of its container"),
    ("std::out_of_range", "index-out-of-bounds", "an index or a value is out of bounds (std::out_of_range)"),
    ("param-overlap", "undefined-behaviour", "memory is copied onto itself"),
    ("negative-size-param", "index-out-of-bounds", "a size is negative"),
    ("not malloc()-ed", "bad-free", "memory is released that was never allocated"),
    ("alloc-dealloc-mismatch", "bad-free", "memory is released in the wrong way: `new[]` needs `delete[]`, `new` needs `delete`, and `malloc` needs `free`"),
    ("new-delete-type-mismatch", "bad-free", "an object is deleted as another type: its base class may lack a virtual destructor"),
    ("outside the range of representable", "overflow", "a real number is too large for the whole type that it is put in"),
    ("AddressSanitizer: unknown-crash", "index-out-of-bounds", "memory is used that is not the program's own"),
    ("runtime error: negation of", "overflow", "a signed integer overflows: the result is too large for its type"),
    ("use-after-", "use-after-free", "memory is used after its life has ended"),
    ("double-free", "use-after-free", "memory is released twice"),
    ("stack-overflow", "stack-overflow", "the stack overflows: a recursion never ends, or a local array is huge"),
    ("AddressSanitizer: SEGV", "crash", "memory is used that is not the program's own"),
    (LEAK, "leak", "memory is allocated that is never released"),
];

/// What `runtime/leaks.c` says before each block.
const LEAK: &str = "fairdice: leaked";
/// The C++ library allocates buffers in this function, and gives a program no way to release them.
const KEEPS_BUFFERS: &str = "sync_with_stdio";
/// The findings that a pointer, a divisor or a length of zero leads to.
const CAUSED_BY_ZERO: [&str; 3] = ["null-pointer", "division-by-zero", "array-size"];
/// The findings that are about arithmetic, and not about memory.
const ABOUT_ARITHMETIC: [&str; 2] = ["overflow", "shift"];
/// The C library has no frame pointers, so the quick way to unwind loses the callers of `getline` and the like.
const MEMORY_OPTIONS: &str = ":fast_unwind_on_malloc=0:alloc_dealloc_mismatch=1";
const OPTIONS: &str = "detect_leaks=0:handle_abort=1:alloc_dealloc_mismatch=0:allocator_may_return_null=1:\
    malloc_fill_byte=0:max_malloc_fill_size=1048576";

/// A program that was built with the sanitizers, and with its unset memory marked at `spots`.
pub struct Sanitized {
    pub executable: Executable,
    pub source: Source,
    pub dialect: Dialect,
    pub spots: Vec<Spot>,
}

impl Sanitized {
    /// The program, set to fill the memory of `spots` with bytes near `byte`, and that of all others with zeros.
    fn filled(&self, byte: u8, spots: &Range<usize>) -> Executable {
        // The setting always has the same length, so that the stack does not move.
        let fill = format!("{byte:3} {:4} {:4}", spots.start, spots.end);
        let mut executable = self.executable.clone();
        executable.env.push(("ASAN_OPTIONS".into(), OPTIONS.into()));
        executable.env.push(("FAIRDICE_FILL".into(), fill.into()));
        executable
    }

    /// The mistake that one case shows, apart from those whose ids are `ignored`.
    fn examine_ignoring(&self, run: Runner<'_>, ignored: &[&str]) -> Option<Mistake> {
        let zeroed = run(&self.filled(0, &(0..0)))?;
        let unit = Unit {
            source: &self.source,
            dialect: self.dialect,
        };
        let reported = finding(&String::from_utf8_lossy(&zeroed.stderr), &unit, ignored);
        let has_ended = matches!(zeroed.ending, Ending::Exited(_) | Ending::Signalled(_));
        // An unset pointer or divisor is zero in this run, so it may be the cause of what the sanitizer saw.
        let may_be_unset = reported
            .as_ref()
            .is_none_or(|mistake| CAUSED_BY_ZERO.contains(&mistake.id));
        if has_ended && may_be_unset {
            return self.unset_value(run, &zeroed).or(reported);
        }
        reported
    }

    /// The mistake at the spot whose value the program depends on, if there is one.
    fn unset_value(&self, run: Runner<'_>, zeroed: &Observation) -> Option<Mistake> {
        let search = FillSearch {
            spots: self.spots.len(),
            zeroed,
            run_filled: &|byte, filled_spots| run(&self.filled(byte, &(0..filled_spots))),
        };
        let blamed_line = self.spots[search.blamed_spot()?].blamed_line(&self.source)?;
        Some(Mistake::new("unset-value", "a value is read before it is set").at(Some(blamed_line)))
    }
}

impl Inspector for Sanitized {
    fn examine(&self, run: Runner<'_>) -> Option<Mistake> {
        self.examine_ignoring(run, &[])
    }

    fn examine_memory(&self, leaks: Leaks, run: Runner<'_>) -> Option<Mistake> {
        let run_for_leaks = |executable: &Executable| run(&watching_memory(executable, leaks));
        self.examine_ignoring(&run_for_leaks, &ABOUT_ARITHMETIC)
    }
}

/// The program, set to report its leaks and its comparisons of unset values, neither of which need change its output.
fn watching_memory(executable: &Executable, leaks: Leaks) -> Executable {
    let mut executable = executable.clone();
    for (name, value) in &mut executable.env {
        if name == "ASAN_OPTIONS" {
            value.push(MEMORY_OPTIONS);
        }
    }
    let counted = match leaks {
        Leaks::Lost => "lost",
        Leaks::All => "all",
    };
    executable
        .env
        .push(("FAIRDICE_LEAKS".into(), counted.into()));
    executable
        .env
        .push(("FAIRDICE_COMPARISONS".into(), "1".into()));
    executable
}

/// The first of `FINDINGS` that `stderr` tells of, and whose id is not `ignored`.
fn finding(stderr: &str, source: &Unit<'_>, ignored: &[&str]) -> Option<Mistake> {
    let report = without_foreign_leaks(stderr, source);
    let &(sign, id, words) = FINDINGS
        .iter()
        .find(|(sign, id, _)| report.contains(sign) && !ignored.contains(id))?;
    let (before_sign, _) = report.split_once(sign)?;
    let line_start = before_sign
        .rfind('\n')
        .map_or(0, |line_break| line_break + 1);
    let (_, from_its_line) = report.split_at(line_start);

    let mut what = words.to_owned();
    let has_figures = sign.contains("out of bounds") || id == "overflow";
    if has_figures && let Some(figures) = figures_in(from_its_line) {
        what += &format!(" ({figures})");
    }
    let place = diagnostics::first_place(from_its_line, source);
    let blamed_line = place.map(|place| BlamedLine {
        place,
        evidence: Evidence::Sanitizer,
        what,
    });
    // The sanitizers' frames are larger, so an overflow of the stack alone shows no mistake.
    let reason = if id == "stack-overflow" {
        Reason::Symptom
    } else {
        Reason::Named
    };
    Some(Mistake::new(id, words).because(reason).at(blamed_line))
}

/// `stderr` with no leak but the first of the program's. The sanitizers and the libraries keep some blocks for ever.
fn without_foreign_leaks(stderr: &str, source: &Unit<'_>) -> String {
    let mut pieces = stderr.split(LEAK);
    let before_leaks = pieces.next().unwrap_or_default();
    let is_programs = |block: &&str| {
        let is_librarys = block.contains("ubsan") || block.contains(KEEPS_BUFFERS);
        diagnostics::names_a_source(block, source) && !is_librarys
    };
    match pieces.find(is_programs) {
        Some(block) => format!("{before_leaks}{LEAK}{block}"),
        None => before_leaks.to_owned(),
    }
}

/// What the first line of `report` says of the index or the operands.
fn figures_in(report: &str) -> Option<String> {
    let (_, message) = report.lines().next()?.split_once("runtime error: ")?;
    Some(diagnostics::plain(
        message.trim_start_matches("signed integer overflow: "),
    ))
}
