//! What an author most likely meant by a word that `assignment.toml` does not have.

use crate::formats::slips::likely_meant;
use crate::support::text::letters;

const IN_A_CASE: &str = "a [[part.group.case]]";

/// A key that authors often spell otherwise, or put in the wrong table.
struct Key {
    name: &'static str,
    /// Where the key goes, in words.
    place: &'static str,
    /// What authors write for the key, in lower-case letters only.
    spellings: &'static [&'static str],
}

#[rustfmt::skip]
const KEYS: [Key; 21] = [
    Key { name: "lacks", place: IN_A_CASE, spellings: &["lacks", "notcontains", "excludes", "absent"] },
    Key { name: "requires", place: "a [[part.group]]", spellings: &["requires", "depends", "dependson", "needs"] },
    Key { name: "optional_files", place: "a [[part]]", spellings: &["optionalfiles", "optional", "replaceable"] },
    Key { name: "stderr_contains", place: IN_A_CASE, spellings: &["stderr", "error"] },
    Key { name: "args", place: IN_A_CASE, spellings: &["arguments", "argv"] },
    Key { name: "stdout", place: IN_A_CASE, spellings: &["output", "expected", "answer"] },
    Key { name: "exit_status", place: IN_A_CASE, spellings: &["exit", "exitcode", "returncode", "status"] },
    Key { name: "matches", place: IN_A_CASE, spellings: &["regex", "pattern"] },
    Key { name: "c_compiler", place: "[build], as does `cxx_compiler`", spellings: &["compiler", "cc"] },
    Key {
        name: "seconds",
        place: "[limits], or in a [[part]]",
        spellings: &["seconds", "timeout", "time", "timelimit", "timeouts", "cputime"],
    },
    Key { name: "memory_mib", place: "[limits]", spellings: &["memorymib", "memory", "memorylimit", "memorymb"] },
    Key { name: "output_mib", place: "[limits]", spellings: &["outputmib", "outputlimit"] },
    Key {
        name: "points",
        place: "a [[part]] or a [[part.group]]",
        spellings: &["points", "score", "weight", "marks", "maxscore"],
    },
    Key { name: "tolerance", place: "[policy], or in a [[part.group]]", spellings: &["tolerance", "epsilon"] },
    Key { name: "comparison", place: "[policy], or in a [[part.group]]", spellings: &["comparison", "compare"] },
    Key { name: "reference", place: "a [[part]]", spellings: &["reference", "solution"] },
    Key { name: "checker", place: "a [[part]]", spellings: &["checker", "validator"] },
    Key { name: "hidden", place: "a [[part.group]]", spellings: &["hidden", "secret", "private", "visible"] },
    Key { name: "language", place: "[build]", spellings: &["language", "languages"] },
    Key { name: "c_flags", place: "[build], as does `cxx_flags`", spellings: &["cflags", "flags"] },
    Key { name: "seed", place: "the lines before the first table", spellings: &["seed"] },
];

/// Says what to write in place of an unknown `word`. `valid` are the words that could stand there.
pub fn advice(word: &str, valid: &[&str]) -> Option<String> {
    if word == "input" && valid.contains(&"stdin") {
        return Some("did you mean `stdin`?".into());
    }
    let spelling = letters(word);
    if ["points", "marks", "score"].contains(&spelling.as_str()) && valid.contains(&"weight") {
        return Some("did you mean `weight`? `points` goes in a [[part.group]].".into());
    }
    if let Some(key) = KEYS
        .iter()
        .find(|key| key.spellings.contains(&spelling.as_str()))
    {
        if valid.contains(&key.name) {
            return Some(format!("did you mean `{}`?", key.name));
        }
        return Some(format!("`{}` goes in {}.", key.name, key.place));
    }
    let meant = likely_meant(word, valid.iter().copied())?;
    Some(format!("did you mean `{meant}`?"))
}
