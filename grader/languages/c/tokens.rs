//! The tokens of C or C++ text in any encoding, made from the leaves of its syntax tree.
//!
//! Tokens serve where the shape of the tree does not: in macros, in fragments and in sources that do not parse.
//! The grammar's leaves depend on their context (`>>` may be one or two), so each sign is a token of its own here.

use std::ops::Range;
use std::sync::Arc;

use super::leaves::{self, Leaf, Shape};
use crate::support::sync::TextMemo;

/// A text is parsed again in pieces of at most this many times its length in all, so that no source makes this slow.
const REPARSING_FACTOR: usize = 16;
/// A short text may always have this many bytes parsed again.
const MIN_REPARSING_BYTES: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Comment,
    /// A whole `#include` with its header's name.
    Include,
    /// A string, a character or a number without its sign.
    Literal,
    /// A name or a keyword.
    Word,
    /// Any other single byte.
    Symbol,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a [u8],
    pub span: Range<usize>,
}

impl Token<'_> {
    pub fn is(&self, text: &str) -> bool {
        self.text == text.as_bytes()
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    /// The header that an `#include` names, and whether the name is in quotes.
    pub fn header(&self) -> Option<(String, bool)> {
        if self.kind != Kind::Include {
            return None;
        }
        let opening = self.text.iter().position(|byte| b"<\"".contains(byte))?;
        let closing = self.text.len() - 1;
        let name = String::from_utf8_lossy(self.text.get(opening + 1..closing)?);
        let is_quoted = self.text[opening] == b'"';
        Some((name.replace('\\', "/"), is_quoted))
    }
}

/// All the tokens of `source`, in order.
pub fn tokens(source: &[u8]) -> impl Iterator<Item = Token<'_>> {
    let places = remembered_places(source);
    (0..places.len()).map(move |index| {
        let Place { kind, span } = places[index].clone();
        let text = &source[span.clone()];
        Token { kind, text, span }
    })
}

/// The tokens that are not comments.
pub fn code(source: &[u8]) -> Vec<Token<'_>> {
    tokens(source)
        .filter(|token| token.kind != Kind::Comment)
        .collect()
}

/// The names and keywords.
pub fn words(source: &[u8]) -> impl Iterator<Item = String> {
    let words = tokens(source).filter(|token| token.kind == Kind::Word);
    words.map(|token| String::from_utf8_lossy(token.text).into_owned())
}

/// Whether any of `words` stands in `source` outside comments and strings.
pub fn mentions(source: &[u8], words: &[&str]) -> bool {
    tokens(source).any(|token| token.is_any(words))
}

/// The number of the line in which the byte at `offset` stands, counted from 1.
pub fn line_at(source: &[u8], offset: usize) -> usize {
    source[..offset].split(|&byte| byte == b'\n').count()
}

/// A token without its text, which can outlive the source.
#[derive(Clone)]
struct Place {
    kind: Kind,
    span: Range<usize>,
}

/// A build asks for the tokens of the same text many times, so the text is parsed only the first time.
fn remembered_places(source: &[u8]) -> Arc<[Place]> {
    static PLACES: TextMemo<Arc<[Place]>> = TextMemo::empty();
    PLACES.get(source, || Splitter::split(source).into())
}

/// Turns the leaves of a text into tokens, from left to right.
struct Splitter<'a> {
    source: &'a [u8],
    places: Vec<Place>,
    /// Everything before this offset has been split.
    position: usize,
    reparsing_bytes_left: usize,
}

impl<'a> Splitter<'a> {
    fn split(source: &'a [u8]) -> Vec<Place> {
        let mut splitter = Self {
            source,
            places: Vec::new(),
            position: 0,
            reparsing_bytes_left: MIN_REPARSING_BYTES + REPARSING_FACTOR * source.len(),
        };
        for leaf in leaves::with_macro_bodies(source) {
            // The parser leaves some text out of the tree when it recovers from an error.
            splitter.split_up_to(leaf.span.start);
            match whole_kind(&leaf) {
                // A leaf that starts inside the last token was misread, as `/*` is in `#define A "/*"`.
                Some(kind) if leaf.span.start == splitter.position => {
                    splitter.push(kind, leaf.span.end);
                }
                _ => splitter.split_up_to(leaf.span.end),
            }
        }
        splitter.split_up_to(source.len());
        splitter.places
    }

    fn push(&mut self, kind: Kind, end: usize) {
        let span = self.position..end;
        self.places.push(Place { kind, span });
        self.position = end;
    }

    /// Makes tokens until `end` is reached. The last one may go on beyond `end`.
    fn split_up_to(&mut self, end: usize) {
        while self.position < end {
            let rest = &self.source[self.position..];
            if is_space(rest[0]) {
                self.position += 1;
            } else if let Some((kind, length)) = self.reparsed_token(rest) {
                self.push(kind, self.position + length);
            } else {
                let (kind, length) = simple_token(rest);
                self.push(kind, self.position + length);
            }
        }
    }

