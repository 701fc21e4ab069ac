//! A line of a student's file, in the form that terminals and editors follow: `src/main.c:12`.

use std::fmt;

use crate::model::Location;
use crate::support::paths::file_name;
use crate::support::text::one_line;

pub struct Position<'a> {
    pub path: &'a str,
    pub line: usize,
}

impl<'a> Position<'a> {
    /// Returns `None` for a line of a notebook, since an editor counts the lines of its JSON.
    pub fn of(location: &'a Location) -> Option<Self> {
        if location.cell.is_some() {
            return None;
        }
        Some(Self {
            path: &location.file,
            line: location.line,
        })
    }

    /// Finds the line of one of the files at `paths` that a note names first, as a `Place` is written.
    pub fn named_in(note: &str, paths: &'a [String]) -> Option<Self> {
        // The lines after a note's first are quoted source, which could hold anything.
        let words = note.lines().next()?;
        let (before, after) = words.split_once(", line ")?;
        let digits: String = after.chars().take_while(char::is_ascii_digit).collect();
        let path = paths.iter().find(|path| {
            let start = before.strip_suffix(&one_line(file_name(path)));
            start.is_some_and(|start| start.is_empty() || start.ends_with(' '))
        })?;
        Some(Self {
            path,
            line: digits.parse().ok()?,
        })
    }
}

impl fmt::Display for Position<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", one_line(self.path), self.line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Place;

    #[test]
    fn a_place_in_a_note_is_found_with_its_whole_path() {
        let paths = ["src/list.c".to_owned(), "src/my_list.c".to_owned()];
        let named = |note: &str| Position::named_in(note, &paths).map(|found| found.to_string());
        let sentence = Place::new("src/my_list.c", 12, "x++;").sentence("x has no value");
        assert_eq!(named(&sentence).unwrap(), "src/my_list.c:12");
        assert_eq!(named("In driver.c, line 3, it stops."), None);
        assert_eq!(named("It prints:\n    list.c, line 3"), None);
    }
}
