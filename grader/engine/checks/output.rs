//! Comparing what a program prints with the expected output.

use super::compare::{self, TokenPair};
use super::difference;
use crate::model::{Comparison, FailedCase, Policy, Verdict};
use crate::support::text::{quote, spelled};

/// Returns the failed case, with words for the first difference, unless the policy takes the outputs for the same.
pub fn mismatch(policy: &Policy, expected: &[u8], actual: &[u8]) -> Option<FailedCase> {
    if compare::matches(policy, expected, actual) {
        return None;
    }
    let expected = spelled(expected);
    let actual = spelled(actual);
    let is_form_only = compare::differs_in_form_only(&expected, &actual);
    let compares_tokens = matches!(policy.comparison, Comparison::Tokens | Comparison::Numbers);
    let mistake = if compares_tokens
        && !is_form_only
        && !actual.trim().is_empty()
        && let Some(pair) = compare::first_other_token(policy, &expected, &actual)
    {
        difference::unexplained(hint_for_tokens(policy, &pair))
    } else {
        let expected = compare::seen(policy, &expected);
        let actual = compare::seen(policy, &actual);
        let values = if is_form_only {
            difference::Values::KnownRight
        } else {
            difference::Values::MayBeWrong
        };
        difference::describe(&expected, &actual, values)
    };
    let verdict = if is_form_only {
        Verdict::WrongFormat
    } else {
        Verdict::WrongAnswer
    };
    Some(FailedCase::new(verdict, mistake, Vec::new()))
}

fn hint_for_tokens(policy: &Policy, pair: &TokenPair<'_>) -> String {
    let shown = |token: Option<&str>| token.map_or_else(|| "nothing more".to_owned(), quote);
    let mut hint = format!(
        "The first difference: your program prints {} where it should print {}",
        shown(pair.printed),
        shown(pair.wanted)
    );
    if policy.comparison == Comparison::Numbers && has_tolerance(pair) {
        hint += &format!(", to within {}", compare::tolerance(policy));
    }
    hint + "."
}

/// Whether both tokens hold numbers, and the wanted one is a real. A whole number has no tolerance.
fn has_tolerance(pair: &TokenPair<'_>) -> bool {
    let (Some(wanted), Some(printed)) = (pair.wanted, pair.printed) else {
        return false;
    };
    let has_digit = |token: &str| token.contains(|c: char| c.is_ascii_digit());
    let is_real = wanted.trim_end_matches('.').contains(['.', 'e', 'E']);
    has_digit(wanted) && has_digit(printed) && is_real
}

/// The first of `failed_cases` that is worse than a slip in form, or else the first slip.
pub fn first_of_the_worst(
    mut failed_cases: impl Iterator<Item = FailedCase>,
) -> Option<FailedCase> {
    let is_slip = |failed_case: &FailedCase| failed_case.verdict == Verdict::WrongFormat;
    let first = failed_cases.next()?;
    if !is_slip(&first) {
        return Some(first);
    }
    Some(failed_cases.find(|later| !is_slip(later)).unwrap_or(first))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_comparison_has_its_own_words_for_a_difference() {
        use Comparison::*;
        for (comparison, expected, actual, hint) in [
            (
                Tokens,
                "a 1",
                "a 2",
                "The first difference: your program prints \"2\" where it should print \"1\".",
            ),
            (
                Numbers,
                "a 1.5",
                "a 2",
                "The first difference: your program prints \"2\" where it should print \"1.5\", to within 0.000001.",
            ),
            (
                Numbers,
                "a 1",
                "b 1",
                "The first difference: your program prints \"b\" where it should print \"a\".",
            ),
            (
                Tokens,
                "a",
                "A",
                "Your program prints \"A\" where it should print \"a\". Capital and small letters count.",
            ),
            (Tokens, "a", "", "Your program printed nothing."),
            (
                Visible,
                "a 1",
                "a 2",
                "The first difference is in line 1 of the output: your program prints \"2\" where it should print \"1\".",
            ),
        ] {
            let failed_case = mismatch(
                &Policy {
                    comparison,
                    ..Policy::default()
                },
                expected.as_bytes(),
                actual.as_bytes(),
            );
            assert_eq!(failed_case.unwrap().mistake.hint, hint);
        }
    }
}
