//! The handout's rules on the source. A rule is broken only where the syntax tree shows that for certain.

mod gather;
mod names;
mod outline;
mod reader;

pub use self::gather::outline_of;
use self::outline::{Holder, Outline, Store};
use crate::model::Mistake;

/// An array or a loop up to this size cannot hold every roll.
const SMALL: u64 = 100;

/// Whether a size or a loop's bound is above `SMALL`, or is not known.
fn may_be_large(size: Option<u64>) -> bool {
    size.is_none_or(|size| size > SMALL)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    CountsInArray,
    RollsNotStored,
    ArrayParameter,
}

impl Rule {
    pub fn words(self) -> &'static str {
        match self {
            Self::CountsInArray => "the counts live in an array",
            Self::RollsNotStored => "the single rolls are not stored",
            Self::ArrayParameter => "at least one function takes an array",
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Ruling {
    Kept,
    Broken(Mistake),
    Undecided(&'static str),
}

impl Outline {
    pub fn ruling(&self, rule: Rule) -> Ruling {
        let ruling = match rule {
            Rule::CountsInArray => self.counts_in_array(),
            Rule::RollsNotStored => self.rolls_not_stored(),
            Rule::ArrayParameter => self.array_parameter(),
        };
        match ruling {
            Ruling::Broken(_) if self.is_obscure => {
                Ruling::Undecided("macros or unusual syntax hide part of the source")
            }
            ruling => ruling,
        }
    }

    pub fn is_all_in_main(&self) -> bool {
        self.functions <= 1
    }

    fn declares(&self, holder: Holder) -> bool {
        self.variables
            .iter()
            .any(|variable| variable.holder == holder)
    }

    fn counts_in_array(&self) -> Ruling {
        let has_array =
            self.declares(Holder::Array) || self.declares(Holder::Vector) || self.allocates;
        let has_other_container = self.declares(Holder::Container);
        if has_array && self.counts_by_index && !has_other_container {
            return Ruling::Kept;
        }
        if has_array {
            return Ruling::Undecided(
                "there is an array, but it is not clear that it holds the counts",
            );
        }
        let found = if has_other_container {
            "only other containers"
        } else {
            "none"
        };
        let hint = format!(
            "The handout wants the counts kept in an array, and your source declares {found}."
        );
        Ruling::Broken(Mistake::new("counts-not-in-an-array", hint))
    }

    /// Whether the array that `store` writes to may be large enough to hold every roll.
    fn may_have_room(&self, store: &Store) -> bool {
        let named_so: Vec<_> = self
            .variables
            .iter()
            .filter(|variable| variable.name == store.target && variable.holder != Holder::Plain)
            .collect();
        if !named_so.is_empty() {
            return named_so.iter().any(|variable| may_be_large(variable.size));
        }
        // The target is a parameter, so it may be any of the program's arrays.
        let mut arrays = self
            .variables
            .iter()
            .filter(|variable| variable.holder == Holder::Array);
        self.allocates || arrays.any(|array| may_be_large(array.size))
    }

    fn rolls_not_stored(&self) -> Ruling {
        let mut ruling = Ruling::Kept;
        for store in &self.stores {
            let has_room = store.appends || self.may_have_room(store);
            if !may_be_large(store.loop_bound) || !has_room {
                continue;
            }
            // A container that is emptied or made anew for each roll holds just that roll.
            if store.appends && (self.clears || !store.is_in_outermost_loop) {
                ruling = Ruling::Undecided(
                    "rolls are added to a container that may hold only one throw",
                );
                continue;
            }
            let hint = format!(
                "The handout says not to store the single rolls: count each as it is made. In {}, every roll is stored:\n    {}",
                store.place, store.place.text
            );
            return Ruling::Broken(Mistake::new("rolls-stored", hint));
        }
        ruling
    }

    fn array_parameter(&self) -> Ruling {
        let takes = |wanted: Holder| self.parameters.contains(&wanted);
        if takes(Holder::Array) || takes(Holder::Vector) {
            Ruling::Kept
        } else if takes(Holder::Unknown) {
            Ruling::Undecided("a function takes a pointer or a type that may hold an array")
        } else {
            let hint = "The handout wants at least one function that takes an array as a parameter, such as one that prints the counts. None of yours does.";
            Ruling::Broken(Mistake::new("no-array-parameter", hint))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::languages;
    use crate::model::File;

    /// A letter for each rule: kept, broken or undecided.
    fn rulings(text: &str) -> String {
        let source = languages::named("c++").unwrap().gather(
            &File {
                path: "a.cpp".into(),
                bytes: text.into(),
            },
            &[],
        );
        let outline = outline_of(&source).unwrap();
        let letter = |rule| match outline.ruling(rule) {
            Ruling::Kept => 'k',
            Ruling::Broken(_) => 'b',
            Ruling::Undecided(_) => 'u',
        };
        [
            Rule::CountsInArray,
            Rule::RollsNotStored,
            Rule::ArrayParameter,
        ]
        .map(letter)
        .iter()
        .collect()
    }

    #[test]
    fn right_styles_keep_every_rule() {
        for text in [
            "void f(int c[], int n) { while (n--) c[rand() % 6 + rand() % 6]++; } int main() { int c[11]; }",
            "void f(int *c) { *(c + rand() % 11) += 1; } int main() { int *c = new int[13]; }",
            "typedef std::array<int, 13> T; void f(T &c) { int s = d(g); c.at(s) = c.at(s) + 1; } int main() { T c; }",
            "#define N 2\nvoid f(int (&c)[13]) { int d[N]; for (int j = 0; j < N; j++) d[j] = rand(); ++c[d[0] + d[1]]; } int main() { int c[13]; }",
            "void f(int c[]) { for (int i = 0; i < n; i++) { int s = rand(); c[s]++; } } int main() { int c[30000]; for (int i = 0; i < 30000; i++) c[i] = 0; }",
        ] {
            assert_eq!(rulings(text), "kkk", "{text}");
        }
    }

    #[test]
    fn comments_and_strings_do_not_count() {
        assert_eq!(
            rulings(
                "// void f(int c[]) { c[s]++; }\nint main(int argc, char *argv[]) { char t[] = \"int c[13]\"; int twos = rand(); }"
            ),
            "bkb"
        );
    }

    #[test]
    fn stored_rolls_are_found_through_functions_and_variables() {
        let count = "void f(int c[]) { c[1]++; } int die() { return rand() % 6; }";
        for rest in [
            "int main() { int r[30000]; for (int i = 0; i < n; i++) { int s = die() + die(); r[i] = s; } }",
            "void g(int r[], int n) { for (int i = 0; i < n; i++) r[i] = die(); } int main() { int all[n]; }",
            "int main() { vector<int> r; for (int i = 0; i < n; i++) r.push_back(die()); }",
            "int main() { int *r = (int *)malloc(n); int i = 0; while (i < n) r[i++] = die(); }",
        ] {
            assert_eq!(rulings(&format!("{count} {rest}")), "kbk", "{rest}");
        }
    }

    #[test]
    fn an_unclear_source_never_breaks_a_rule() {
        assert_eq!(
            rulings("#define DECLARE(x) int x[13]\nint main() { DECLARE(c); }"),
            "uku"
        );
        assert_eq!(
            rulings("template <class T> void f(T &c) { c[rand()]++; } int main() { int c[13]; }"),
            "kku"
        );
    }
}
