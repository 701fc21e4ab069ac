//! A source's macros: what each stands for, and where it is used.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Construct, Place};

/// Expanding stops here, so that no source can make it slow.
pub const MAX_EXPANSIONS: usize = 100_000;

/// A construct that a macro brings to the place of its use.
pub struct Expansion {
    pub construct: Construct,
    pub place: Place,
    /// The number of the innermost function around that place.
    pub function: Option<usize>,
}

#[derive(Default)]
pub struct Macros {
    /// The constructs in each macro's body, by the macro's name. Each name in a body is among them as a call.
    bodies: BTreeMap<String, Vec<Construct>>,
    /// The first place of each name, for each function and for the code outside all functions.
    uses: BTreeMap<Option<usize>, BTreeMap<String, Place>>,
}

impl Macros {
    pub fn define(&mut self, name: String, constructs: &[Construct]) {
        let body = self.bodies.entry(name).or_default();
        body.extend_from_slice(constructs);
    }

    /// Records a name of any kind, since a macro may be defined in a file that is read later.
    pub fn note_use(
        &mut self,
        name: String,
        function: Option<usize>,
        place: impl FnOnce() -> Place,
    ) {
        let names = self.uses.entry(function).or_default();
        names.entry(name).or_insert_with(place);
    }

    /// Returns what the macros that are used bring in. A macro is expanded once for each function.
    pub fn expansions(&self) -> Vec<Expansion> {
        let mut expansions = Vec::new();
        for (&function, names) in &self.uses {
            let mut expanded = BTreeSet::new();
            for (name, place) in names {
                for construct in self.expand(name, &mut expanded) {
                    if expansions.len() == MAX_EXPANSIONS {
                        return expansions;
                    }
                    expansions.push(Expansion {
                        construct: construct.clone(),
                        place: place.clone(),
                        function,
                    });
                }
            }
        }
        expansions
    }

    /// Returns the constructs of the macro `name` and of those that it uses, but for the macros already `expanded`.
    fn expand<'m>(&'m self, name: &'m str, expanded: &mut BTreeSet<&'m str>) -> Vec<&'m Construct> {
        let mut constructs = Vec::new();
        let mut waiting = vec![name];
        while let Some(name) = waiting.pop() {
            let Some(body) = self.bodies.get(name) else {
                continue;
            };
            if !expanded.insert(name) {
                continue;
            }
            for construct in body {
                if let Construct::Call(inner) = construct {
                    waiting.push(inner);
                }
                constructs.push(construct);
            }
        }
        constructs
    }
}
