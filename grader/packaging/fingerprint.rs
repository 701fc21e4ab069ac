//! A short hash of what an assignment's bundle checks, which shows when a student's bundle is out of date.
//!
//! It is made from the bundle's own files, so it can tell nothing that a bundle does not. The bundle of a bundle has
//! the same files, so a bundle and its folder have the same fingerprint.

use anyhow::Result;
use toml::Value;

use super::bundle;
use crate::assignment::snapshot::Cases;
use crate::model::{Assignment, Files, SETTINGS_FILE};
use crate::support::text::decode;

const HEX_DIGITS: usize = 8;

/// Returns the fingerprint, or `None` for an assignment that cannot be made into a bundle.
pub fn of(assignment: &Assignment, cases: &Cases<'_>, test_lists: &Files) -> Option<String> {
    let files = bundle::checking_files(assignment, cases, test_lists).ok()?;
    let mut hasher = blake3::Hasher::new();
    for (path, mut bytes) in files {
        if path == SETTINGS_FILE {
            bytes = canonical_settings(&bytes).ok()?;
        }
        hasher.update(format!("{path}\0{}\0", bytes.len()).as_bytes());
        hasher.update(&bytes);
    }
    Some(format!("{:.HEX_DIGITS$}", hasher.finalize().to_hex()))
}

/// Writes the settings in a form that does not depend on how TOML is laid out, or on rounding.
fn canonical_settings(settings: &[u8]) -> Result<Vec<u8>> {
    let mut table = Value::Table(decode(settings).parse()?);
    round_fractions(&mut table);
    Ok(serde_json::to_vec(&table)?)
}

/// A group's points are scaled each time that a bundle is made, which can change their last digits.
fn round_fractions(value: &mut Value) {
    match value {
        Value::Float(number) => *value = Value::String(format!("{number:.8e}")),
        Value::Array(items) => items.iter_mut().for_each(round_fractions),
        Value::Table(table) => {
            for (_, item) in table.iter_mut() {
                round_fractions(item);
            }
        }
        _ => {}
    }
}
