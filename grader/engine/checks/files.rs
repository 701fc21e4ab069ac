//! The files that a program must leave.

use super::{compare, output, pictures};
use crate::model::{FailedCase, Files, Mistake, Policy, Reason, Verdict, as_typed};
use crate::sandbox::WINDOW_FILE;
use crate::support::picture::is_picture;
use crate::support::text::{count, excerpt, nearest, one_line, thousands};

const ROW_BYTES: usize = 16;
/// So many rows of a binary file are shown on each side of its first difference.
const ROWS_SHOWN: usize = 2;
/// A file is taken for a misspelling of the expected one if the names' Jaro-Winkler similarity is above this.
const MIN_NAME_SIMILARITY: f64 = 0.85;

/// Finds one of the `expected` files that is missing from `actual`, or differs there.
pub fn mismatch(policy: &Policy, expected: &Files, actual: &Files) -> Option<FailedCase> {
    let mismatches = expected
        .iter()
        .filter_map(|(path, wanted)| match actual.get(path) {
            Some(written) => mismatch_of_file(policy, path, wanted, written),
            None => Some(not_written(path, expected, actual)),
        });
    output::first_of_the_worst(mismatches)
}

fn mismatch_of_file(
    policy: &Policy,
    path: &str,
    wanted: &[u8],
    written: &[u8],
) -> Option<FailedCase> {
    let name = one_line(path);
    let wanted_text = as_typed(wanted, written);
    if is_picture(path, wanted) {
        pictures::mismatch(policy.picture_tolerance, &name, wanted, written)
    } else if is_text(&wanted_text) {
        text_mismatch(policy, &name, &wanted_text, written)
    } else {
        binary_mismatch(&name, wanted, written)
    }
}

fn not_written(path: &str, expected: &Files, actual: &Files) -> FailedCase {
    let mut hint = if path == WINDOW_FILE {
        format!("Your program should draw in a window, or write {path}, and does neither.")
    } else {
        let name = one_line(path);
        format!("Your program should write the file {name}, and does not.")
    };
    let unexpected = actual.keys().filter(|name| !expected.contains_key(*name));
    if let Some(near) = nearest(path, unexpected.map(String::as_str))
        && strsim::jaro_winkler(&near.to_lowercase(), &path.to_lowercase()) > MIN_NAME_SIMILARITY
    {
        hint += &format!(" It leaves {}.", one_line(near));
    }
    let mistake = Mistake::new("file-not-written", hint);
    let mut failed_case = FailedCase::new(Verdict::WrongAnswer, mistake, Vec::new());
    // An empty comparison keeps the report from showing a diff of the output, which is not what is wrong.
    failed_case.compared = Some(Default::default());
    failed_case
}

fn is_text(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).is_ok_and(|text| {
        text.chars()
            .all(|c| !c.is_control() || "\n\r\t".contains(c))
    })
}

fn text_mismatch(policy: &Policy, name: &str, wanted: &[u8], written: &[u8]) -> Option<FailedCase> {
    let mut failed_case = output::mismatch(policy, wanted, written)?;
    let how = if written.is_empty() {
        "It is empty."
    } else {
        &failed_case.mistake.hint
    };
    failed_case.mistake.hint = format!("The file {name} is not as it should be. {how}");
    failed_case.compared = Some(
        [wanted, written]
            .map(|bytes| compare::seen(policy, &excerpt(bytes, usize::MAX)).into_owned()),
    );
    Some(failed_case)
}

fn binary_mismatch(name: &str, wanted: &[u8], written: &[u8]) -> Option<FailedCase> {
    if wanted == written {
        return None;
    }
    let pairs = wanted.iter().zip(written);
    let at = pairs.take_while(|(right, given)| right == given).count();
    let how = match (wanted.get(at), written.get(at)) {
        (Some(right), Some(given)) => format!(
            "first differs at byte {at} (0x{at:x}), which is 0x{given:02x} and should be 0x{right:02x}"
        ),
        (Some(_), None) => "ends too early".to_owned(),
        (None, _) => "goes on too long".to_owned(),
    };
    let mut hint = format!("The file {name} {how}.");
    if wanted.len() != written.len() {
        hint += &format!(
            " It has {}, and should have {}.",
            count(written.len(), "byte"),
            thousands(wanted.len() as u64)
        );
    }
    let mistake = Mistake::new("different-file", hint).because(Reason::Symptom);
    let mut failed_case = FailedCase::new(Verdict::WrongAnswer, mistake, Vec::new());
    failed_case.compared = Some([hex_dump(wanted, at), hex_dump(written, at)]);
    Some(failed_case)
}

/// Shows the rows of `bytes` around the offset `at` in hexadecimal.
fn hex_dump(bytes: &[u8], at: usize) -> String {
    let first_row = (at / ROW_BYTES).saturating_sub(ROWS_SHOWN);
    let rows = bytes.chunks(ROW_BYTES).enumerate();
    let mut dump = String::new();
    for (index, row) in rows.skip(first_row).take(2 * ROWS_SHOWN + 1) {
        dump += &format!("{:06x}:", index * ROW_BYTES);
        for byte in row {
            dump += &format!(" {byte:02x}");
        }
        dump.push('\n');
    }
    dump
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_in_one_file_does_not_hide_that_another_is_missing() {
        let file = |path: &str, text: &str| (path.to_owned(), text.as_bytes().to_vec());
        let expected = Files::from([file("a.txt", "Sum: 1\n"), file("b.txt", "2\n")]);
        let verdict_of = |actual| {
            mismatch(&Policy::default(), &expected, &actual)
                .unwrap()
                .verdict
        };
        let slip = file("a.txt", "Sum:1\n");
        assert_eq!(
            verdict_of(Files::from([slip.clone(), file("b.txt", "2\n")])),
            Verdict::WrongFormat
        );
        assert_eq!(verdict_of(Files::from([slip])), Verdict::WrongAnswer);
    }
}
