//! Reading what the address and undefined-behaviour sanitizers report.

use super::source::Unit;
use super::{Dialect, diagnostics};
use crate::languages::source::Source;
use crate::languages::toolchain::Inspector;
use crate::model::{Mistake, Observation};
use crate::sandbox::Executable;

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

pub struct Sanitized {
    executable: Executable,
    source: Source,
    dialect: Dialect,
}

impl Sanitized {
    pub fn new(mut executable: Executable, source: &Source, dialect: Dialect) -> Self {
        executable
            .env
            .push(("ASAN_OPTIONS".into(), "detect_leaks=0:handle_abort=1:alloc_dealloc_mismatch=0".into()));
        Self { executable, source: source.clone(), dialect }
    }
}

impl Inspector for Sanitized {
    fn executable(&self) -> &Executable {
        &self.executable
    }

    fn finding(&self, observed: &Observation) -> Option<Mistake> {
        finding(
            &String::from_utf8_lossy(&observed.stderr),
            &Unit { source: &self.source, dialect: self.dialect },
        )
    }
}

fn finding(report: &str, source: &Unit<'_>) -> Option<Mistake> {
    let &(sign, id, words) = FINDINGS.iter().find(|(sign, ..)| report.contains(sign))?;
    let start = report.split_once(sign)?.0.rfind('\n').map_or(0, |end| end + 1);
    let report = report.split_at(start).1;
    let place = diagnostics::first_place(report, source)?;
    let said = report
        .lines()
        .next()?
        .split_once("runtime error: ")
        .map(|(_, said)| said)
        .filter(|_| sign.contains("out of bounds") || id == "overflow");
    let figures = said.map(|said| {
        format!(" ({})", diagnostics::plain(said.trim_start_matches("signed integer overflow: "), source))
    });
    Some(Mistake::new(id, place.sentence(&format!("{words}{}", figures.unwrap_or_default()))))
}
