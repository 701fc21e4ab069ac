//! Cases that the author did not write, which show whether a repair holds beyond the assignment's own.
//!
//! A *fresh* case has an input from the author's description of the inputs. A *varied* case has one of the author's
//! inputs with some of its values changed.

use super::judged_cases::{JudgedCase, can_try_edits_on};
use super::{simpler_starts, varied};
use crate::engine::prepare::{PreparedGroup, PreparedPart};
use crate::languages::edits::Editing;
use crate::model::{Case, Invocation, Start};
use crate::support::random::seeded;

/// A repair must also pass this many new inputs, where the reference can answer them.
const FRESH_CASES: usize = 12;
/// No new inputs are made from a description whose inputs are this long on average.
const MAX_FRESH_MEAN_BYTES: f64 = 1e4;

/// Where no description gives new inputs, a repair is tried on at most this many varied ones.
const VARIED_CASES: usize = 16;
/// The varied cases may cost this much together, in the units of `Costs`.
const VARIED_COST: usize = 300;

/// Cases that are made by changing the values of the group's own, where the author's reference can answer them.
pub fn varied_cases<'a>(
    part: &PreparedPart<'_>,
    group: &'a PreparedGroup<'a>,
    editing: &Editing,
) -> Vec<JudgedCase<'a>> {
    if part.part.interactor.is_some() {
        return Vec::new();
    }
    let is_variable = |case: &&Case| {
        can_try_edits_on(group, case)
            && case.invocation.is_small()
            && simpler_starts::can_be_answered(part, case)
    };
    let authored: Vec<_> = group.cases.iter().filter(is_variable).collect();
    let Some(&like) = authored.first() else {
        return Vec::new();
    };
    let wanted = VARIED_CASES.min(VARIED_COST / editing.run_cost.max(1));
    let mut invocations = Vec::new();
    let Invocation { start, args, .. } = &like.invocation;
    if *start == Start::Main && args.is_empty() {
        let inputs: Vec<_> = authored
            .iter()
            .map(|case| case.invocation.input())
            .collect();
        let inputs: Vec<_> = inputs.iter().map(|input| &**input).collect();
        let mut generator = seeded(part.conditions.seed, "varied");
        let varied = varied::inputs(&inputs, wanted, &mut generator);
        for input in varied {
            invocations.push(Invocation {
                stdin: input.into(),
                ..like.invocation.clone()
            });
        }
    } else if editing.build_cost == 0 {
        // In a language that is built, new calls would need a second build of all the edits.
        invocations = simpler_starts::invocations(part, like);
    }
    let mut cases = Vec::new();
    for invocation in invocations.into_iter().rev().take(wanted) {
        if let Some(case) = simpler_starts::case(part, group, like, invocation) {
            cases.push(JudgedCase::of_new(group, case));
        }
    }
    cases
}

/// Cases that are `like` the given one, on new inputs from the group's or the part's description.
pub fn fresh_cases<'a>(
    part: &PreparedPart<'_>,
    group: &'a PreparedGroup<'a>,
    like: &Case,
) -> Vec<JudgedCase<'a>> {
    let Some(shape) = group.group.input.as_ref().or(part.part.input.as_ref()) else {
        return Vec::new();
    };
    let is_small = shape.mean_bytes() < MAX_FRESH_MEAN_BYTES;
    if !is_small || !like.expected.is_whole_output() {
        return Vec::new();
    }
    let mut generator = seeded(part.conditions.seed, "repair");
    let mut cases = Vec::new();
    for _ in 0..FRESH_CASES {
        let input = shape.generate(&mut generator);
        if let Some(case) = part.maker.with_input(group.group, like, input) {
            cases.push(JudgedCase::of_new(group, case));
        }
    }
    cases
}
