//! The names that learning platforms give to the files of a bulk download.

mod blackboard;
mod brightspace;
mod gradescope;

use std::sync::LazyLock;

use regex::Regex;

use super::archive::Tree;
use super::roster::Item;
use crate::model::Attention;
use crate::support::text::pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lms {
    Blackboard,
    Brightspace,
    Moodle,
    Gradescope,
    Canvas,
}

/// What the name of one file or folder says.
#[derive(Clone, Debug, Default)]
pub struct Claim {
    pub id: String,
    pub name: String,
    pub aliases: Vec<String>,
    pub late: bool,
    /// Sorts a student's attempts by time.
    pub attempt: String,
    /// Sorts files of one name within an attempt.
    pub upload: u64,
    /// The student's own name for it: empty for a folder of the platform's, `None` for a receipt.
    pub file: Option<String>,
}

static CANVAS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?sx)^(?: (?<anonymous_late>(?:LATE|late)_)? anon_(?<anonymous>[A-Za-z0-9]+)
                  | (?<name>.*?) (?<late>_(?:LATE|late))? _(?<id>[0-9]+) )
          _(?: (?<upload>[0-9]+)_(?<file>.+) | (?<entry>(?:text|link)\.html) )$",
    )
});
static MOODLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)^(.+?)(?:_([0-9]*))?_assignsubmission_[a-z]+_?(.*)$"));

/// The platform that named most of `items`. Canvas's pattern is the loosest, so it loses a tie.
pub fn recognise(items: &[Item<'_>]) -> Option<Lms> {
    let named = |lms: Lms| items.iter().filter(|item| lms.pattern().is_match(item.name)).count();
    let best = [Lms::Canvas, Lms::Gradescope, Lms::Moodle, Lms::Brightspace, Lms::Blackboard]
        .into_iter()
        .max_by_key(|&lms| named(lms))?;
    let others = items.iter().filter(|item| !best.is_own_file(item.name)).count() - named(best);
    (named(best) > 0 && named(best) >= others).then_some(best)
}

impl Lms {
    fn pattern(self) -> &'static Regex {
        match self {
            Self::Canvas => &CANVAS,
            Self::Moodle => &MOODLE,
            Self::Blackboard => &blackboard::NAME,
            Self::Brightspace => &brightspace::NAME,
            Self::Gradescope => &gradescope::NAME,
        }
    }

    /// A file that the platform adds to every download.
    pub fn is_own_file(self, name: &str) -> bool {
        matches!((self, name), (Self::Brightspace, "index.html") | (Self::Gradescope, gradescope::METADATA))
    }

    /// For each item, the students whose it is: none, one, or a team.
    pub fn claims(self, tree: &Tree, items: &[Item<'_>], attention: &mut Vec<Attention>) -> Vec<Vec<Claim>> {
        let each = |claim: fn(&str) -> Option<Claim>| {
            items.iter().map(|item| Vec::from_iter(claim(item.name))).collect()
        };
        match self {
            Self::Canvas => each(canvas),
            Self::Moodle => each(moodle),
            Self::Blackboard => blackboard::claims(tree, items),
            Self::Brightspace => brightspace::claims(items, attention),
            Self::Gradescope => gradescope::claims(tree, items, attention),
        }
    }
}

fn canvas(name: &str) -> Option<Claim> {
    let found = CANVAS.captures(name)?;
    let text =
        |names: &[&str]| names.iter().find_map(|name| found.name(name)).map(|text| text.as_str().to_owned());
    Some(Claim {
        id: text(&["id", "anonymous"])?,
        name: text(&["name"]).unwrap_or_default(),
        late: text(&["late", "anonymous_late"]).is_some(),
        upload: text(&["upload"]).and_then(|upload| upload.parse().ok()).unwrap_or(0),
        file: text(&["file", "entry"]),
        ..Claim::default()
    })
}

fn moodle(name: &str) -> Option<Claim> {
    let found = MOODLE.captures(name)?;
    // The default team has no number.
    let id = found.get(2).map(|id| id.as_str()).filter(|id| !id.is_empty()).unwrap_or(&found[1]);
    Some(Claim {
        id: id.to_owned(),
        name: found[1].to_owned(),
        file: Some(found[3].to_owned()),
        ..Claim::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn canvas_names_give_the_user_id_and_the_file() {
        for (name, id, late, file) in [
            ("studenta_1001_50001_main-1.cpp", "1001", false, "main-1.cpp"),
            ("student_b_LATE_1002_50002_hw_1_2_p1.cpp", "1002", true, "hw_1_2_p1.cpp"),
            ("學生_late_1003_text.html", "1003", true, "text.html"),
            ("LATE_anon_x9Y2k_50004_a.cpp", "x9Y2k", true, "a.cpp"),
        ] {
            let claim = canvas(name).unwrap();
            assert_eq!((claim.id.as_str(), claim.late, claim.file.as_deref()), (id, late, Some(file)));
        }
    }

    #[test]
    fn moodle_names_come_as_folders_and_flat() {
        for (name, id, file) in [
            ("Student A_2001_assignsubmission_file", "2001", ""),
            ("Student A_2001_assignsubmission_file_", "2001", ""),
            ("Student A_2001_assignsubmission_file_my_main.c", "2001", "my_main.c"),
            ("Default group__assignsubmission_file", "Default group", ""),
        ] {
            let claim = moodle(name).unwrap();
            assert_eq!((claim.id.as_str(), claim.file.as_deref()), (id, Some(file)));
        }
    }
}
