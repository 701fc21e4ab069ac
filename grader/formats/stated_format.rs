//! The number of its format that a JSON file states.

use serde::Deserialize;

#[derive(Deserialize)]
struct Opening {
    #[serde(default)]
    format: u32,
}

/// Read this before the rest, since a newer file would otherwise be blamed for its unknown keys.
pub fn stated_format(text: &str) -> serde_json::Result<u32> {
    let opening: Opening = serde_json::from_str(text)?;
    Ok(opening.format)
}
