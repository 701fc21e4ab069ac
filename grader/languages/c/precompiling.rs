//! What may be precompiled for one file of a build, without changing what compiles or what the program does.

use super::flags::for_headers;
use super::flavour::Flavour;
use super::framework::is_frameworks_own;
use super::header_maker::{Header, HeaderSource, Instantiation};
use super::header_plan::Contents;
use super::headers::{Prospect, Request};
use super::input::CompilerInput;
use super::linking::Linking;
use super::opening::{self, OtherHeader};
use super::runner::Runner;
use super::source::Unit;
use super::specialising::reaches_into_library;
use super::tools::Tools;
use super::workspace::files_around;
use super::{Dialect, instances};
use crate::languages::{Source, is_companion};
use crate::model::File;
use crate::support::paths::file_name;

/// A traced source has this text after its includes. It specialises only templates of ours.
const TRACE_DECLARATIONS: &[u8] = include_bytes!("runtime/trace.hpp");

/// Tells the toolchain's headers what each file of a class's `source` could take from one.
pub fn announce(tools: &Tools<'_>, source: &Source) {
    let unit = tools.unit(source);
    let input = tools.first_input(source);
    if !may_use_headers(&unit) {
        // A class in which no source can use a header is still a class.
        tools.headers.announce(Contents::default());
        return;
    }
    for index in unit.compiled_indices() {
        tools.headers.announce(contents_of(&unit, &input, index));
    }
}

fn may_use_headers(unit: &Unit<'_>) -> bool {
    unit.dialect == Dialect::Cxx && !unit.own_files().any(may_change_instances)
}

/// Whether the author's files leave the library's containers as they are.
fn author_allows_instances(unit: &Unit<'_>) -> bool {
    // A supplied header can be included by `<name>`, and is then not among the program's files.
    let supplied_headers = unit.supplied.iter().filter(|file| is_companion(&file.path));
    let mut files = unit.files.iter().chain(supplied_headers);
    !files.any(may_change_instances)
}

fn may_change_instances(file: &File) -> bool {
    !is_frameworks_own(&file.path) && reaches_into_library(&without_trace_declarations(&file.bytes))
}

fn without_trace_declarations(text: &[u8]) -> Vec<u8> {
    let mut windows = text.windows(TRACE_DECLARATIONS.len());
    let mut rest = text.to_vec();
    if let Some(start) = windows.position(|window| window == TRACE_DECLARATIONS) {
        rest.drain(start..start + TRACE_DECLARATIONS.len());
    }
    rest
}

/// All that file `index` could take from a precompiled header.
fn contents_of(unit: &Unit<'_>, input: &CompilerInput, index: usize) -> Contents {
    let mut contents = Contents::without_instances(opening::standard_headers(unit, input, index));
    let compiled = unit.compiled_indices();
    for (other, text) in input.files.iter().enumerate() {
        let may_be_included = !compiled.contains(&other) && unit.is_own(&unit.files[other]);
        if other == index || may_be_included {
            contents.instances.extend(instances::named_in(text));
        }
    }
    contents
}

/// One build that looks for precompiled headers.
pub struct Precompiling<'a, 't> {
    pub tools: &'a Tools<'t>,
    pub unit: Unit<'a>,
    pub input: &'a CompilerInput,
    pub flavour: Flavour,
    pub runner: Option<&'a Runner>,
    /// The flags that the build's files are compiled with.
    pub flags: &'a [String],
    pub linking: &'a Linking,
}

impl Precompiling<'_, '_> {
    /// The header to put before file `index`, and before no other file.
    pub fn header_for(&self, index: usize) -> Option<Header> {
        if !may_use_headers(&self.unit) {
            return None;
        }
        let tools = self.tools;
        let has_usual_flags =
            for_headers(self.flags) == for_headers(&tools.flags.of(Flavour::default()));
        let prospect = if has_usual_flags {
            Prospect::Sure
        } else {
            Prospect::Unsure
        };
        if let Some(text) = self.framework_header(index) {
            let maker = tools.header_maker(self.flags, self.linking);
            let source = HeaderSource::of_text(text);
            return tools.headers.get(&maker, &source, prospect);
        }

        let contents = contents_of(&self.unit, self.input, index);
        if contents.includes.saving() == 0 {
            return None;
        }
        let maker = tools.header_maker(self.flags, self.linking);
        // An optimised build would inline what it no longer has, and so be slower than the plain one.
        let shares_instances = has_usual_flags
            && tools.flags.is_unoptimised()
            && !tools.flags.has_sanitizer()
            && !matches!(maker.instantiation, Instantiation::InEachBuild)
            && author_allows_instances(&self.unit);
        // One student would wait too long for a header for each of their files.
        let may_make = index == 0 || tools.headers.is_for_class();
        tools.headers.best_for(&Request {
            maker: &maker,
            contents,
            prospect: if may_make { prospect } else { Prospect::None },
            shares_instances,
        })
    }

    /// The text of the test framework's header, if file `index` includes just that before all but standard headers.
    fn framework_header(&self, index: usize) -> Option<&str> {
        let runner = self.runner?;
        // The macros of a prelude would come after the framework, and not before it.
        if self.input.is_bridged() || self.flavour.narrow_rand {
            return None;
        }
        let header = opening::first_other_header(&self.unit, self.input, index)?;
        if self.text_of(index, &header)? != runner.header_text.as_bytes() {
            return None;
        }
        Some(&runner.header_text)
    }

    /// A text that does what `header` does in file `index`, if it is sure which file that leads to.
    fn text_of(&self, index: usize, header: &OtherHeader) -> Option<Vec<u8>> {
        if let Some(included) = opening::file_of(&self.unit, index, header) {
            return Some(self.input.files[included].clone());
        }
        let is_namesake = |path: &String| file_name(path) == file_name(&header.name);
        let mut supplied = self.unit.supplied.iter();
        let may_be_a_copy = supplied.any(|file| is_namesake(&file.path))
            || header.is_quoted && files_around(&self.unit).keys().any(is_namesake);
        if may_be_a_copy {
            return None;
        }
        Some(format!("#include <{}>", header.name).into_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::languages::c::source::gather;
    use crate::languages::trace::{Reach, Traced};

    fn may_change_instances_when_traced(code: &str) -> bool {
        let file = File {
            path: "main.cpp".into(),
            bytes: format!("#include <map>\n{code}\nint main() {{ int n = 1; }}\n").into(),
        };
        let source = gather(Dialect::Cxx, &file, &[]);
        let traced = Traced::of(&source, &[file.path], Reach::Everything).unwrap();
        may_change_instances(traced.source.main())
    }

    #[test]
    fn a_trace_keeps_its_header_unless_the_students_own_code_forbids_it() {
        assert!(!may_change_instances_when_traced("using namespace std;"));
        assert!(may_change_instances_when_traced("namespace std { int n; }"));
    }
}
