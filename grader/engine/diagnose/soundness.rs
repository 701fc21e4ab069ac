//! Refusing an edit that a student could not or should not type, though it passes its trials.

use crate::engine::costs::{Work, is_slow_to_build};
use crate::engine::program::Program;
use crate::engine::trials::Trials;
use crate::languages::edits::{Edit, EditKind, flow};

/// Whether `edit` may be offered as a repair. Any build that this takes is added to `work`.
pub fn is_sound(trials: &Trials<'_>, edit: &Edit, work: &mut Work) -> bool {
    builds_as_written(trials, edit, work) && is_well_typed(trials, edit, work)
}

/// Whether the source compiles with `edit` as the student would type it, with no switch.
fn builds_as_written(trials: &Trials<'_>, edit: &Edit, work: &mut Work) -> bool {
    if !flow::may_hide_an_error(trials.file(edit), edit) {
        return true;
    }
    work.done += trials.editing.build_cost;
    let program = Program::Source(trials.source_after(edit));
    trials.load(&program).is_some()
}

/// Whether `edit` draws no new warning about types. `%f` for an `int` can print the right number by luck.
fn is_well_typed(trials: &Trials<'_>, edit: &Edit, work: &mut Work) -> bool {
    // A wider type needs its formats changed too, and its declaration is still the line to blame.
    let may_mix_types = matches!(
        edit.kind,
        EditKind::Text | EditKind::Variable | EditKind::Neighbour | EditKind::Conversion
    );
    let editing = trials.editing;
    if !may_mix_types || editing.type_warnings.is_empty() {
        return true;
    }
    let has_format = trials.file(edit).lines_after(edit).contains('%');
    // Asking a slow compiler is only worth it for a format.
    if !has_format && is_slow_to_build(editing) {
        return true;
    }
    work.done += editing.build_cost / 2;
    let after = trials.type_warning_count(&trials.source_after(edit));
    after == 0 || after <= trials.type_warning_count(trials.source)
}
