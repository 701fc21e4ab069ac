//! Helpers for text: decoding it, evening out its line ends, comparing it loosely, and making it safe to show.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

/// A quotation in a sentence is cut after this many characters.
const MAX_QUOTE_LENGTH: usize = 60;

/// Reads the text of a file that a person saved, in whatever encoding.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_of(bytes).decode(bytes).0
}

/// Guesses the encoding of a file that a person saved.
pub fn encoding_of(bytes: &[u8]) -> &'static encoding_rs::Encoding {
    let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, chardetng::Utf8Detection::Allow)
}

/// Converts a file that has a byte-order mark to UTF-8 without the mark. Any other file keeps its
/// very bytes, because a program prints its strings as they are, and a gradebook must go back as it
/// came.
pub fn unmarked(bytes: &[u8]) -> Cow<'_, [u8]> {
    match encoding_rs::Encoding::for_bom(bytes) {
        Some(_) => Cow::Owned(decode(bytes).into_owned().into_bytes()),
        None => Cow::Borrowed(bytes),
    }
}

/// Replacements for spans of a source that do not overlap.
pub type Edits = Vec<(Range<usize>, Vec<u8>)>;

/// Returns `source` with `edits` applied.
pub fn edited(source: &[u8], mut edits: Edits) -> Vec<u8> {
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    let mut result = Vec::with_capacity(source.len());
    let mut copied = 0;
    for (span, replacement) in edits {
        result.extend(&source[copied..span.start]);
        result.extend(replacement);
        copied = span.end;
    }
    result.extend(&source[copied..]);
    result
}

/// Compiles a regular expression that is fixed in our source, and so is known to be valid.
pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// Whether `character` would move a cursor, reorder text, or not be seen at all.
fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        || matches!(character, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Spells out each unsafe character of `text`, except those in `kept`.
fn escape_except(text: &str, kept: &[char]) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let _ = match character {
            _ if !is_unsafe(character) || kept.contains(&character) => shown.write_char(character),
            '\n' | '\r' | '\t' => write!(shown, "{}", character.escape_default()),
            '\0'..='\x7f' => write!(shown, "\\x{:02x}", character as u32),
            _ => write!(shown, "{}", character.escape_unicode()),
        };
    }
    shown
}

/// Spells out the unsafe characters of `text`, but keeps line breaks and tabs.
pub fn printable(text: &str) -> String {
    escape_except(text, &['\n', '\t'])
}

/// Spells out every unsafe character of `text`, including line breaks. This suits names.
pub fn one_line(text: &str) -> String {
    escape_except(text, &[])
}

/// The first `most` bytes of a program's output, with bytes that are not UTF-8 spelled out.
pub fn excerpt(bytes: &[u8], most: usize) -> String {
    let mut shown = String::new();
    for chunk in bytes[..bytes.len().min(most)].utf8_chunks() {
        shown += &escape_except(chunk.valid(), &['\n', '\t', '\r']);
        shown.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
    }
    if bytes.len() > most {
        let _ = write!(shown, "\n[{} more bytes]\n", bytes.len() - most);
    }
    shown
}

/// Cuts `text` after `most` characters, and adds an ellipsis if anything was cut.
pub fn shorten(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", text.split_at(end).0),
        None => text.to_owned(),
    }
}

/// Makes `text` short and safe, and puts it in quotation marks for use in a sentence.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", one_line(&shorten(text, MAX_QUOTE_LENGTH)))
}

/// Writes a number with its noun: `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", thousands(number as u64))
}

/// Writes a number with commas between its thousands.
pub fn thousands(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// Returns the choice that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let likeness =
        |choice: &str| strsim::jaro_winkler(&word.to_lowercase(), &choice.to_lowercase());
    choices
        .into_iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

/// Returns `bytes` as they would be saved on Unix: with no byte-order mark, no UTF-16 and no CRLF.
/// Every other byte stays.
pub fn normalised(bytes: &[u8]) -> Vec<u8> {
    without_crlf(&unmarked(bytes))
}

/// Turns the bare carriage returns with which old Macs end lines into line feeds. UTF-16 is left
/// alone, since its bytes are not characters.
pub fn without_bare_cr(mut bytes: Vec<u8>) -> Vec<u8> {
    let is_utf16 = encoding_rs::Encoding::for_bom(&bytes)
        .is_some_and(|(encoding, _)| encoding != encoding_rs::UTF_8);
    if is_utf16 {
        return bytes;
    }
    for at in 0..bytes.len() {
        if bytes[at] != b'\r' {
            continue;
        }
        // A CRLF that was converted to Windows line ends a second time has two carriage returns.
        let ends_in_line_feed = matches!(bytes[at + 1..], [b'\n', ..] | [b'\r', b'\n', ..]);
        if !ends_in_line_feed {
            bytes[at] = b'\n';
        }
    }
    bytes
}

/// Turns each CRLF into a line feed.
pub fn without_crlf(bytes: &[u8]) -> Vec<u8> {
    let mut kept = Vec::with_capacity(bytes.len());
    for (at, &byte) in bytes.iter().enumerate() {
        let starts_crlf = byte == b'\r' && bytes.get(at + 1) == Some(&b'\n');
        if !starts_crlf {
            kept.push(byte);
        }
    }
    kept
}

/// Matches a number as programs print one.
pub const NUMBER_PATTERN: &str = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?";

/// Reads `bytes` as text and spells out those that are not UTF-8, so that different bytes never
/// read alike.
pub fn spelled(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => Cow::Owned(excerpt(bytes, usize::MAX)),
    }
}

/// Returns only the letters and digits of `text`, in lower case.
pub fn letters(text: &str) -> String {
    if text.is_ascii() {
        return ascii_letters(text).map(char::from).collect();
    }
    text.nfkd()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// Whether `a` and `b` have the same `letters`. ASCII is compared without allocating, because a
/// large gradebook asks this of its headings for every row, on every save.
pub fn have_same_letters(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        ascii_letters(a).eq(ascii_letters(b))
    } else {
        letters(a) == letters(b)
    }
}

fn ascii_letters(text: &str) -> impl Iterator<Item = u8> {
    text.bytes()
        .filter(u8::is_ascii_alphanumeric)
        .map(|byte| byte.to_ascii_lowercase())
}

/// Whether `word` is in `text`, and not only as a part of a longer name.
pub fn has_word(text: &str, word: &str) -> bool {
    let is_in_name = |character: char| character.is_alphanumeric() || character == '_';
    text.match_indices(word).any(|(start, _)| {
        let (before, rest) = text.split_at(start);
        let (_, after) = rest.split_at(word.len());
        !before.ends_with(is_in_name) && !after.starts_with(is_in_name)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_that_could_drive_a_terminal_are_spelled_out() {
        assert_eq!(
            excerpt(b"a\0\x1b[2J\xff\xc2\x9b\n", 99),
            "a\\x00\\x1b[2J\\xff\\u{9b}\n"
        );
        assert_eq!(one_line("a\r\n\u{202e}b"), "a\\r\\n\\u{202e}b");
    }

    #[test]
    fn cuts_never_split_a_character() {
        assert_eq!(shorten("ééé", 2), "éé…");
        assert_eq!(excerpt("éé".as_bytes(), 3), "é\\xc3\n[1 more bytes]\n");
    }
}
