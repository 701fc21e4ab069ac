//! The shell code that a run of npm stands for.

use serde_json::Value;

pub const PACKAGE_FILE: &str = "package.json";

/// Returns the name of the script that a command with these `words` runs, as in `npm test` or `npm run grade`.
pub fn script_called(words: &[String]) -> Option<&str> {
    let from_npm = words.iter().skip_while(|word| *word != "npm");
    let mut arguments = from_npm.skip(1).filter(|word| !word.starts_with('-'));
    match arguments.next()?.as_str() {
        "run" | "run-script" => arguments.next().map(String::as_str),
        "test" | "t" => Some("test"),
        _ => None,
    }
}

/// Returns the code of the script `name` in a `package` file, with the scripts that npm runs before and after it.
pub fn code_of(package: &[u8], name: &str) -> String {
    // npm itself tells of a file that cannot be read.
    let package: Value = serde_json::from_slice(package).unwrap_or_default();
    let mut lines = Vec::new();
    for prefix in ["pre", "", "post"] {
        lines.extend(package["scripts"][format!("{prefix}{name}")].as_str());
    }
    lines.join("\n")
}
