//! Words for what a regular expression asks for, since a beginner cannot read one.

use regex_syntax::hir::{Class, Hir, HirKind, Repetition};

/// This stands for any text.
const ANYTHING: &str = "…";
/// A class with more characters than this is not spelled out.
const MAX_LISTED_CHARACTERS: usize = 6;
/// A piece that must occur more often than this is written only so often.
const MAX_REPEATS: u32 = 80;

/// What one character of a class may be.
enum Characters {
    /// A person sees these as one, such as a letter in either case, or any blank.
    One(char),
    Few(Vec<char>),
    /// The noun, such as `digit`, says what they are.
    Named(&'static str),
    Any,
}

/// Writes the form of the texts that `pattern` matches, such as `Total: <digits>.<2 digits>`.
/// Optional text is left out.
pub fn form_of(pattern: &str) -> String {
    let mut parser = regex_syntax::ParserBuilder::new().multi_line(true).build();
    match parser.parse(pattern) {
        Ok(whole) => form(&whole).trim().replace('\n', "↵"),
        Err(_) => pattern.to_owned(),
    }
}

fn form(piece: &Hir) -> String {
    match piece.kind() {
        HirKind::Empty | HirKind::Look(_) => String::new(),
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).into_owned(),
        HirKind::Capture(group) => form(&group.sub),
        HirKind::Concat(pieces) => pieces.iter().map(form).collect(),
        HirKind::Alternation(choices) => either(choices.iter().map(form).collect()),
        HirKind::Repetition(repetition) => repeated(repetition),
        HirKind::Class(class) => match characters_of(class) {
            Characters::One(character) => character.to_string(),
            Characters::Few(few) => either(few.iter().map(char::to_string).collect()),
            Characters::Named(noun) => format!("<a {noun}>"),
            Characters::Any => "<a character>".to_owned(),
        },
    }
}

fn either(mut choices: Vec<String>) -> String {
    for choice in choices.iter_mut().filter(|choice| choice.is_empty()) {
        "nothing".clone_into(choice);
    }
    format!("<{}>", choices.join(" or "))
}

fn repeated(repetition: &Repetition) -> String {
    let Repetition { min, max, sub, .. } = repetition;
    let characters = match sub.kind() {
        HirKind::Class(class) => Some(characters_of(class)),
        _ => None,
    };
    let is_exact = *max == Some(*min);
    match characters {
        // Blanks that may be left out still keep the words of the form apart.
        Some(Characters::One(' ')) => " ".repeat((*min).clamp(1, MAX_REPEATS) as usize),
        Some(Characters::Any) => ANYTHING.to_owned(),
        Some(Characters::Named(noun)) if is_exact => format!("<{min} {noun}s>"),
        Some(Characters::Named(noun)) if *max != Some(1) => format!("<{noun}s>"),
        _ if is_exact || *min == 0 => form(sub).repeat((*min).min(MAX_REPEATS) as usize),
        _ => form(sub).repeat((*min).min(MAX_REPEATS) as usize) + ANYTHING,
    }
}

fn characters_of(class: &Class) -> Characters {
    let Class::Unicode(class) = class else {
        return Characters::Any;
    };
    // The characters beyond ASCII are nearly always there only because a class such as `\d` covers every script.
    let in_class = |character: &char| {
        let mut ranges = class.iter();
        ranges.any(|range| (range.start()..=range.end()).contains(character))
    };
    let ascii: Vec<char> = ('\0'..='\x7f').filter(in_class).collect();
    let all_are = |is_of_kind: fn(&char) -> bool| ascii.iter().all(is_of_kind);
    let Some(&last) = ascii.last() else {
        let first = class.iter().next();
        return first.map_or(Characters::Any, |range| Characters::One(range.start()));
    };
    let is_one_letter = ascii
        .iter()
        .all(|character| character.eq_ignore_ascii_case(&last));
    if is_one_letter || all_are(|character| character.is_whitespace()) {
        Characters::One(last)
    } else if ascii.len() <= MAX_LISTED_CHARACTERS {
        Characters::Few(ascii)
    } else if all_are(|character| character.is_ascii_digit() || "+-.,".contains(*character)) {
        Characters::Named("digit")
    } else if all_are(|character| character.is_ascii_alphanumeric() || *character == '_') {
        Characters::Named("letter")
    } else {
        Characters::Any
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_told_as_the_form_of_its_text() {
        for (pattern, words) in [
            (r"^Total: \$\d+\.\d{2}$", "Total: $<digits>.<2 digits>"),
            (r"(?i)mean\s*[:=]\s*-?4\.50*\b", "mean <: or => 4.5"),
            (r"(yes|no).*\w+", "<yes or no>…<letters>"),
            (r"#+\n", "#…"),
        ] {
            assert_eq!(form_of(pattern), words);
        }
    }
}
