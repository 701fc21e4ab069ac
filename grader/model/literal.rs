//! A value, read from a literal of any of the languages, so that it is compared outside the student's process.

use std::iter::Peekable;
use std::sync::LazyLock;

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use regex::Regex;

use crate::support::text::pattern;

const MAX_DEPTH: usize = 50;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?xs) "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*'
        | [-+]?\.?[0-9](?:[eE][-+]|[0-9A-Za-z_.])*
        | -?(?:new\s+)?[A-Za-z_][\w.]*(?:::\w+)*(?:<[^(){}]*>)?(?:\s*\[\s*\])* | \S"#,
    )
});

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Nothing,
    /// `true` and `false` are 1 and 0, as in three of the four languages.
    Whole(BigInt),
    Real(f64),
    Text(String),
    List(Vec<Literal>),
    Tuple(Vec<Literal>),
    Set(Vec<Literal>),
    /// `{1, 2}`, where that can make any collection.
    Braces(Vec<Literal>),
    /// Each entry is a tuple.
    Map(Vec<Literal>),
    /// Anything else, by how it is written.
    Other(String),
}

struct Reader<'a> {
    tokens: Peekable<std::vec::IntoIter<&'a str>>,
    braces_make_sets: bool,
}

impl Literal {
    pub fn parse(text: &str, braces_make_sets: bool) -> Self {
        let tokens: Vec<_> = TOKEN.find_iter(text).map(|token| token.as_str()).collect();
        let mut reader = Reader { tokens: tokens.into_iter().peekable(), braces_make_sets };
        let read = reader.value(0).filter(|_| reader.tokens.next().is_none());
        read.unwrap_or_else(|| Self::Other(text.split_whitespace().collect::<String>()))
    }

    /// Reals may differ by `tolerance`, absolutely or relatively.
    pub fn admits(&self, actual: &Self, tolerance: f64) -> bool {
        use Literal::*;
        let real = |value: &Self| match value {
            Whole(whole) => whole.to_f64(),
            Real(real) => Some(*real),
            _ => None,
        };
        let in_order = |a: &[Self], b: &[Self]| {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.admits(b, tolerance))
        };
        match (self, actual) {
            (Whole(a), Whole(b)) => a == b,
            _ if let (Some(a), Some(b)) = (real(self), real(actual)) => {
                a == b
                    || a.is_nan() && b.is_nan()
                    || a.is_finite() && (a - b).abs() <= tolerance * a.abs().max(1.0)
            }
            (List(a), List(b)) | (Tuple(a), Tuple(b)) | (Braces(a), List(b) | Tuple(b)) => in_order(a, b),
            (Set(a) | Braces(a), Set(b)) | (Map(a) | Braces(a), Map(b)) => in_order(&sorted(a), &sorted(b)),
            _ => self == actual,
        }
    }

    /// Alike for values that are equal, whatever their types.
    fn sort_key(&self) -> String {
        match self {
            Self::Whole(whole) => whole.to_string(),
            Self::Real(real) => real.to_string(),
            Self::List(items) | Self::Tuple(items) | Self::Braces(items) => {
                items.iter().map(|item| item.sort_key() + "\0").collect()
            }
            Self::Set(items) | Self::Map(items) => Self::List(sorted(items)).sort_key(),
            other => format!("{other:?}"),
        }
    }
}

fn sorted(items: &[Literal]) -> Vec<Literal> {
    let mut items = items.to_vec();
    items.sort_by_cached_key(Literal::sort_key);
    items
}

impl Reader<'_> {
    fn value(&mut self, depth: usize) -> Option<Literal> {
        let token = self.tokens.next().filter(|_| depth < MAX_DEPTH)?;
        Some(match token {
            "[" => Literal::List(self.items("]", depth)?.0),
            "(" => match self.items(")", depth)? {
                (mut items, false) if items.len() == 1 => items.remove(0),
                (items, _) => Literal::Tuple(items),
            },
            "{" => self.braces(depth)?,
            _ if token.len() > 1 && token.starts_with(['"', '\'']) => {
                Literal::Text(unescaped(token.get(1..token.len() - 1)?)?)
            }
            _ if self.tokens.next_if_eq(&"{").is_some() => self.braces(depth)?,
            _ if self.tokens.next_if_eq(&"(").is_some() => made_by(token, self.items(")", depth)?.0)?,
            "None" | "null" | "NULL" | "nullptr" => Literal::Nothing,
            "true" | "True" => Literal::Whole(1.into()),
            "false" | "False" => Literal::Whole(0.into()),
            _ => number(token)
                .unwrap_or_else(|| Literal::Other(token.rsplit(['.', ':']).next().unwrap_or(token).into())),
        })
    }

    fn braces(&mut self, depth: usize) -> Option<Literal> {
        if self.tokens.next_if_eq(&"}").is_some() {
            return Some(if self.braces_make_sets {
                Literal::Map(Vec::new())
            } else {
                Literal::Braces(Vec::new())
            });
        }
        let (mut items, mut is_map) = (Vec::new(), false);
        while self.tokens.next_if_eq(&"}").is_none() {
            let key = self.value(depth + 1)?;
            is_map = self.tokens.next_if_eq(&":").is_some();
            items.push(if is_map { Literal::Tuple(vec![key, self.value(depth + 1)?]) } else { key });
            self.tokens.next_if_eq(&",").or(self.tokens.peek().copied().filter(|&next| next == "}"))?;
        }
        Some(if is_map {
            Literal::Map(items)
        } else if self.braces_make_sets {
            Literal::Set(items)
        } else {
            Literal::Braces(items)
        })
    }

    /// The items up to `end`, and whether there was a comma.
    fn items(&mut self, end: &str, depth: usize) -> Option<(Vec<Literal>, bool)> {
        let (mut items, mut has_comma) = (Vec::new(), false);
        while self.tokens.next_if(|&next| next == end).is_none() {
            items.push(self.value(depth + 1)?);
            has_comma |=
                self.tokens.next_if_eq(&",").or(self.tokens.peek().copied().filter(|&next| next == end))?
                    == ",";
        }
        Some((items, has_comma))
    }
}

