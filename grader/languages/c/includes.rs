//! Sets of standard headers, and what they cost to parse.
//!
//! The language lets these headers come in any order, and more than once, to the same effect. So any subset
//! of a source's leading includes may be put before it without changing what compiles.

/// Roughly how many milliseconds `STREAMS` take to parse. Like the figures below, it steers only speed.
const STREAMS_COST: u32 = 220;
/// Any one of these brings in most of the others.
const STREAMS: [&str; 14] = [
    "bits/stdc++.h",
    "bitset",
    "fstream",
    "iomanip",
    "ios",
    "iostream",
    "istream",
    "iterator",
    "locale",
    "ostream",
    "random",
    "regex",
    "sstream",
    "string",
];
/// Each header, and what it costs beyond `STREAMS`.
#[rustfmt::skip]
const STANDARD: [(&str, u32); 59] = [
    ("bits/stdc++.h", 1000), ("iostream", 20), ("istream", 10), ("ostream", 10), ("ios", 5), ("string", 0),
    ("iomanip", 80), ("sstream", 20), ("fstream", 40), ("locale", 60), ("iterator", 15), ("algorithm", 30),
    ("array", 10), ("bitset", 20), ("chrono", 40), ("cmath", 100), ("deque", 30), ("functional", 60), ("limits", 10),
    ("list", 30), ("map", 50), ("memory", 70), ("numeric", 10), ("queue", 70), ("random", 250), ("regex", 350),
    ("set", 40), ("stack", 35), ("tuple", 25), ("unordered_map", 70), ("unordered_set", 70), ("valarray", 100),
    ("vector", 35), ("math.h", 100), ("utility", 5), ("stdexcept", 0), ("exception", 0), ("typeinfo", 0),
    ("cassert", 0), ("cctype", 0), ("cerrno", 0), ("cfloat", 0), ("cinttypes", 0), ("climits", 0), ("cstddef", 0),
    ("cstdint", 0), ("cstdio", 0), ("cstdlib", 0), ("cstring", 0), ("ctime", 0), ("assert.h", 0), ("ctype.h", 0),
    ("float.h", 0), ("limits.h", 0), ("stdint.h", 0), ("stdio.h", 0), ("stdlib.h", 0), ("string.h", 0), ("time.h", 0),
];
/// Loading a precompiled header costs about this much.
const LOADING_COST: u32 = 15;

/// A set of standard headers, with a bit for each row of `STANDARD`. Headers that cost nothing are left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Includes(u64);

impl Includes {
    /// The set of the one header `name`, if that is a standard header.
    pub fn of_standard(name: &str) -> Option<Self> {
        let row = STANDARD.iter().position(|&(known, _)| known == name)?;
        let (_, cost) = STANDARD[row];
        if cost == 0 && !STREAMS.contains(&name) {
            return Some(Self::default());
        }
        Some(Self(1 << row))
    }

    /// The set of the headers whose `names` are separated by spaces.
    #[cfg(test)]
    pub fn named(names: &str) -> Self {
        let headers = names.split_whitespace();
        let sets = headers.map(|name| Self::of_standard(name).unwrap());
        sets.fold(Self::default(), Self::union)
    }

    /// A set for each single header.
    pub fn singles() -> impl Iterator<Item = Self> {
        (0..STANDARD.len()).map(|row| Self(1 << row))
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    /// Whether the set declares all that the standard header `name` does.
    pub fn provides(self, name: &str) -> bool {
        if name == "string" {
            return self.has_streams();
        }
        self.rows()
            .any(|(header, _)| header == name || header == "bits/stdc++.h")
    }

    fn has_streams(self) -> bool {
        self.rows().any(|(name, _)| STREAMS.contains(&name))
    }

    /// The name and the cost of each header in the set.
    fn rows(self) -> impl Iterator<Item = (&'static str, u32)> {
        let in_set = (0..STANDARD.len()).filter(move |row| self.0 & (1 << row) != 0);
        in_set.map(|row| STANDARD[row])
    }

    /// The text of a header that includes the whole set.
    pub fn text(self) -> String {
        self.rows()
            .map(|(name, _)| format!("#include <{name}>\n"))
            .collect()
    }

    /// Roughly how many milliseconds the set takes to parse.
    pub fn cost(self) -> u32 {
        let mut cost = self.rows().map(|(_, cost)| cost).sum();
        if self.has_streams() {
            cost += STREAMS_COST;
        }
        cost
    }

    /// What one build saves when these are precompiled.
    pub fn saving(self) -> u32 {
        self.cost().saturating_sub(LOADING_COST)
    }
}
