//! A failed case as a report has it: texts cut to size, a diff, and the arguments that rerun it.

use super::{diff, pictures};
use crate::engine::checks::compare;
use crate::engine::conduct;
use crate::engine::prepare::{PreparedGroup, PreparedPart};
use crate::model::{Case, DiffLine, FailedCase, Failure, Group, Invocation, Start, Verdict};
use crate::support::text::{excerpt, one_line, printable};

/// A report holds at most this much of an input or an output.
pub const MAX_TEXT_BYTES: usize = 16 << 10;
/// This much of an output is kept beyond the expected length.
const SURPLUS_BYTES: usize = 2 << 10;
/// A longer input is not put on a command line.
const MAX_TYPED_INPUT_BYTES: usize = 200;

/// The failure as it happened, without anything that takes further runs.
pub fn failure(
    part: &PreparedPart<'_>,
    group: &PreparedGroup<'_>,
    case: &Case,
    failed_case: FailedCase,
) -> Failure {
    let invocation = &case.invocation;
    let expected_output = &*case.expected.for_output(&failed_case.stdout);
    let (expected, actual) = shown_texts(case, &failed_case, expected_output);
    let is_of_other_groups = conduct::is_other_groups(&case.name);
    let author_hint = if is_of_other_groups {
        None
    } else {
        author_hint(group.group, case)
    };
    let failure = Failure {
        args: invocation.args.iter().map(|word| printable(word)).collect(),
        files: invocation.files.keys().map(|path| one_line(path)).collect(),
        call: printable(&invocation.start.call_text()),
        hidden: (case.is_hidden || group.group.hidden) && !is_of_other_groups,
        input: excerpt(&invocation.stdin, MAX_TEXT_BYTES),
        expected,
        actual,
        hint: printable(&failed_case.mistake.told()),
        author_hint: None,
        stderr: String::new(),
        location: None,
        fix: None,
        repair: None,
        mistake: failed_case.mistake.id.to_owned(),
        reason: failed_case.mistake.reason,
        case: case.name.clone(),
        diff: diff_lines(part, group, case, &failed_case, expected_output).unwrap_or_default(),
        pictures: failed_case.picture.as_ref().and_then(pictures::shown),
        details: failed_case.details,
        rerun_arguments: rerun_arguments(part, group.group, case),
        reproduce: String::new(),
        ..Failure::default()
    };
    failure.with_author_hint(author_hint)
}

/// What the author wrote for a student who fails `case`: its own hint, or else its group's.
fn author_hint(group: &Group, case: &Case) -> Option<String> {
    let group_hint = group.hint.as_ref().map(|hint| &hint.0);
    let hint = case.hint.as_ref().or(group_hint)?.trim();
    if hint.is_empty() {
        None
    } else {
        Some(printable(hint))
    }
}

/// The expected text and the actual one, each cut to size.
fn shown_texts(case: &Case, failed_case: &FailedCase, expected_output: &[u8]) -> (String, String) {
    let cut = |bytes: &[u8]| excerpt(bytes, MAX_TEXT_BYTES);
    if let Some([expected, actual]) = &failed_case.compared {
        return (cut(expected.as_bytes()), cut(actual.as_bytes()));
    }
    let most = MAX_TEXT_BYTES.min(expected_output.len() + SURPLUS_BYTES);
    let actual = excerpt(&failed_case.stdout, most);
    if case.expected.ignores_stdout {
        (String::new(), failed_case.transcript(&actual))
    } else {
        (cut(expected_output), actual)
    }
}

/// The diff of what the checker compared, or else of the two outputs as a person would see them.
fn diff_lines(
    part: &PreparedPart<'_>,
    group: &PreparedGroup<'_>,
    case: &Case,
    failed_case: &FailedCase,
    expected_output: &[u8],
) -> Option<Vec<DiffLine>> {
    if let Some([expected, actual]) = &failed_case.compared {
        return Some(diff::lines(expected, actual));
    }
    // A program that was stopped may have lost what it had yet to flush.
    let has_output = !failed_case.stdout.is_empty()
        || matches!(
            failed_case.verdict,
            Verdict::WrongAnswer | Verdict::WrongFormat
        );
    if !has_output || case.expected.ignores_stdout || group.group.check.is_some() {
        return None;
    }
    let as_seen = |output: &str| {
        let dialogue = group.checker.transcript(&case.invocation.input(), output)?;
        let transcript = failed_case.transcript(&dialogue);
        Some(compare::seen(&part.policy.for_group(group.group), &transcript).into_owned())
    };
    let expected = excerpt(expected_output, usize::MAX);
    let actual = excerpt(&failed_case.stdout, expected_output.len() + SURPLUS_BYTES);
    Some(diff::lines(&as_seen(&expected)?, &as_seen(&actual)?))
}

/// The arguments that show this failure again.
/// They never hold the seed, from which the hidden cases could be made.
fn rerun_arguments(part: &PreparedPart<'_>, group: &Group, case: &Case) -> Vec<String> {
    let mut arguments = vec!["--part".to_owned(), part.part.id().to_owned()];
    if conduct::is_other_groups(&case.name) {
        // Graded alone, the group would be won.
        return arguments;
    }
    if let Ok(input) = str::from_utf8(&case.invocation.stdin)
        && fits_a_command_line(input)
        && follows_from_input(part, group, case, input)
    {
        let lines = input.trim_end_matches('\n');
        let escaped = lines.replace('\\', r"\\").replace('\n', r"\n");
        arguments.extend(["--input".into(), escaped]);
    } else {
        arguments.extend(["--group".into(), group.id().to_owned()]);
    }
    arguments
}

/// Whether `--input` can give exactly `input`. That flag ends the last line and adds nothing else.
fn fits_a_command_line(input: &str) -> bool {
    if input.is_empty() {
        return true;
    }
    let Some(lines) = input.strip_suffix('\n') else {
        return false;
    };
    let ends_in_empty_line = lines.is_empty() || lines.ends_with('\n');
    !ends_in_empty_line
        && input.len() <= MAX_TYPED_INPUT_BYTES
        && lines.split('\n').all(|line| one_line(line) == line)
}

/// Whether `--input` would make this very case. It runs `main` as the part's first group does.
fn follows_from_input(part: &PreparedPart<'_>, group: &Group, case: &Case, input: &str) -> bool {
    let is_plain_case = case.invocation == Invocation::of_input(input)
        && case.expected.is_whole_output()
        && group.check.is_none();
    let first_group = part.groups.iter().find(|first| !first.cases.is_empty());
    let runs_main = first_group.is_some_and(|first| first.group.driver.is_none())
        && part.build_sets.has_set_for(&Start::Main);
    let has_other_comparison = group.states_comparison()
        || first_group.is_some_and(|first| first.group.states_comparison());
    is_plain_case
        && runs_main
        && !has_other_comparison
        && !part.maker.is_random()
        && part.maker.answer(group, &case.invocation).is_ok()
}
