//! A number of points, shown and written to two decimals.

use std::fmt;
use std::iter::Sum;

use serde::{Deserialize, Serialize, Serializer};

#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub struct Marks(pub f64);

impl Marks {
    pub fn rounded(self) -> f64 {
        // Adding zero turns -0 into 0.
        (self.0 * 100.0).round() / 100.0 + 0.0
    }

    /// A dash for a mark that is left empty.
    pub fn shown(marks: Option<Self>) -> String {
        marks.map_or_else(|| "–".to_owned(), |marks| marks.to_string())
    }
}

impl PartialEq for Marks {
    fn eq(&self, other: &Self) -> bool {
        self.rounded() == other.rounded()
    }
}

impl fmt::Display for Marks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rounded().fmt(f)
    }
}

impl Serialize for Marks {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.rounded() {
            // The cache keeps every digit, so that a rerun scales the same number.
            _ if !serializer.is_human_readable() => serializer.serialize_f64(self.0),
            whole if whole.fract() == 0.0 => serializer.serialize_i64(whole as i64),
            other => serializer.serialize_f64(other),
        }
    }
}

impl Sum for Marks {
    fn sum<I: Iterator<Item = Self>>(marks: I) -> Self {
        Self(marks.map(|marks| marks.0).sum())
    }
}
