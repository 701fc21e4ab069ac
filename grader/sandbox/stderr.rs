//! Bounding how much of a run's standard error is kept.

use super::Role;

const START_BYTES: usize = 64 << 10;
/// Each of a compiler's errors may be needed, and one error in C++ can come with pages of notes.
const COMPILERS_START_BYTES: usize = 1 << 20;
const END_BYTES: usize = 16 << 10;

/// Adds `more` to what is kept of a run's standard error. Of a long one that is the start and the end, since
/// runtimes put the cause of a crash in either.
pub fn keep_errors(kept: &mut Vec<u8>, more: &[u8], role: Role) {
    let start_bytes = match role {
        Role::Compiler => COMPILERS_START_BYTES,
        _ => START_BYTES,
    };
    kept.extend_from_slice(more);
    if kept.len() > start_bytes + END_BYTES {
        kept.drain(start_bytes..kept.len() - END_BYTES);
    }
}
