//! Which names a run of `make` may need, judged by the text of the makefile.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::needs::paths_in;
use crate::model::File;
use crate::support::paths::{file_name, in_folder_of};
use crate::support::text::{decode, pattern};

/// `make` takes the first of these that it finds.
const DEFAULT_NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
/// A variable may name itself, so expansion stops at this depth or at this size.
const MAX_EXPANSIONS: usize = 8;
const MAX_EXPANDED_BYTES: usize = 1 << 16;
/// Pattern rules can make up new names without end.
const MAX_TARGETS: usize = 2000;

static ASSIGNMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s*(?:export +|override +)?(\w+)\s*[:+?]*=(.*)"));
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$[({](\w+)(?::[^)}]*)?[)}]"));

/// One run of `make` in a shell command.
pub struct MakeCall {
    /// The file that `-f` names.
    makefile: Option<String>,
    /// The folder that `-C` names, or else nothing.
    pub folder: String,
    pub goals: Vec<String>,
}

impl MakeCall {
    pub fn all_in(line: &str) -> Vec<Self> {
        let mut calls = Vec::new();
        for command in line.split([';', '&', '|', '\n', '(', ')']) {
            let mut words = command.split_whitespace();
            if !words.any(|word| word == "make" || word.ends_with("/make")) {
                continue;
            }
            let mut makefile = None;
            let mut folder = String::new();
            let mut goals = Vec::new();
            while let Some(word) = words.next() {
                let is_number = word.parse::<u32>().is_ok();
                if word == "-f" {
                    makefile = words.next().and_then(|path| paths_in(path).pop());
                } else if word == "-C" {
                    folder = words.next().unwrap_or_default().to_owned();
                } else if !word.starts_with('-') && !word.contains(['=', '>']) && !is_number {
                    goals.extend(paths_in(word));
                }
            }
            calls.push(Self {
                makefile,
                folder,
                goals,
            });
        }
        calls
    }

    /// The names that this run looks for, in order.
    pub fn makefile_names(&self) -> Vec<&str> {
        match &self.makefile {
            Some(path) => vec![path],
            None => DEFAULT_NAMES.into(),
        }
    }

    /// Finds the makefile that this run would read.
    pub fn makefile_among<'f>(&self, files: &'f [File]) -> Option<&'f File> {
        match &self.makefile {
            Some(path) => files.iter().find(|file| file.path == *path),
            None => default_makefile(files),
        }
    }
}

/// Returns the paths that `make` would read in place of the file at `path`. There are none unless that is a makefile.
pub fn rivals_of_makefile(path: &str) -> Vec<String> {
    let rank = DEFAULT_NAMES
        .iter()
        .position(|name| *name == file_name(path));
    let earlier_names = &DEFAULT_NAMES[..rank.unwrap_or(0)];
    let beside = |name: &&str| in_folder_of(path, name);
    earlier_names.iter().map(beside).collect()
}

pub fn is_makefile(path: &str) -> bool {
    DEFAULT_NAMES.contains(&file_name(path))
}

pub fn default_makefile(files: &[File]) -> Option<&File> {
    let find = |name: &&str| files.iter().find(|file| file.path == *name);
    DEFAULT_NAMES.iter().find_map(find)
}

struct Rule {
    targets: Vec<String>,
    prerequisites: Vec<String>,
    recipe_words: Vec<String>,
}

#[derive(Default)]
pub struct Makefile {
    rules: Vec<Rule>,
    /// The included makefiles and the words of the compiler's flags, which any goal may need.
    common_words: Vec<String>,
}

/// What some goals need.
#[derive(Default)]
pub struct Wanted {
    /// The goals and all their prerequisites. A built-in rule may make each from a source with its stem.
    pub targets: BTreeSet<String>,
    /// The other words that may be paths.
    pub words: BTreeSet<String>,
}

impl Wanted {
    /// Whether one of the targets is a program, an object or a class that has the stem of `source`.
    pub fn has_product_of(&self, source: &str) -> bool {
        let stem = source.rsplit_once('.').map_or("", |(stem, _)| stem);
        let is_target = |ending: &&str| self.targets.contains(&format!("{stem}{ending}"));
        ["", ".o", ".class"].iter().any(is_target)
    }
}

