//! Taking a call apart into the values in it and the text around them, and writing it again.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Match, Regex};

use crate::support::text::pattern;

/// Matches a string, a number, a name, or any other single character.
static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|-?[0-9][\w.]*|\w+|\S"#));
/// Round or curly brackets around fewer items may hold a point or a record, whose fields cannot be dropped.
const LEAST_ITEMS_OF_A_LIST: usize = 4;

/// A value in a call that may be made smaller.
#[derive(Clone)]
pub enum Value {
    Number(i64),
    Sequence(Sequence),
}

/// A list, or the letters of a string.
#[derive(Clone)]
pub struct Sequence {
    pub items: Vec<String>,
    separator: &'static str,
    /// Whether it is written in a way that is used for any number of items.
    pub is_open_ended: bool,
}

/// A call taken apart. Each value stands between two pieces of the frame.
#[derive(Clone)]
pub struct Form {
    pub frame: Vec<String>,
    pub values: Vec<Value>,
}

impl Form {
    pub fn of_call(call: &str) -> Self {
        let tokens: Vec<_> = TOKEN.find_iter(call).collect();
        let mut form = Self {
            frame: Vec::new(),
            values: Vec::new(),
        };
        let text = |span: Range<usize>| call.get(span).unwrap_or_default().to_owned();
        let mut copied = 0;
        for (index, token) in tokens.iter().enumerate() {
            if token.start() < copied {
                continue;
            }
            if let Some((span, value)) = value_at(call, &tokens, index) {
                form.frame.push(text(copied..span.start));
                form.values.push(value);
                copied = span.end;
            }
        }
        form.frame.push(text(copied..call.len()));
        form
    }

    pub fn written(&self) -> String {
        let mut text = self.frame[0].clone();
        for (value, after) in self.values.iter().zip(&self.frame[1..]) {
            text += &match value {
                Value::Number(number) => number.to_string(),
                Value::Sequence(sequence) => sequence.items.join(sequence.separator),
            };
            // Without a comma, round brackets around one item would make no tuple.
            if value.length() == Some(1) && after.starts_with(')') {
                text += ",";
            }
            text += after;
        }
        text
    }

    pub fn sizes(&self) -> Vec<i64> {
        self.values.iter().map(Value::size).collect()
    }
}

impl Value {
    /// A number's size is that number, and a list's is its length.
    pub fn size(&self) -> i64 {
        match self {
            Self::Number(number) => *number,
            Self::Sequence(sequence) => sequence.items.len() as i64,
        }
    }

    /// Whether this is a list, and `item` is a number in it.
    pub fn holds(&self, item: &Self) -> bool {
        match (self, item) {
            (Self::Sequence(list), Self::Number(number)) => {
                list.items.contains(&number.to_string())
            }
            _ => false,
        }
    }

    pub fn number(&self) -> Option<i64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Sequence(_) => None,
        }
    }

    pub fn length(&self) -> Option<usize> {
        match self {
            Self::Number(_) => None,
            Self::Sequence(sequence) => Some(sequence.items.len()),
        }
    }
}

/// The value that starts with the token at `index`, and its span without any brackets or quotes.
fn value_at(call: &str, tokens: &[Match<'_>], index: usize) -> Option<(Range<usize>, Value)> {
    let token = tokens[index];
    if let Ok(number) = token.as_str().parse() {
        return Some((token.range(), Value::Number(number)));
    }
    if token.len() > 1 && token.as_str().starts_with(['"', '\'']) {
        let span = token.start() + 1..token.end() - 1;
        let letters = letters_of(call.get(span.clone())?)?;
        return Some((span, Value::Sequence(letters)));
    }
    let (span, list) = list_at(call, tokens, index)?;
    Some((span, Value::Sequence(list)))
}

/// The list that the bracket at `index` opens, and the span inside the brackets.
fn list_at(call: &str, tokens: &[Match<'_>], index: usize) -> Option<(Range<usize>, Sequence)> {
    let bracket = tokens[index].as_str();
    let before = tokens[..index].last().map_or("", Match::as_str);
    let follows_a_value =
        before.ends_with(|last: char| last.is_alphanumeric() || "_)]>\"'".contains(last));
    let is_open_ended = match bracket {
        // After a value, these brackets pick an item or hold arguments.
        "[" | "(" if follows_a_value => return None,
        "[" => true,
        // After the type of a container or an array, curly brackets hold its items.
        "{" => [">", "]"].contains(&before),
        "(" => false,
        _ => return None,
    };
    let (span, items) = items_inside(call, &tokens[index..])?;
    // Round brackets around one item with no comma only group an expression.
    if bracket == "(" && !call.get(span.clone())?.contains(',') && !items.is_empty() {
        return None;
    }
    let list = Sequence {
        is_open_ended: is_open_ended || items.len() >= LEAST_ITEMS_OF_A_LIST,
        items,
        separator: ", ",
    };
    Some((span, list))
}

/// Returns `None` for a string with an escape, which a cut could take apart.
fn letters_of(string: &str) -> Option<Sequence> {
    if string.contains('\\') {
        return None;
    }
    Some(Sequence {
        items: string.chars().map(String::from).collect(),
        separator: "",
        is_open_ended: string
            .chars()
            .all(|letter| letter.is_alphabetic() || letter == ' '),
    })
}

/// The bytes inside the brackets that the first of `tokens` opens, and the items there.
fn items_inside(call: &str, tokens: &[Match<'_>]) -> Option<(Range<usize>, Vec<String>)> {
    let start = tokens[0].end();
    let mut items = Vec::new();
    let mut item_start = start;
    let mut depth = 0;
    for token in tokens {
        match token.as_str() {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        if depth == 0 || (depth == 1 && token.as_str() == ",") {
            let item = call.get(item_start..token.start())?.trim();
            if !item.is_empty() {
                items.push(item.to_owned());
            }
            item_start = token.end();
        }
        if depth == 0 {
            return Some((start..token.start(), items));
        }
    }
    None
}
