//! Works out which file defines each name that another file uses.

use std::collections::{BTreeMap, BTreeSet};

use crate::reading::{Module, Path};

/// For each file, the other files that it uses, with the names that it takes from each.
pub type Arrows = BTreeMap<String, BTreeMap<String, BTreeSet<String>>>;

/// What a name stands for.
enum Meaning {
    Module(Path),
    Item { file: String, name: String },
}

/// A chain of imports that is longer than this goes round in a circle itself, as two `use ...::*` lines can.
const LONGEST_CHAIN: usize = 6;

/// Every module, by its path from the top of the crate.
struct Modules(BTreeMap<Path, Module>);

impl Modules {
    /// What `path` means in the module `place`. The path of another crate's item means nothing here.
    fn follow(&self, place: &[String], path: &[String], chain: usize) -> Option<Meaning> {
        let mut place = place.to_vec();
        for word in path {
            match word.as_str() {
                "self" => {}
                "crate" => place.clear(),
                "super" => drop(place.pop()),
                name => match self.look_up(&place, name, chain)? {
                    Meaning::Module(inner) => place = inner,
                    item => return Some(item),
                },
            }
        }
        Some(Meaning::Module(place))
    }

    /// What one name means in the module `place`, which may define it or only import it.
    fn look_up(&self, place: &[String], name: &str, chain: usize) -> Option<Meaning> {
        let child = [place, &[name.to_owned()]].concat();
        if self.0.contains_key(&child) {
            return Some(Meaning::Module(child));
        }
        let module = self.0.get(place)?;
        if module.definitions.contains(name) {
            return Some(Meaning::Item {
                file: module.file.clone(),
                name: name.to_owned(),
            });
        }
        if chain == LONGEST_CHAIN {
            return None;
        }
        if let Some(import) = module.imports.iter().find(|import| import.name == name) {
            return self.follow(place, &import.path, chain + 1);
        }
        for glob in module.imports.iter().filter(|import| import.name == "*") {
            let path = [&glob.path[..], &[name.to_owned()]].concat();
            if let Some(meaning) = self.follow(place, &path, chain + 1) {
                return Some(meaning);
            }
        }
        None
    }
}

/// Finds what each file uses. `sources` has each file's path below `grader/`, and its text.
pub fn arrows(sources: &[(String, String)]) -> Arrows {
    let mut modules = Modules(BTreeMap::new());
    for (file, text) in sources {
        let name = file.trim_end_matches("/mod.rs").trim_end_matches(".rs");
        let place = name.split('/').map(str::to_owned).collect();
        modules.0.insert(place, Module::read(file, text));
    }

    let mut arrows = Arrows::new();
    for (place, module) in &modules.0 {
        let used_files = arrows.entry(module.file.clone()).or_default();
        for path in module.used_paths() {
            if let Some(Meaning::Item { file, name }) = modules.follow(place, path, 0)
                && file != module.file
            {
                used_files.entry(file).or_default().insert(name);
            }
        }
    }
    arrows
}
