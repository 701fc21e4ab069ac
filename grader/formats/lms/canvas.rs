//! Canvas: `<name>[_LATE]_<user id>_<attachment id>_<file>`.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::platform::{Claim, Download, Export, IdScope, Lms};
use crate::model::Attention;
use crate::support::text::{letters, one_line, pattern};

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?sx)^(?: (?<anonymous_late>(?:LATE|late)_)? anon_(?<anonymous>[A-Za-z0-9]+)
                  | (?<name>.*?) (?<late>_(?:LATE|late))? _(?<id>[0-9]+) )
          _(?: (?<upload>[0-9]+)_(?<file>.+) | (?<entry>(?:text|link)\.html) )$",
    )
});
static HEADING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)^(?<title>.*?)\s*\((?<id>[0-9]+)\)$"));
static EXPORT: Export = Export {
    is_header: |row| {
        row.has("ID") && (row.has("Student") || row.has("LastName")) && row.has("Section")
    },
    heading: &HEADING,
    id_column: "ID",
    trims_zeros: false,
    team_column: None,
    skips_extra_credit: false,
    maximum_advice: "Give the assignment its points, export again, and keep the row \"Points Possible\".",
};

/// A number with this many digits is more likely a user's id than the end of a team's name.
const MIN_ID_DIGITS: usize = 3;

pub struct Canvas;

impl Lms for Canvas {
    fn name(&self) -> &'static str {
        "Canvas"
    }

    fn could_name(&self, name: &str) -> bool {
        NAME.is_match(name)
    }

    fn claims(&self, download: &Download<'_>, attention: &mut Vec<Attention>) -> Vec<Vec<Claim>> {
        let mut claims: Vec<_> = download
            .items
            .iter()
            .map(|item| readings(item.name))
            .collect();
        let with_one_reading = claims.iter().filter(|readings| readings.len() == 1);
        let clear: Vec<_> = with_one_reading.flatten().cloned().collect();
        for (item, readings) in download.items.iter().zip(&mut claims) {
            let [first, second] = &readings[..] else {
                continue;
            };
            if let Some(certain) = certain_reading(first, second, &clear, download.enrolled) {
                *readings = vec![certain.clone()];
                continue;
            }
            let guess = likelier_reading(first, second);
            let other = if guess.id == first.id { second } else { first };
            let text = format!(
                "{} was taken as this student's, but its name could also mean the user {}.",
                one_line(item.name),
                other.id
            );
            attention.push(Attention::about(&guess.id, text));
            *readings = vec![guess.clone()];
        }
        claims
    }

    /// Canvas reads the first two numbers of the name. It shows the feedback under the name of the
    /// student's own file, so the feedback must be plain text.
    fn feedback_name(&self, claim: &Claim, _: &str) -> Option<String> {
        if claim.upload == 0 {
            return None;
        }
        let name = if claim.name.is_empty() {
            "anon".to_owned()
        } else {
            claim.name.replace('_', "")
        };
        Some(format!("{name}_{}_{}_feedback.txt", claim.id, claim.upload))
    }

    fn flags_late_work(&self) -> bool {
        true
    }

    fn ids(&self) -> IdScope {
        IdScope::Platform
    }

    fn export(&self) -> Option<&'static Export> {
        Some(&EXPORT)
    }
}

/// Lists the one or two things that a file's name can mean.
///
/// Canvas takes `_12_` out of a name, but leaves `_12` at its end. So `team_1_1001_501_a.c` is from `team_1`
/// with the id 1001, or from `team` with the id 1 and a file `501_a.c`.
fn readings(name: &str) -> Vec<Claim> {
    let Some(first) = claim(name) else {
        return Vec::new();
    };
    let longer_name = format!("{}_{}", first.name, first.id);
    match name.strip_prefix(&longer_name).and_then(claim) {
        Some(second) if second.name.is_empty() => vec![
            first,
            Claim {
                name: longer_name,
                ..second
            },
        ],
        _ => vec![first],
    }
}

/// Settles two readings by the gradebook, or by the `clear` claims of names with only one reading.
fn certain_reading<'a>(
    first: &'a Claim,
    second: &'a Claim,
    clear: &[Claim],
    enrolled: &HashMap<String, String>,
) -> Option<&'a Claim> {
    let has_clear_twin = |claim: &Claim| {
        clear
            .iter()
            .any(|other| other.id == claim.id && other.name == claim.name)
    };
    let listed_name = enrolled.get(&first.id);
    let is_listed_by_name = listed_name.is_some_and(|name| letters(name) == letters(&first.name));
    if has_clear_twin(first) || is_listed_by_name {
        return Some(first);
    }
    if has_clear_twin(second) {
        return Some(second);
    }
    match (listed_name, enrolled.get(&second.id)) {
        (Some(_), None) => Some(first),
        (None, Some(_)) => Some(second),
        _ => None,
    }
}

/// Guesses between two readings. A team's number is short, and shorter than the ids around it.
fn likelier_reading<'a>(first: &'a Claim, second: &'a Claim) -> &'a Claim {
    let digits = first.id.len();
    let is_team_number = digits < MIN_ID_DIGITS
        && digits < second.id.len()
        && digits <= second.upload.to_string().len();
    if is_team_number { second } else { first }
}

fn claim(name: &str) -> Option<Claim> {
    let found = NAME.captures(name)?;
    let captured = |group: &str| found.name(group).map(|text| text.as_str().to_owned());
    let upload = captured("upload").and_then(|digits| digits.parse().ok());
    Some(Claim {
        id: captured("id").or(captured("anonymous"))?,
        name: captured("name").unwrap_or_default(),
        late: captured("late").or(captured("anonymous_late")).is_some(),
        upload: upload.unwrap_or(0),
        file: captured("file").or(captured("entry")),
        ..Claim::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_the_user_id_and_the_file() {
        for (name, id, late, file) in [
            (
                "studenta_1001_50001_main-1.cpp",
                "1001",
                false,
                "main-1.cpp",
            ),
            (
                "student_b_LATE_1002_50002_hw_1_2_p1.cpp",
                "1002",
                true,
                "hw_1_2_p1.cpp",
            ),
            ("學生_late_1003_text.html", "1003", true, "text.html"),
            ("LATE_anon_x9Y2k_50004_a.cpp", "x9Y2k", true, "a.cpp"),
        ] {
            let claim = claim(name).unwrap();
            assert_eq!(
                (claim.id.as_str(), claim.late, claim.file.as_deref()),
                (id, late, Some(file))
            );
        }
    }
}