impl Makefile {
    pub fn read(file: &File) -> Self {
        let text = decode(&file.bytes).replace('\r', "").replace("\\\n", " ");
        let uncommented = |line| str::split(line, '#').next().unwrap_or_default();
        let lines: Vec<_> = text.lines().map(uncommented).collect();
        let mut variables = BTreeMap::<&str, String>::new();
        for groups in lines.iter().filter_map(|line| ASSIGNMENT.captures(line)) {
            let (_, [name, value]) = groups.extract();
            *variables.entry(name).or_default() += &format!(" {value}");
        }

        let mut makefile = Self::default();
        for line in lines {
            let words = |text: &str| expanded_words(text, &variables);
            if line.starts_with('\t') {
                if let Some(rule) = makefile.rules.last_mut() {
                    rule.recipe_words.extend(words(line));
                }
            } else if let Some(groups) = ASSIGNMENT.captures(line) {
                if groups[1].ends_with("FLAGS") {
                    makefile.common_words.extend(words(&groups[2]));
                }
            } else if let Some(paths) = line.trim_start_matches('-').strip_prefix("include ") {
                makefile.common_words.extend(words(paths));
            } else if let Some((targets, prerequisites)) = line.split_once(':') {
                makefile.rules.push(Rule {
                    targets: words(targets),
                    prerequisites: words(prerequisites),
                    recipe_words: Vec::new(),
                });
            }
        }
        makefile
    }

    pub fn has_rule_for(&self, path: &str) -> bool {
        self.targets().any(|target| target == path)
    }

    fn targets(&self) -> impl Iterator<Item = &String> {
        self.rules.iter().flat_map(|rule| &rule.targets)
    }

    /// Follows the rules from `goals`, or from the first target if there are none.
    pub fn wanted_for(&self, goals: &[String]) -> Wanted {
        let mut unread = goals.to_vec();
        if unread.is_empty() {
            let is_ordinary = |target: &&String| !target.starts_with('.') && !target.contains('%');
            unread.extend(self.targets().find(is_ordinary).cloned());
        }
        let mut wanted = Wanted::default();
        wanted.words.extend(self.common_words.iter().cloned());
        while let Some(name) = unread.pop() {
            if wanted.targets.len() >= MAX_TARGETS || !wanted.targets.insert(name.clone()) {
                continue;
            }
            for rule in &self.rules {
                let mut targets = rule.targets.iter();
                let Some(stem) = targets.find_map(|target| matched_stem(target, &name)) else {
                    continue;
                };
                let prerequisites = rule.prerequisites.iter();
                unread.extend(prerequisites.map(|path| path.replacen('%', stem, 1)));
                let recipe_words = rule.recipe_words.iter();
                wanted
                    .words
                    .extend(recipe_words.map(|word| word.replace("$@", &name)));
            }
        }
        wanted
    }
}

/// Returns what the `%` of `target` stands for in `name`, if the target matches. It is empty for a plain target.
fn matched_stem<'n>(target: &str, name: &'n str) -> Option<&'n str> {
    match target.split_once('%') {
        // A rule that matches anything would also match its own prerequisites.
        Some(("", "")) if name.contains('.') => None,
        Some((start, end)) => name.strip_prefix(start)?.strip_suffix(end),
        None if target == name => Some(""),
        None => None,
    }
}

fn expanded_words(text: &str, variables: &BTreeMap<&str, String>) -> Vec<String> {
    let mut text = text.to_owned();
    let mut added_bytes = 0;
    for _ in 0..MAX_EXPANSIONS {
        let value_of = |groups: &Captures<'_>| match variables.get(&groups[1]) {
            Some(value) if added_bytes < MAX_EXPANDED_BYTES => {
                added_bytes += value.len();
                value.trim()
            }
            _ => "",
        };
        text = VARIABLE.replace_all(&text, value_of).into_owned();
    }
    let words = paths_in(&text);
    let without_mark = |word: &String| word.trim_start_matches(['@', ':']).to_owned();
    words.iter().map(without_mark).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_rules_of_the_goals_are_followed() {
        let text = "OBJECTS = a.o \\\n b.o\nLOOP = $(LOOP) $(LOOP)\n.PHONY: all\nall: one\n\
                    one: $(OBJECTS) $(LOOP)\n%Test: %.o\n\tcat in.txt\n";
        let makefile = Makefile::read(&File {
            path: "Makefile".into(),
            bytes: text.into(),
        });
        let wanted = |line| makefile.wanted_for(&MakeCall::all_in(line)[0].goals);
        let by_default = wanted("make -j 2 CC=gcc && ./one").targets;
        assert!(by_default.contains("a.o") && by_default.contains("b.o"));
        let for_test = wanted("make -s sumTest");
        assert_eq!(Vec::from_iter(for_test.targets), ["sum.o", "sumTest"]);
        assert!(for_test.words.contains("in.txt"));
    }
}
