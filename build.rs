//! Fingerprints the grader for its cache keys.

use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::path::Path;

use walkdir::WalkDir;

/// These layers only present marks or pass them on, and no layer that grades may use them (`tests/layers.rs`).
const PRESENTING_LAYERS: [&str; 4] = ["course", "render", "review", "sync"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A new file among the embedded assignments must be noticed too.
    println!("cargo::rerun-if-changed=cases");
    let mut grading = DefaultHasher::new();
    let mut presenting = DefaultHasher::new();
    for folder in ["grader", "reference"] {
        println!("cargo::rerun-if-changed={folder}");
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let entry = entry?;
            if !entry.file_type().is_file() {
                continue;
            }
            let bytes = fs::read(entry.path())?;
            if only_presents(entry.path()) {
                presenting.write(&bytes);
            } else {
                grading.write(&bytes);
            }
        }
    }
    add_dependencies(&mut grading);
    for (name, hasher) in [("GRADING", grading), ("PRESENTING", presenting)] {
        let fingerprint = hasher.finish();
        println!("cargo::rustc-env=FAIRDICE_{name}_FINGERPRINT={fingerprint:016x}");
    }
    Ok(())
}

fn only_presents(path: &Path) -> bool {
    let is_in = |layer: &&str| path.starts_with(Path::new("grader").join(layer));
    PRESENTING_LAYERS.iter().any(is_in)
}

/// A new version of a crate, such as a grammar, can change a result. A new number for our own version cannot.
fn add_dependencies(hasher: &mut DefaultHasher) {
    println!("cargo::rerun-if-changed=Cargo.lock");
    let lock = fs::read_to_string("Cargo.lock").unwrap_or_default();
    for line in lock.lines().filter(|line| line.starts_with("checksum")) {
        hasher.write(line.as_bytes());
    }
}
