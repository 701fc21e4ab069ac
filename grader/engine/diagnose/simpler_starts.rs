//! Cases that are like a failing one, with a smaller call or a smaller command line.

use super::simpler_values;
use crate::engine::prepare::{PreparedGroup, PreparedPart, Reference};
use crate::model::{Call, Case, Invocation, Start};

/// One step of shrinking tries at most this many calls, since they all go into one build.
const MAX_CALLS: usize = 40;

/// Whether a smaller case can be judged as `case` is, by what the reference does.
pub fn can_be_answered(part: &PreparedPart<'_>, case: &Case) -> bool {
    let expected = &case.expected;
    let asks_only_for_a_value = expected.returns.is_some()
        && !expected.has_phrases()
        && expected.lacks.is_empty()
        && expected.files.is_empty();
    matches!(part.reference, Reference::Authored(_))
        && !part.maker.is_random()
        && (asks_only_for_a_value || expected.is_whole_output())
}

/// Invocations that are one step smaller than that of `case`, the smallest first.
pub fn invocations(part: &PreparedPart<'_>, case: &Case) -> Vec<Invocation> {
    match &case.invocation.start {
        Start::Call(call) => with_smaller_calls(part, &case.invocation, call),
        Start::Main => with_smaller_arguments(part, &case.invocation),
        _ => Vec::new(),
    }
}

fn with_smaller_calls(
    part: &PreparedPart<'_>,
    invocation: &Invocation,
    call: &Call,
) -> Vec<Invocation> {
    let mut authored = Vec::new();
    for case in part.visible_cases() {
        if let Start::Call(other) = &case.invocation.start
            && case.expected.raises.is_none()
        {
            authored.push(other.expression.as_str());
        }
    }
    let mut starts = Vec::new();
    for expression in simpler_values::calls(&call.expression, &authored) {
        let setup = call.setup.clone();
        starts.push(Start::Call(Call { setup, expression }));
    }
    starts.truncate(MAX_CALLS);
    part.build_sets.add(starts.clone());
    let with_start = |start| Invocation {
        start,
        ..invocation.clone()
    };
    starts.into_iter().map(with_start).collect()
}

fn with_smaller_arguments(part: &PreparedPart<'_>, invocation: &Invocation) -> Vec<Invocation> {
    let authored: Vec<_> = part
        .visible_cases()
        .map(|case| &case.invocation.args[..])
        .collect();
    let with_arguments = |args| Invocation {
        args,
        ..invocation.clone()
    };
    let smaller = simpler_values::arguments(&invocation.args, &authored);
    smaller.into_iter().map(with_arguments).collect()
}

/// The case for `invocation`, unless the reference refuses it or answers it in another way than it does `like`.
pub fn case(
    part: &PreparedPart<'_>,
    group: &PreparedGroup<'_>,
    like: &Case,
    invocation: Invocation,
) -> Option<Case> {
    let mut case = part.maker.with_invocation(group.group, like, invocation)?;
    let status_of_like = like
        .expected
        .exit_status
        .unwrap_or(like.expected.usual_status);
    let is_same_sort = case.expected.raises == like.expected.raises
        && case.expected.returns.is_some() == like.expected.returns.is_some()
        && case.expected.usual_status == status_of_like;
    if !is_same_sort {
        return None;
    }
    case.expected.ignores_stdout = like.expected.ignores_stdout;
    case.expected.exit_status = like.expected.exit_status;
    Some(case)
}
