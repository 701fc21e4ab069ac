//! Reads the names in one Rust file.
//!
//! It reads text as rustfmt lays it out: an item of a file starts at the margin, and unit tests come last.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

/// The words of a path such as `super::flags::Flags`.
pub type Path = Vec<String>;

static COMMENT_OR_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r##"(?s)//[^\n]*|r#".*?"#|\br"[^"]*"|'\\?.'|"(?:[^"\\]|\\.)*""##).unwrap()
});
static UNIT_TESTS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^#\[cfg\((all\()?test\b.*\n(pub\S* )?mod \w+ \{").unwrap());
static USE_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^ *(pub\S* )?use ([^;]+);").unwrap());
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    let keywords =
        "(?:(?:const|async|unsafe) )*fn|struct|enum|trait|type|const|static|macro_rules!";
    Regex::new(&format!(r"(?m)^(?:pub\S* )?(?:{keywords}) (\w+)")).unwrap()
});
/// A name or a path, with the dot or keyword before it that would make it a field, a method or a definition.
static MENTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\.|\bfn |\bmod )?\b(\w+(?:::\w+)*)").unwrap());

/// One of the names that a `use` line brings in.
pub struct Import {
    /// What the file calls it, or `*`.
    pub name: String,
    pub path: Path,
    pub is_reexport: bool,
}

/// What one file defines, imports and mentions, outside its unit tests.
pub struct Module {
    pub file: String,
    pub definitions: BTreeSet<String>,
    pub imports: Vec<Import>,
    /// The names and paths in its code, outside the `use` lines.
    pub mentions: BTreeSet<Path>,
}

impl Module {
    pub fn read(file: &str, text: &str) -> Self {
        let product = UNIT_TESTS.split(text).next().unwrap();
        let code = COMMENT_OR_TEXT.replace_all(product, "");

        let mut imports = Vec::new();
        for line in USE_LINE.captures_iter(&code) {
            let is_reexport = line.get(1).is_some();
            for (name, path) in names_in_use_line(&line[2]) {
                imports.push(Import {
                    name,
                    path,
                    is_reexport,
                });
            }
        }

        let mut mentions = BTreeSet::new();
        for found in MENTION.captures_iter(&USE_LINE.replace_all(&code, "")) {
            if found.get(1).is_none() {
                mentions.insert(words(&found[2]));
            }
        }

        let definitions = DEFINITION.captures_iter(&code);
        Self {
            file: file.to_owned(),
            definitions: definitions.map(|found| found[1].to_owned()).collect(),
            imports,
            mentions,
        }
    }

    /// The paths by which this module uses other files. A name that it only re-exports is no use of its own.
    pub fn used_paths(&self) -> Vec<&Path> {
        let mut paths = Vec::new();
        let mut reexported = BTreeSet::new();
        for import in &self.imports {
            if import.is_reexport {
                reexported.insert(&import.name);
            } else {
                paths.push(&import.path);
            }
        }
        let has_private_glob = self
            .imports
            .iter()
            .any(|import| import.name == "*" && !import.is_reexport);
        for path in &self.mentions {
            // A single word matters only if `use ...::*` may have brought it in.
            let may_be_a_use = path.len() > 1 || has_private_glob;
            if may_be_a_use && !reexported.contains(&path[0]) {
                paths.push(path);
            }
        }
        paths
    }
}

fn words(path: &str) -> Path {
    let words = path.split("::").filter(|word| !word.is_empty());
    words.map(str::to_owned).collect()
}

/// Opens the braces of a `use` line: `a::{b, c as d}` has `b` for `a::b`, and `d` for `a::c`.
fn names_in_use_line(tree: &str) -> Vec<(String, Path)> {
    let mut names = Vec::new();
    let mut prefixes = Vec::new();
    for piece in tree.split_inclusive(['{', '}', ',']) {
        let item = piece.trim_end_matches(['{', '}', ',']).trim();
        if piece.ends_with('{') {
            prefixes.push(words(item));
            continue;
        }
        if !item.is_empty() {
            let (rest, alias) = item.split_once(" as ").unwrap_or((item, ""));
            let mut path = prefixes.concat();
            if rest != "self" {
                path.extend(words(rest));
            }
            let name = match alias {
                "" => path.last().unwrap().clone(),
                alias => alias.to_owned(),
            };
            if name == "*" {
                path.pop();
            }
            names.push((name, path));
        }
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
    names
}
