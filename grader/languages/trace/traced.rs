//! Making the traced copy of a whole source.

use super::probe::Probe;
use super::walk::Walk;
use crate::languages::embedded;
use crate::languages::manifest::{Pattern, Tracing};
use crate::languages::source::Source;
use crate::languages::syntax::{self, Syntax};
use crate::support::text::{Edits, decode, edited, unmarked};

/// Larger files are not traced, so that no source can make the extra build slow.
const MAX_NODES: usize = 20_000;
/// Each file gets its own copy of the manifest's `definitions`, under this name and the file's index.
const DEFINED_NAME: &str = "FairdiceTrace";

/// Which statements are steps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Everything,
    /// The statements outside functions stay as they are, for a runtime that must still recognise them.
    Functions,
}

pub struct Traced {
    pub source: Source,
    /// The runtime names a probe by its index here.
    pub probes: Vec<Probe>,
}

impl Traced {
    /// Traces the student's files among `paths`. Returns `None` if no true trace can be made of them.
    pub fn of(source: &Source, paths: &[String], reach: Reach) -> Option<Self> {
        let tracing = source.language.tracing()?;
        let syntax = source.language.syntax()?;
        let mut traced = Self {
            source: source.clone(),
            probes: Vec::new(),
        };
        for (index, file) in source.files.iter().enumerate() {
            if Pattern::finds(tracing.concurrent.as_ref(), &decode(&file.bytes)) {
                return None;
            }
            if source.is_own(file) && paths.contains(&file.path) {
                traced.add_probes(index, syntax, tracing, reach);
            }
        }
        if traced.probes.is_empty() {
            return None;
        }
        Some(traced)
    }

    /// Adds probes to the file with this `index`. A file that cannot be read in full stays as it is.
    fn add_probes(&mut self, index: usize, syntax: &Syntax, tracing: &Tracing, reach: Reach) {
        let bytes = unmarked(&self.source.files[index].bytes).into_owned();
        let Some(tree) = syntax.parse(&bytes) else {
            return;
        };
        let root = tree.root_node();
        let (_, is_within_limits) = syntax::descendants(root);
        if root.has_error() || root.descendant_count() >= MAX_NODES || !is_within_limits {
            return;
        }
        let matches = syntax.trace().run(root, &bytes);
        if !matches.is_complete {
            return;
        }

        let mut edits = Edits::new();
        if let Some(declarations) = tracing.declarations.as_deref().and_then(embedded::text) {
            // The leading includes stay in front, so that they can still be precompiled.
            let first = syntax::children(root).into_iter().next();
            let start = first.map_or(0, |first| first.start_byte().min(bytes.len()));
            edits.push((start..start, format!("\n{declarations}").into()));
        }
        let mut walk = Walk::new(index, &bytes, tracing, &matches, &mut self.probes);
        if reach == Reach::Functions {
            walk.leave_top_level_alone();
        }
        edits.extend(walk.through(root));
        if let Some(definitions) = tracing.definitions.as_deref().and_then(embedded::text) {
            let renamed = definitions.replace(DEFINED_NAME, &format!("{DEFINED_NAME}{index}"));
            edits.push((bytes.len()..bytes.len(), format!("\n{renamed}").into()));
        }
        self.source.files[index].bytes = edited(&bytes, edits);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::languages::of_path;
    use crate::languages::trace::StepKind;
    use crate::model::File;

    fn traced(path: &str, text: &str) -> Option<Traced> {
        let file = File {
            path: path.into(),
            bytes: text.into(),
        };
        let source = Source::new(of_path(path).unwrap(), vec![file]);
        Traced::of(&source, &[path.into()], Reach::Everything)
    }

    #[test]
    fn each_language_has_the_same_steps_and_still_parses() {
        let braces = "{\nint s = 0;\nwhile (n > 0)\nif (n > 1)\ns += n;\nreturn s; }";
        let programs = [
            ("a.c", format!("int f(int n) {braces}")),
            ("A.java", format!("class A {{ int f(int n) {braces} }}")),
            (
                "a.js",
                format!("function f(n) {}", braces.replace("int", "let")),
            ),
            (
                "a.py",
                "def f(n):\n s = 0\n while n > 0:\n  if n > 1:\n   s += n\n return s".into(),
            ),
        ];
        let wanted = [
            (1, StepKind::Call),
            (2, StepKind::Statement),
            (3, StepKind::Loop),
            (4, StepKind::Test),
            (5, StepKind::Statement),
            (6, StepKind::Jump),
        ];
        for (path, text) in programs {
            let Traced { source, probes } = traced(path, &text).unwrap();
            let steps = probes.iter().map(|probe| (probe.line, probe.kind));
            assert_eq!(steps.collect::<Vec<_>>(), wanted, "{path}");
            // The grammar of C cannot read the macros of the runtime.
            if path != "a.c" {
                let syntax = source.language.syntax().unwrap();
                let tree = syntax.parse(&source.main().bytes).unwrap();
                assert!(!tree.root_node().has_error(), "{path}");
            }
        }
    }

    #[test]
    fn the_runtimes_for_traces_and_for_calls_fit_in_one_source() {
        // These are functions and macros with arguments. A local variable may have its name in both.
        let callable = crate::support::text::pattern(r"(?i)\bfairdice_\w+\(");
        let traces = concat!(
            include_str!("../c/runtime/trace.h"),
            include_str!("../c/runtime/trace.hpp")
        );
        let calls = concat!(
            include_str!("../c/runtime/calls.h"),
            include_str!("../c/runtime/calls.hpp")
        );
        let names = callable.find_iter(traces).map(|name| name.as_str());
        let shared: Vec<_> = names.filter(|name| calls.contains(name)).collect();
        assert!(shared.is_empty(), "{shared:?}");
    }

    #[test]
    fn a_semicolon_in_python_is_not_doubled() {
        let text = "a = 1; b = 2 ;\nif a: del b;  # Gone.\ndef f(): a = 3; return a;\n";
        let Traced { source, probes } = traced("a.py", text).unwrap();
        assert_eq!(probes.len(), 7);
        let copy = decode(&source.main().bytes).replace(' ', "");
        assert!(!copy.contains(";;"), "{copy}");
    }

    #[test]
    fn the_first_value_of_a_static_variable_is_no_step() {
        let text = "void f() {\nstatic int a = 0;\nconst static int b = 1;\nint statics = a;\n}";
        for path in ["a.c", "a.cpp"] {
            let Traced { source, probes } = traced(path, text).unwrap();
            let lines: Vec<_> = probes.iter().map(|probe| probe.line).collect();
            assert_eq!(lines, [1, 4], "{path}");
            assert!(decode(&source.main().bytes).contains("FAIRDICE_TRACED_VALUE(a)"));
        }
    }

    #[test]
    fn a_program_with_threads_or_that_cannot_be_parsed_has_no_trace() {
        assert!(traced("a.py", "import threading\nx = 1\n").is_none());
        assert!(traced("a.py", "x = 1\nif (:\n").is_none());
    }
}
