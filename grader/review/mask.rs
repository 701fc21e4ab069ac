//! Finding students' names in text, however they are spelled there, so that they can be hidden.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::words::{Word, words_of};
use crate::support::text::pattern;

pub const HIDDEN_NAME: &str = "[name]";
/// At most this many words are tried together as one name.
const MAX_WORDS: usize = 5;
/// At most this many bytes may stand between two words of a name, as `, ` does.
const MAX_GAP: usize = 2;
/// A shorter whole name could be inside an ordinary word by chance.
const MIN_EMBEDDED_LENGTH: usize = 7;
/// Two words that are shorter than this together are not taken for a name.
const MIN_PAIR_LENGTH: usize = 4;
/// A shorter word of a name, such as an initial, is not hidden by itself.
const MIN_WORD_LENGTH: usize = 2;
/// A shorter word in lower case is more likely a variable than a name.
const MIN_LOWER_CASE_LENGTH: usize = 3;
/// A shorter number in an id is not hidden by itself.
const MIN_NUMBER_LENGTH: usize = 4;

static EMAIL: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"));
/// Matches a line such as `Author: ...` in a comment. Whatever follows the heading is hidden, since
/// it may be a nickname or a partner that no list has.
static SIGNATURE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(\W*(?:@author\s|(?:authors?|(?:student |full )?name|partners?|student(?: id| number)?)\s*:|(?:written|created|submitted) by:?)\s*)\w.*\w",
    )
});

#[derive(Clone, Copy, PartialEq, Eq)]
enum TextKind {
    /// In words for people to read, a single word of a name is hidden too.
    Prose,
    /// In source code, only whole names are hidden.
    Code,
}

/// Replaces the names that it knows with `HIDDEN_NAME`.
#[derive(Default)]
pub struct Mask {
    /// These are the names and ids of several words, run together in lower case and without accents.
    whole: HashSet<String>,
    /// These are the single words of those names and ids, also in lower case and without accents.
    words: HashSet<String>,
    /// These words are no name where they are spelled just so, such as the `max` that a program calls.
    pub ordinary: HashSet<String>,
    /// A thorough mask also looks inside words, and at words in lower case. Only one student's is
    /// thorough, since with a whole class's names that would hide too much.
    is_thorough: bool,
}

impl Mask {
    /// Makes a thorough mask from all the names and ids that one student is known by.
    pub fn of_student<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self {
            is_thorough: true,
            ..Self::of_class(names)
        }
    }

    pub fn of_class<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut mask = Self::default();
        for name in names {
            mask.add_name(name);
            mask.add_name(&without_umlauts(name));
        }
        mask
    }

    fn add_name(&mut self, name: &str) {
        // The domain of an email address is nobody's name.
        let name = name.split('@').next().unwrap_or(name);
        let words: Vec<String> = words_of(name).into_iter().map(|word| word.folded).collect();
        if words.len() > 1 {
            self.whole.insert(words.concat());
        }
        // People leave out middle names and put the surname first, so any two words make a name.
        for (index, first) in words.iter().enumerate() {
            for second in &words[index + 1..] {
                let pair = format!("{first}{second}");
                if pair.chars().count() >= MIN_PAIR_LENGTH {
                    self.whole.insert(pair);
                    self.whole.insert(format!("{second}{first}"));
                }
            }
        }
        self.words
            .extend(words.into_iter().filter(|word| can_stand_alone(word)));
    }

    /// Makes a mask that hides only whole names, because one word alone is too often something
    /// else.
    pub fn of_whole_names<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self {
            words: HashSet::new(),
            ..Self::of_class(names)
        }
    }

    /// Hides names and email addresses in words for people: messages, output, and a program's
    /// strings.
    pub fn prose(&self, text: &str) -> String {
        self.hide(&EMAIL.replace_all(text, HIDDEN_NAME), TextKind::Prose)
    }

    /// Hides names in one line of a comment in a program.
    pub fn comment(&self, line: &str) -> String {
        self.prose(&SIGNATURE.replace(line, format!("${{1}}{HIDDEN_NAME}")))
    }

    /// Hides names in code. Only an identifier that spells out a whole name is changed, as the name
    /// of a Java class often does.
    pub fn code(&self, text: &str) -> String {
        self.hide(text, TextKind::Code)
    }

    fn hide(&self, text: &str, kind: TextKind) -> String {
        let words = words_of(text);
        let mut shown = String::new();
        let mut copied = 0;
        let mut rest = words.as_slice();
        while !rest.is_empty() {
            let Some(length) = self.name_length(text, rest, kind) else {
                rest = &rest[1..];
                continue;
            };
            shown += text.get(copied..rest[0].span.start).unwrap_or_default();
            shown += HIDDEN_NAME;
            copied = rest[length - 1].span.end;
            rest = &rest[length..];
        }
        shown + text.get(copied..).unwrap_or_default()
    }

    /// Returns the number of words in the longest name that `words` start with, if they start with one.
    fn name_length(&self, text: &str, words: &[Word], kind: TextKind) -> Option<usize> {
        let mut joined_words = 1;
        while joined_words < words.len().min(MAX_WORDS) {
            let gap = words[joined_words - 1].span.end..words[joined_words].span.start;
            if !joins_a_name(text.get(gap).unwrap_or_default(), kind) {
                break;
            }
            joined_words += 1;
        }
        for length in (2..=joined_words).rev() {
            if self.make_a_name(&words[..length]) {
                return Some(length);
            }
        }
        self.is_a_name(text, &words[0], kind).then_some(1)
    }

    /// Says whether `words` together make a whole name, in their order or the reverse.
    fn make_a_name(&self, words: &[Word]) -> bool {
        let parts = words.iter().map(|word| word.folded.as_str());
        let forwards: String = parts.clone().collect();
        let backwards: String = parts.rev().collect();
        // Canvas runs a name together, so a whole name may be known only as one word.
        let is_known = |name: &String| self.whole.contains(name) || self.words.contains(name);
        is_known(&forwards) || is_known(&backwards)
    }

    /// Says whether the single `word` of `text` is a name, or holds one.
    fn is_a_name(&self, text: &str, word: &Word, kind: TextKind) -> bool {
        if self.whole.contains(&word.folded) {
            return true;
        }
        let is_embedded =
            |name: &String| name.len() >= MIN_EMBEDDED_LENGTH && word.folded.contains(name);
        if self.is_thorough && self.whole.iter().any(is_embedded) {
            return true;
        }
        let spelling = text.get(word.span.clone()).unwrap_or_default();
        if kind == TextKind::Code || self.ordinary.contains(spelling) {
            return false;
        }
        let counts_in_lower_case =
            self.is_thorough && spelling.chars().count() >= MIN_LOWER_CASE_LENGTH;
        let looks_like_a_name = !spelling.starts_with(char::is_lowercase) || counts_in_lower_case;
        looks_like_a_name && self.words.contains(&word.folded)
    }
}

