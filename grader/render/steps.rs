//! Words for the steps of a trace, and the choice of the few that a terminal has room for.

use super::terminal::{FAINT, STRONG, paint, paragraph};
use crate::model::{Failure, TraceStep};
use crate::support::text::{one_line, shorten};

const MAX_STEPS_IN_TERMINAL: usize = 6;
/// A step's line of source is cut after this many characters.
const SOURCE_WIDTH: usize = 34;
/// What a step did is wrapped to this many columns, so that the whole row fits 80.
const EFFECT_WIDTH: usize = 30;
const MAX_EFFECT_LENGTH: usize = 80;
/// This keeps a name and its value on one row.
const UNBROKEN_SPACE: char = '\u{a0}';

/// Says what a step did, apart from giving variables their values.
pub fn outcome(step: &TraceStep) -> Vec<String> {
    let mut phrases = Vec::new();
    if let Some(holds) = step.condition {
        phrases.push(format!("is {holds}"));
    }
    if !step.printed.is_empty() {
        let printed = one_line(&step.printed.replace('\n', "↵"));
        phrases.push(format!("prints \"{printed}\""));
    }
    if step.unfinished {
        phrases.push("stops here".to_owned());
    }
    phrases
}

/// Writes the steps that say most about a failure, each with what it did.
pub fn for_terminal(failure: &Failure) -> String {
    let trace = &failure.trace;
    let Some(focus) = trace.iter().position(|step| step.focus) else {
        return String::new();
    };
    let mut text = format!("    {}\n", paint(FAINT, "Some steps of your program:"));
    let mut previous: Option<&TraceStep> = None;
    for index in most_telling(trace, focus) {
        let step = &trace[index];
        let follows_a_gap = previous.is_some_and(|previous| step.step > previous.step + 1);
        if follows_a_gap {
            text += &format!("    {}\n", paint(FAINT, "     ⋮"));
        }
        // The reader starts from the file of the blamed line, which is quoted above the steps.
        let before = previous.unwrap_or(&trace[focus]);
        if whereabouts(step) != whereabouts(before) {
            text += &format!(
                "    {}\n",
                paint(FAINT, format!("in {}", whereabouts(step)))
            );
        }
        text += &row(step);
        previous = Some(step);
    }
    if let Some(note) = &failure.trace_note {
        text += &paragraph("    ", note);
    }
    text
}

/// Names the file of a step, and its cell if it has one.
pub fn whereabouts(step: &TraceStep) -> String {
    let file = one_line(&step.file);
    match step.cell {
        Some(cell) => format!("{file}, cell {cell}"),
        None => file,
    }
}

/// Returns the indices of the steps to show, in order.
fn most_telling(trace: &[TraceStep], focus: usize) -> Vec<usize> {
    let mut wanted = vec![focus];
    // The steps end soon after the mistake shows, so the last that printed or stopped is where it did.
    let shows_itself = |step: &TraceStep| step.unfinished || !step.printed.is_empty();
    wanted.extend(trace.iter().rposition(shows_itself));

    // The steps beside the blamed one tell what came of it and what led to it.
    let mut nearest_first: Vec<_> = (0..trace.len()).collect();
    nearest_first.sort_by_key(|&index| (index.abs_diff(focus), index < focus));
    let is_beside_focus = |index: &&usize| index.abs_diff(focus) == 1;
    wanted.extend(nearest_first.iter().filter(is_beside_focus));
    wanted.extend(unlike_round(trace, focus));

    for index in last_changes(trace, focus).iter().chain(&nearest_first) {
        let is_repeat = |&other: &usize| is_same_code(&trace[other], &trace[*index]);
        if !wanted.iter().any(is_repeat) {
            wanted.push(*index);
        }
    }
    wanted.extend(nearest_first);

    let mut chosen = Vec::new();
    for index in wanted {
        if chosen.len() < MAX_STEPS_IN_TERMINAL && !chosen.contains(&index) {
            chosen.push(index);
        }
    }
    chosen.sort_unstable();
    chosen
}

/// Whether two steps are rounds of one line. A condition is told apart from a statement on its line.
fn is_same_code(step: &TraceStep, other: &TraceStep) -> bool {
    step.is_on_line_of(other) && step.condition.is_some() == other.condition.is_some()
}