    /// The kind and length of a comment, literal or include at the start of `rest`.
    /// Near an error the parser takes these apart, but it reads them well when they come first.
    fn reparsed_token(&mut self, rest: &[u8]) -> Option<(Kind, usize)> {
        if self.reparsing_bytes_left == 0 {
            return None;
        }
        let length = length_to_reparse(rest)?;
        self.reparsing_bytes_left = self.reparsing_bytes_left.saturating_sub(length);
        let first = leaves::of(&rest[..length]).into_iter().next()?;
        if first.span.start != 0 {
            return None;
        }
        Some((whole_kind(&first)?, first.span.end))
    }
}

/// The kind of a leaf that is one token, whatever it holds.
fn whole_kind(leaf: &Leaf) -> Option<Kind> {
    match leaf.shape {
        Shape::Comment => Some(Kind::Comment),
        Shape::Include => Some(Kind::Include),
        Shape::Quoted => Some(Kind::Literal),
        Shape::MacroBody | Shape::Plain => None,
    }
}

/// How much of `text` is enough to hold the comment, literal or include that it seems to start with.
fn length_to_reparse(text: &[u8]) -> Option<usize> {
    match text {
        [b'/', b'*', inside @ ..] => Some(2 + length_through(inside, b"*/")),
        [b'R', b'"', b'(', ..] => Some(length_through(text, b")\"")),
        [b'/', b'/', ..] | [b'"' | b'\'', ..] => Some(line_length(text)),
        [b'#', directive @ ..] if directive.trim_ascii_start().starts_with(b"include") => {
            Some(line_length(text))
        }
        _ => None,
    }
}

/// The length of `text` up to the end of the first `closing`, or else its whole length.
fn length_through(text: &[u8], closing: &[u8]) -> usize {
    let start = text.windows(closing.len()).position(|part| part == closing);
    start.map_or(text.len(), |start| start + closing.len())
}

/// The length of the first line, with the lines that backslashes join to it.
fn line_length(text: &[u8]) -> usize {
    leaves::first_line_break(text).unwrap_or(text.len())
}

/// The kind and length of the word, number or sign that `text` starts with.
fn simple_token(text: &[u8]) -> (Kind, usize) {
    if text[0].is_ascii_digit() {
        (Kind::Literal, number_length(text))
    } else if is_in_word(text[0]) {
        let length = text.iter().take_while(|&&byte| is_in_word(byte)).count();
        (Kind::Word, length)
    } else {
        (Kind::Symbol, 1)
    }
}

/// A number takes in its point, its suffix and the apostrophes between its digits.
fn number_length(text: &[u8]) -> usize {
    let mut length = 0;
    loop {
        match text[length..] {
            [byte, ..] if is_in_word(byte) || byte == b'.' => length += 1,
            [b'\'', byte, ..] if is_in_word(byte) => length += 2,
            _ => return length,
        }
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn is_space(byte: u8) -> bool {
    const VERTICAL_TAB: u8 = 0x0b;
    byte.is_ascii_whitespace() || byte == VERTICAL_TAB
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tokens of the code with a bar between each two.
    fn split(source: &str) -> String {
        let texts: Vec<_> = code(source.as_bytes())
            .iter()
            .map(|token| String::from_utf8_lossy(token.text))
            .collect();
        texts.join("|")
    }

    #[test]
    fn comments_and_strings_are_not_code() {
        let source =
            b"// rand\n/* rand\n */ x = \"a\\\"rand\" + '\"' + 1'000; #include <rand>\n\xff time";
        assert!(!mentions(source, &["rand"]));
        assert!(mentions(source, &["time"]));
    }

    #[test]
    fn each_sign_is_a_token() {
        assert_eq!(split("x = a::b >> -1.5f;"), "x|=|a|:|:|b|>|>|-|1.5f|;");
    }

    #[test]
    fn the_body_of_a_macro_has_tokens() {
        assert_eq!(
            split("#define SAY(x) puts(\"a b\" #x) // c\n"),
            "#|define|SAY|(|x|)|puts|(|\"a b\"|#|x|)"
        );
    }

    #[test]
    fn a_comment_does_not_start_in_a_string_or_in_another_comment() {
        assert_eq!(
            split("#define A \"/*\"\nint a; /* b */"),
            "#|define|A|\"/*\"|int|a|;"
        );
        assert_eq!(
            split("#define A 1 // a /* b\nint a; /* c */"),
            "#|define|A|1|int|a|;"
        );
    }

    #[test]
    fn text_that_does_not_parse_keeps_its_tokens() {
        assert_eq!(
            split("} int @ else \"http://a\" ) 'b' /* c */ \"open\nd"),
            "}|int|@|else|\"http://a\"|)|'b'|\"|open|d"
        );
    }

    #[test]
    fn an_include_is_found_wherever_it_stands() {
        let source = b"#include <a.h>;\nint a[] = {\n# include \"..\\util.h\"\n};\n#include<b.h>";
        let headers: Vec<_> = tokens(source).filter_map(|token| token.header()).collect();
        let wanted = [("a.h", false), ("../util.h", true), ("b.h", false)];
        assert_eq!(headers, wanted.map(|(name, quoted)| (name.into(), quoted)));
    }
}
