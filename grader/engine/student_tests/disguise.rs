//! Making the versions alike in their text, so that tests can tell them apart only by what they do.
//!
//! A version is given, as comments, the lines that only the others have. A test that searches the code for a word
//! then finds it in both.

use std::collections::{BTreeMap, HashSet};

use crate::languages::Source;
use crate::model::File;
use crate::support::text::unmarked;

/// Texts to add to a file, by the number of the file's lines that come before them.
type Additions = BTreeMap<usize, Vec<String>>;

/// Returns `version` with other bytes and the same behaviour. It has all the lines of `others`.
pub fn disguised(version: &Source, others: &[&Source]) -> Source {
    let in_place = with_files(version, |file| {
        with_comments(version, file, &foreign_lines(file, others))
    });
    // A comment that lands inside a string would change the program. At the end of a file it is always safe.
    if version.language.fingerprint(&in_place) == version.language.fingerprint(version) {
        return in_place;
    }
    with_files(version, |file| {
        let texts = foreign_lines(file, others)
            .into_values()
            .flatten()
            .collect();
        with_comments(version, file, &Additions::from([(usize::MAX, texts)]))
    })
}

/// Returns `source` with new bytes for each file that is not supplied.
fn with_files(source: &Source, new_bytes: impl Fn(&File) -> Vec<u8>) -> Source {
    let mut changed = source.clone();
    for file in &mut changed.files {
        if source.is_own(file) {
            file.bytes = new_bytes(file);
        }
    }
    changed
}

fn lines_of(file: &File) -> Vec<Vec<u8>> {
    let bytes = unmarked(&file.bytes);
    let lines = bytes.split_inclusive(|&byte| byte == b'\n');
    lines.map(<[u8]>::to_vec).collect()
}

/// Finds the lines that `file` lacks and its namesake in another version has. They go where the two first differ,
/// since tests may read a single function.
fn foreign_lines(file: &File, others: &[&Source]) -> Additions {
    let lines = lines_of(file);
    let known: HashSet<_> = lines.iter().collect();
    let mut additions = Additions::new();
    let other_files = others.iter().flat_map(|other| &other.files);
    for namesake in other_files.filter(|other| other.path == file.path) {
        let other_lines = lines_of(namesake);
        let pairs = lines.iter().zip(&other_lines);
        let shared_count = pairs.take_while(|(one, other)| one == other).count();
        for line in other_lines.iter().filter(|line| !known.contains(line)) {
            additions
                .entry(shared_count)
                .or_default()
                .push(as_comment_text(line));
        }
    }
    additions
}

/// Keeps what is safe inside a comment of any language, in a file of any encoding.
fn as_comment_text(line: &[u8]) -> String {
    let mut text = String::from_utf8_lossy(line).into_owned();
    text.retain(|character| character == ' ' || character.is_ascii_graphic());
    text.replace("*/", "* /").replace("/*", "/ *")
}

/// Returns the file's bytes with the `additions` as comments, and with blank lines at the end.
fn with_comments(source: &Source, file: &File, additions: &Additions) -> Vec<u8> {
    let form = source.language.tests().comment.as_deref();
    let comments_of = |texts: &[String]| {
        // The blank line keeps a comment out of a file's second line, where it could name an encoding.
        let mut comments = String::from("\n");
        for text in texts {
            comments.extend(form.map(|form| form.replace("{text}", text) + "\n"));
        }
        comments.into_bytes()
    };
    let mut waiting = additions.iter().peekable();
    let mut bytes = Vec::new();
    for (index, line) in lines_of(file).iter().enumerate() {
        bytes.extend(line);
        let is_whole_line = line.ends_with(b"\n") && !line.trim_ascii_end().ends_with(b"\\");
        while is_whole_line
            && let Some((_, texts)) =
                waiting.next_if(|(lines_before, _)| **lines_before <= index + 1)
        {
            bytes.extend(comments_of(texts));
        }
    }
    bytes.extend(b"\n\n");
    for (_, texts) in waiting {
        bytes.extend(comments_of(texts));
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::languages;

    fn disguised_text(text: &str, other: &str) -> String {
        let source = |text: &str| {
            let file = File {
                path: "a.py".into(),
                bytes: text.into(),
            };
            Source::new(languages::named("python").unwrap(), vec![file])
        };
        let version = disguised(&source(text), &[&source(other)]);
        String::from_utf8(version.main().bytes.clone()).unwrap()
    }

    #[test]
    fn the_other_versions_lines_come_as_comments_where_the_two_differ() {
        let text = disguised_text("def f():\n return 1\n", "def f():\n return 2\n");
        assert_eq!(text, "def f():\n\n#  return 2\n return 1\n\n\n");
    }

    #[test]
    fn no_comment_goes_into_a_string_or_a_continued_line() {
        for text in ["x = '''\\t\n1'''\n", "x = \\\n1\n"] {
            let changed = disguised_text(text, &text.replace('1', "2"));
            assert!(
                changed.starts_with(text) && changed.contains("# 2"),
                "{changed}"
            );
        }
    }
}