/// Finds the last time before the focus that its line ran with another effect. A line that is wrong only sometimes
/// is easier to understand beside such a round.
fn unlike_round(trace: &[TraceStep], focus: usize) -> Option<usize> {
    let centre = &trace[focus];
    let is_unlike = |step: &TraceStep| is_same_code(step, centre) && effect(step) != effect(centre);
    trace[..focus].iter().rposition(is_unlike)
}

/// Finds the step that last changed each variable that the line of the focus names.
fn last_changes(trace: &[TraceStep], focus: usize) -> Vec<usize> {
    let centre = &trace[focus];
    let mut indices = Vec::new();
    for name in centre.values.keys().filter(|name| centre.names(name)) {
        let changes_it = |step: &TraceStep| step.changed.contains(name);
        indices.extend(trace[..focus].iter().rposition(changes_it));
    }
    indices
}

fn row(step: &TraceStep) -> String {
    let source = shorten(&step.text, SOURCE_WIDTH);
    let effect = shorten(&effect(step), MAX_EFFECT_LENGTH);
    if effect.is_empty() {
        return format!("    {:6} | {source}\n", step.line);
    }
    let width = SOURCE_WIDTH + 1;
    let mut start = format!("{:6} | {source:width$}", step.line);
    let mut text = String::new();
    for piece in textwrap::wrap(&effect, EFFECT_WIDTH) {
        let piece = piece.replace(UNBROKEN_SPACE, " ");
        text += &format!("    {start} {}\n", paint(STRONG, piece));
        start = format!("{:6} | {:width$}", "", "");
    }
    text
}

/// Says what a step did, with the values that it changed or that it rests on.
fn effect(step: &TraceStep) -> String {
    let outcome = outcome(step).join(" and ");
    let only_assigns = outcome.is_empty() && !step.changed.is_empty();
    let mut values = Vec::new();
    for (name, value) in &step.values {
        let is_wanted = if only_assigns {
            step.changed.contains(name)
        } else {
            step.names(name)
        };
        if is_wanted {
            values.push(format!("{name}{UNBROKEN_SPACE}={UNBROKEN_SPACE}{value}"));
        }
    }
    let values = values.join(", ");
    if values.is_empty() || outcome.is_empty() {
        outcome + &values
    } else {
        format!("{outcome}; {values}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::terminal::plain;

    fn step(number: usize, line: usize, text: &str, n: &str) -> TraceStep {
        TraceStep {
            step: number,
            line,
            text: text.into(),
            values: [("n".to_owned(), n.to_owned())].into(),
            ..TraceStep::default()
        }
    }

    #[test]
    fn a_long_trace_is_cut_to_the_blamed_line_and_what_led_to_it() {
        let mut trace: Vec<_> = (1..=20).map(|number| step(number, 2, "f()", "5")).collect();
        trace[0] = step(1, 1, "n = read()", "5");
        trace[0].changed = vec!["n".into()];
        trace[14] = step(15, 3, "if n > 5:", "5");
        trace[14].condition = Some(false);
        trace[14].focus = true;
        trace[19].printed = "No\n".into();
        assert_eq!(most_telling(&trace, 14), [0, 13, 14, 15, 16, 19]);

        let failure = Failure {
            trace,
            ..Failure::default()
        };
        let text = plain(&for_terminal(&failure));
        assert!(text.contains(" is false; n = 5\n"), "{text}");
        assert!(text.contains(" prints \"No↵\"\n"), "{text}");
        assert_eq!(text.matches('⋮').count(), 2);
    }

    #[test]
    fn a_line_is_repeated_only_for_a_round_that_went_otherwise() {
        let lines = [1, 2, 3, 4, 5, 6, 4, 5, 6, 4, 5, 6, 4];
        let numbered = lines.into_iter().enumerate();
        let mut trace: Vec<_> = numbered
            .map(|(index, line)| step(index + 1, line, "f(n)", "5"))
            .collect();
        assert_eq!(most_telling(&trace, 10), [0, 1, 2, 9, 10, 11]);
        trace[4] = step(5, 5, "f(n)", "4");
        assert_eq!(most_telling(&trace, 10), [1, 2, 4, 9, 10, 11]);
    }

    #[test]
    fn long_lines_and_values_fit_eighty_columns() {
        let long = step(1, 1000, &"n + ".repeat(25), &"9".repeat(100));
        assert!(
            plain(&row(&long))
                .lines()
                .all(|line| line.chars().count() <= 80)
        );
    }
}
