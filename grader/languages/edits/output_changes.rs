//! The changes to a string that would turn a program's output into the expected one.

use similar::{Algorithm, DiffTag};

/// Only this much of each output is looked at, from the first difference on.
const MAX_CHARACTERS: usize = 80;
const MAX_DIFFERENCES: usize = 4;

/// A piece of the output and what should stand there, each spelled as in a source.
pub struct Change {
    pub old: String,
    pub new: String,
    /// The character before the piece, which says where to put something that is only added.
    pub preceded_by: String,
}

/// Returns several readings of the first difference, since nothing says how far it reaches.
pub fn between(expected: &str, actual: &str) -> Vec<Change> {
    let pairs = expected.chars().zip(actual.chars());
    let same = pairs
        .take_while(|(wanted, printed)| wanted == printed)
        .count();
    let new: Vec<_> = expected.chars().skip(same).take(MAX_CHARACTERS).collect();
    let old: Vec<_> = actual.chars().skip(same).take(MAX_CHARACTERS).collect();
    let last_shared = expected.chars().take(same).last();
    let preceded_by = escaped(last_shared.as_slice());

    let mut changes = Vec::new();
    for (old_end, new_end) in possible_ends(&old, &new) {
        let (Some(old), Some(new)) = (old.get(..old_end), new.get(..new_end)) else {
            continue;
        };
        let backwards = old.iter().rev().zip(new.iter().rev());
        let shared_end = backwards
            .take_while(|(printed, wanted)| printed == wanted)
            .count();
        changes.push(Change {
            old: escaped(&old[..old.len() - shared_end]),
            new: escaped(&new[..new.len() - shared_end]),
            preceded_by: preceded_by.clone(),
        });
    }
    // Writing a case's number into a string would pass that case, and mend nothing.
    changes.retain(|change| !change.new.contains(|letter: char| letter.is_ascii_digit()));
    changes
}

/// Returns where the difference may end in `old` and in `new`: at the end of its word or its line, at the next
/// number, after one character, or where the two next agree.
fn possible_ends(old: &[char], new: &[char]) -> Vec<(usize, usize)> {
    let up_to = |is_end: fn(&char) -> bool| {
        let end_in = |text: &[char]| text.iter().position(is_end).unwrap_or(text.len());
        (end_in(old), end_in(new))
    };
    let mut ends = vec![
        up_to(|letter| letter.is_whitespace()),
        up_to(|&letter| letter == '\n'),
        up_to(char::is_ascii_digit),
        (1, 1),
        (1, 0),
        (0, 1),
    ];
    let pieces = similar::capture_diff_slices(Algorithm::Myers, old, new);
    let differences = pieces.iter().filter(|piece| piece.tag() != DiffTag::Equal);
    for difference in differences.take(MAX_DIFFERENCES) {
        ends.push((difference.old_range().end, difference.new_range().end));
    }
    ends
}

fn escaped(text: &[char]) -> String {
    String::from_iter(text)
        .replace('\\', r"\\")
        .replace('\n', r"\n")
        .replace('\t', r"\t")
        .replace('"', "\\\"")
}