/// Spells a German name as it is typed on a keyboard that lacks its letters.
fn without_umlauts(name: &str) -> String {
    let spellings = [
        ('ä', "ae"),
        ('ö', "oe"),
        ('ü', "ue"),
        ('Ä', "Ae"),
        ('Ö', "Oe"),
        ('Ü', "Ue"),
        ('ß', "ss"),
    ];
    let mut name: String = name.nfc().collect();
    for (letter, spelling) in spellings {
        name = name.replace(letter, spelling);
    }
    name
}

/// Says whether one word of a name or an id is long enough to be hidden by itself.
fn can_stand_alone(word: &str) -> bool {
    let is_number = word.chars().all(char::is_numeric);
    let least_length = if is_number {
        MIN_NUMBER_LENGTH
    } else {
        MIN_WORD_LENGTH
    };
    word.chars().count() >= least_length
}

/// Says whether `gap` may stand between two words of one name.
fn joins_a_name(gap: &str, kind: TextKind) -> bool {
    match kind {
        TextKind::Prose => gap.len() <= MAX_GAP && !gap.contains('\n'),
        TextKind::Code => matches!(gap, "" | "_"),
    }
}

/// Says whether `masked` is `text` with some of its words hidden.
pub fn could_be_masked_from(masked: &str, text: &str) -> bool {
    let pieces: Vec<_> = masked.split(HIDDEN_NAME).map(regex::escape).collect();
    let name = r"[\w.+@'-]+(?:,? [\w'-]+){0,4}";
    Regex::new(&format!("^{}$", pieces.join(name))).is_ok_and(|whole| whole.is_match(text.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_however_it_is_spelled() {
        let mask = Mask::of_student(["Étudiant Xi", "20261234"]);
        for (text, wanted) in [
            ("by etudiant xi, 20261234", "by [name], [name]"),
            ("Xi, E\u{301}tudiant", "[name]"),
            ("Ask Xi. xi is the input", "Ask [name]. xi is the input"),
            (
                "EtudiantXiLab3.py and etudiantxilab.py",
                "[name]Lab3.py and [name].py",
            ),
            ("mail someone@example.org", "mail [name]"),
            ("作者Xi的作业", "作者[name]的作业"),
            ("an exit", "an exit"),
        ] {
            assert_eq!(mask.prose(text), wanted);
            assert!(could_be_masked_from(wanted, text) && !could_be_masked_from(wanted, "Other!"));
        }
        assert_eq!(
            mask.comment("/* Author: some nickname */"),
            "/* Author: [name] */"
        );
        assert_eq!(
            Mask::of_student(["Stüdent Bö"]).prose("Stuedent Boe"),
            "[name]"
        );
        assert_eq!(
            Mask::of_student(["Xi, Student"]).code("import studentxi_util"),
            "import [name]_util"
        );
        assert_eq!(
            Mask::of_whole_names(["Student Xi"]).prose("Student Xi, a Student"),
            "[name], a Student"
        );
        assert_eq!(
            Mask::of_student(["studentxi"]).prose("By Xi Student"),
            "By [name]"
        );
    }

    #[test]
    fn code_keeps_a_word_that_is_also_a_name() {
        let mut mask = Mask::of_student(["Max Student"]);
        mask.ordinary.insert("max".into());
        let code = "Max = max(student, max.student)";
        assert_eq!(mask.code(code), code);
        assert_eq!(mask.code("class MaxStudentLab"), "class [name]Lab");
        assert_eq!(mask.prose("Max takes the max"), "[name] takes the max");
    }
}