/// What a constructor or a factory gives.
fn made_by(name: &str, mut items: Vec<Literal>) -> Option<Literal> {
    Some(match (name.trim_start_matches("java.util.").trim_start_matches("std::"), &items[..]) {
        ("List.of" | "Arrays.asList", _) => Literal::List(items),
        ("Set.of", _) | ("set" | "frozenset", []) => Literal::Set(items),
        ("Map.of", _) => Literal::Map(items.chunks(2).map(|pair| Literal::Tuple(pair.to_vec())).collect()),
        ("make_pair" | "make_tuple", _) => Literal::Tuple(items),
        ("float", [Literal::Text(text)]) => Literal::Real(text.parse().ok()?),
        ("string" | "frozenset", [_]) => items.remove(0),
        _ => return None,
    })
}

fn number(token: &str) -> Option<Literal> {
    let text = token.replace('_', "").to_lowercase();
    let (sign, digits) = text.strip_prefix('-').map_or((1, text.trim_start_matches('+')), |rest| (-1, rest));
    let (radix, whole) = [("0x", 16), ("0b", 2), ("0o", 8)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((radix, digits.strip_prefix(prefix)?)))
        .unwrap_or((10, digits));
    let whole = BigInt::parse_bytes(whole.trim_end_matches(['l', 'u']).as_bytes(), radix)
        .map(|whole| Literal::Whole(whole * sign));
    whole.or_else(|| {
        text.parse().or_else(|_| text.trim_end_matches(['f', 'd', 'l']).parse()).ok().map(Literal::Real)
    })
}

fn unescaped(text: &str) -> Option<String> {
    let (mut rest, mut result) = (text.chars(), String::new());
    while let Some(next) = rest.next() {
        if next != '\\' {
            result.push(next);
            continue;
        }
        let kind = rest.next()?;
        let mut code = |digits| {
            char::from_u32(u32::from_str_radix(&rest.by_ref().take(digits).collect::<String>(), 16).ok()?)
        };
        result.push(match kind {
            'n' => '\n',
            't' => '\t',
            'r' => '\r',
            '0' => '\0',
            'x' => code(2)?,
            'u' => code(4)?,
            'U' => code(8)?,
            other => other,
        });
    }
    Some(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_compared_by_value_in_any_languages_spelling() {
        let admits = |expected, actual, sets| {
            Literal::parse(expected, sets).admits(&Literal::parse(actual, true), 1e-9)
        };
        for (expected, actual) in [
            ("2", "2.0"),
            ("0.3", "0.30000000000000004"),
            ("1e3", "1000"),
            ("-5L", "-5"),
            ("2.5f", "2.5"),
            ("0xff", "255"),
            ("'a\\x41'", "\"aA\""),
            ("null", "None"),
            ("new int[] {1, 2}", "[1, 2]"),
            ("new int[][] {{1}, {}}", "[[1], []]"),
            ("List.of(\"a\")", "['a']"),
            ("std::vector<int>{1}", "[1]"),
            ("{2, 1}", "{1, 2}"),
            ("{{1, 2}}", "{1: 2}"),
            ("Map.of(\"b\", 2, \"a\", 1)", "{'a': 1, 'b': 2}"),
            ("float('inf')", "inf"),
            ("Point(1, 2)", "Point(1,2)"),
            ("Color.RED", "RED"),
        ] {
            assert!(admits(expected, actual, false), "{expected} and {actual}");
        }
        for (expected, actual) in [
            ("2", "'2'"),
            ("2", "2.1"),
            ("[1, 2]", "(1, 2)"),
            ("[1, 2]", "[2, 1]"),
            ("[1]", "[1, 1]"),
            ("{1, 2}", "[1, 2]"),
            ("(1,)", "1"),
            ("0", "None"),
            ("'a b'", "'ab'"),
            ("{1: 2}", "{2: 1}"),
            ("100000000000000000001", "100000000000000000000"),
            ("inf", "1e308"),
        ] {
            assert!(!admits(expected, actual, true), "{expected} and {actual}");
        }
        assert!(matches!(Literal::parse(&"[".repeat(100_000), true), Literal::Other(_)));
    }
}
