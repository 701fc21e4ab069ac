//! Embeds the built-in assignments, and fingerprints the grader for its cache keys.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

use walkdir::WalkDir;

/// A name, and the folder embedded under it. `starter` is what `grader init` writes.
const EMBEDDED: [(&str, &str); 4] = [
    ("dice", "cases/dice"),
    ("rolling-dice", "cases/rolling-dice"),
    ("tug-of-war", "cases/tug-of-war"),
    ("starter", "grader/author/starter"),
];

fn files(folder: &str) -> impl Iterator<Item = PathBuf> {
    println!("cargo::rerun-if-changed={folder}");
    let entries =
        WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.expect("a source folder"));
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.path().to_owned())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut table = String::from("&[\n");
    for (name, folder) in EMBEDDED {
        for path in files(folder) {
            let relative = path.strip_prefix(folder)?.to_string_lossy().replace('\\', "/");
            // Students install the grader too.
            let for_authors_only = relative.starts_with("solutions/") || relative == "snapshot.txt";
            if name == "starter" || !for_authors_only {
                // Not an absolute path: a target folder may be reused by a copy of the source elsewhere.
                let file =
                    format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), {:?})", format!("/{folder}/{relative}"));
                writeln!(table, "({name:?}, {relative:?}, include_bytes!({file})),")?;
            }
        }
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("embedded.rs"), table + "]")?;

    let mut hasher = DefaultHasher::new();
    for path in files("grader").chain(files("reference")) {
        hasher.write(&fs::read(path)?);
    }
    println!("cargo::rustc-env=FAIRDICE_FINGERPRINT={:016x}", hasher.finish());
    Ok(())
}
