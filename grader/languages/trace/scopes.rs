//! The variables that a step can show, at one point of a walk through a source.

/// A step shows at most this many variables. Those of the innermost scopes come first.
const MAX_SHOWN: usize = 12;

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    /// The code that hands its value to the runtime.
    pub code: String,
    /// Whether it may be looked at only after the program has named it.
    pub is_late: bool,
    /// Whether it starts with no value.
    pub is_unset: bool,
}

#[derive(Default)]
struct Scope {
    is_function: bool,
    declared: Vec<Variable>,
    /// These are late, or are declared outside the function. They are shown because the program has named them.
    named: Vec<Variable>,
}

/// The scopes that are open, the outermost first.
#[derive(Default)]
pub struct Scopes(Vec<Scope>);

impl Scopes {
    pub fn open(&mut self) {
        self.0.push(Scope::default());
    }

    pub fn open_function(&mut self) {
        self.0.push(Scope {
            is_function: true,
            ..Scope::default()
        });
    }

    pub fn close(&mut self) {
        self.0.pop();
    }

    /// The index of the innermost function's scope.
    fn function(&self) -> Option<usize> {
        self.0.iter().rposition(|scope| scope.is_function)
    }

    pub fn is_in_function(&self) -> bool {
        self.function().is_some()
    }

    pub fn declare(&mut self, variable: Variable) {
        if let Some(scope) = self.0.last_mut() {
            scope.named.retain(|named| named.name != variable.name);
            scope.declared.push(variable);
        }
    }

    /// Notes that the program names a variable here, and returns that variable if it is known.
    pub fn name(&mut self, name: &str) -> Option<Variable> {
        let (depth, variable) = self.0.iter().enumerate().rev().find_map(|(depth, scope)| {
            let variable = scope.declared.iter().rfind(|known| known.name == name)?;
            Some((depth, variable.clone()))
        })?;
        if variable.is_late {
            self.show_here(variable.clone());
        } else if let Some(function) = self.function()
            && depth < function
        {
            self.0[function].named.push(variable.clone());
        }
        Some(variable)
    }

    /// Shows `variable` up to the end of the innermost scope.
    pub fn show_here(&mut self, variable: Variable) {
        if let Some(scope) = self.0.last_mut() {
            scope.named.push(variable);
        }
    }

    /// The code for each variable that a step here shows.
    pub fn shown_code(&self) -> String {
        let mut taken_names = Vec::new();
        let mut codes = Vec::new();
        for scope in self.0[self.function().unwrap_or(0)..].iter().rev() {
            let ready = scope.declared.iter().rev().filter(|known| !known.is_late);
            for variable in ready.chain(scope.named.iter().rev()) {
                if !taken_names.contains(&&variable.name) {
                    taken_names.push(&variable.name);
                    codes.push(variable.code.as_str());
                }
            }
            // A late variable hides an outer one of its name, even before it is shown itself.
            taken_names.extend(scope.declared.iter().map(|known| &known.name));
        }
        codes.truncate(MAX_SHOWN);
        codes.concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn variable(name: &str) -> Variable {
        Variable {
            name: name.into(),
            code: name.into(),
            is_late: false,
            is_unset: false,
        }
    }

    #[test]
    fn a_global_is_shown_once_the_function_names_it() {
        let mut scopes = Scopes::default();
        scopes.open();
        scopes.declare(variable("g"));
        scopes.open_function();
        scopes.declare(variable("a"));
        assert_eq!(scopes.shown_code(), "a");
        scopes.open();
        scopes.name("g");
        scopes.close();
        assert_eq!(scopes.shown_code(), "ag");
    }

    #[test]
    fn a_late_variable_is_shown_only_in_the_block_that_names_it() {
        let mut scopes = Scopes::default();
        scopes.open_function();
        scopes.declare(Variable {
            is_late: true,
            ..variable("a")
        });
        scopes.open();
        assert_eq!(scopes.shown_code(), "");
        scopes.name("a");
        assert_eq!(scopes.shown_code(), "a");
        scopes.close();
        assert_eq!(scopes.shown_code(), "");
    }
}
