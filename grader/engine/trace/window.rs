//! Choosing the steps of a run that are near its mistake.

use std::ops::Range;

use crate::model::Comparison;

/// A trace has at most this many steps.
const MAX_SHOWN_STEPS: usize = 30;
/// At most this many of them follow the step that they are chosen around.
const MAX_STEPS_AFTER_FOCUS: usize = 8;
/// This many steps follow the one that goes wrong, to show what comes of it.
const STEPS_AFTER_WRONG: usize = 2;
/// An endless loop is shown at this round, by which it is plain that it makes no headway.
const SHOWN_ROUND_OF_ENDLESS_LOOP: usize = 3;

/// What is known of where a run went wrong. Steps are named by their indices.
pub struct Landmarks {
    pub step_count: usize,
    /// The steps of the blamed line, in order.
    pub blamed_steps: Vec<usize>,
    /// The step that printed the first wrong output.
    pub wrong_step: Option<usize>,
    pub is_endless: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Window {
    pub steps: Range<usize>,
    pub focus: usize,
}

impl Landmarks {
    /// Returns `None` for a run with no steps.
    pub fn window(&self) -> Option<Window> {
        let last = self.step_count.checked_sub(1)?;
        let wrong_step = self.wrong_step.unwrap_or(last);
        let focus = self.blamed_step(wrong_step).unwrap_or(wrong_step);
        let last_of_interest = last.min(focus.max(wrong_step) + STEPS_AFTER_WRONG);
        // Where few steps come before the focus, the room that is left goes to those after it.
        let most_end = MAX_SHOWN_STEPS.max(focus + 1 + MAX_STEPS_AFTER_FOCUS);
        let end = most_end.min(last_of_interest + 1);
        Some(Window {
            steps: end.saturating_sub(MAX_SHOWN_STEPS)..end,
            focus,
        })
    }

    /// The last time that the blamed line ran before the mistake showed, or else the first time after.
    fn blamed_step(&self, wrong_step: usize) -> Option<usize> {
        let mut steps = self.blamed_steps.iter().copied();
        if self.is_endless {
            return steps.take(SHOWN_ROUND_OF_ENDLESS_LOOP).next_back();
        }
        let before = steps.rfind(|&step| step <= wrong_step);
        before.or(self.blamed_steps.first().copied())
    }
}

/// Returns the offset of the first byte of `output` that differs from `expected`. Output that only lacks its end has none.
pub fn first_wrong_byte(expected: &[u8], output: &[u8], comparison: Comparison) -> Option<usize> {
    if comparison != Comparison::Exact {
        let is_visible = |byte: &u8| !byte.is_ascii_whitespace();
        let mut wanted = expected.iter().copied().filter(is_visible);
        for (offset, byte) in output.iter().enumerate() {
            if is_visible(byte) && wanted.next() != Some(*byte) {
                return Some(offset);
            }
        }
        if wanted.next().is_some() {
            return None;
        }
    }
    (0..output.len()).find(|&offset| expected.get(offset) != Some(&output[offset]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn window(blamed_steps: &[usize], wrong_step: Option<usize>) -> (Range<usize>, usize) {
        let landmarks = Landmarks {
            step_count: 200,
            blamed_steps: blamed_steps.to_vec(),
            wrong_step,
            is_endless: false,
        };
        let Window { steps, focus } = landmarks.window().unwrap();
        (steps, focus)
    }

    #[test]
    fn the_steps_are_around_the_blamed_line_or_else_lead_up_to_the_mistake() {
        assert_eq!(window(&[], None), (170..200, 199));
        assert_eq!(window(&[], Some(5)), (0..8, 5));
        assert_eq!(window(&[50, 100, 150], Some(120)), (79..109, 100));
        assert_eq!(window(&[1], Some(120)), (0..30, 1));
        assert_eq!(window(&[150], Some(5)), (123..153, 150));
    }

    #[test]
    fn blanks_are_the_first_difference_only_where_they_count_or_nothing_else_differs() {
        let first =
            |output: &str, comparison| first_wrong_byte(b"1 2\n", output.as_bytes(), comparison);
        assert_eq!(first("1  3\n", Comparison::Exact), Some(2));
        assert_eq!(first("1  3\n", Comparison::Tokens), Some(3));
        assert_eq!(first("1  2\n", Comparison::Visible), Some(2));
        assert_eq!(first("1\n", Comparison::Visible), None);
    }
}
