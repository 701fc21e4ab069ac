//! What a source includes before anything that could change what a header declares.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::Dialect;
use super::includes::Includes;
use super::input::CompilerInput;
use super::source::Unit;
use super::tokens::{self, Kind};
use crate::support::paths::file_name;

/// A line of an include guard. A name that starts with an underscore could be the guard of a system's header.
static GUARD: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"[A-Za-z]\w*_(?i:h|hh|hpp|hxx)(?:_*|_INCLUDED)";
    Regex::new(&format!(r"^#\s*(ifndef|define)\s+({name})\s*(?://.*)?$")).expect("a valid pattern")
});

/// An `#include` of a header that is not a standard one.
#[derive(Debug, PartialEq, Eq)]
pub struct OtherHeader {
    pub name: String,
    pub is_quoted: bool,
}

/// The first lines of one file.
#[derive(Default)]
struct Opening {
    includes: Includes,
    /// The header that the file goes on with, if it goes on with one.
    next: Option<OtherHeader>,
}

/// The standard headers that file `index` starts with. If it goes on with another of the program's files,
/// those that this file starts with count too.
pub fn standard_headers(unit: &Unit<'_>, input: &CompilerInput, mut index: usize) -> Includes {
    let mut includes = Includes::default();
    // C's headers compile faster than a precompiled one loads.
    if unit.dialect == Dialect::C {
        return includes;
    }
    let mut reader = Reader::of(unit);
    let mut files_read = Vec::new();
    while !files_read.contains(&index) {
        files_read.push(index);
        let opening = reader.read(&input.files[index]);
        includes = includes.union(opening.includes);
        let Some(next) = opening.next.and_then(|next| file_of(unit, index, &next)) else {
            break;
        };
        index = next;
    }
    includes
}

/// The first header of file `index` that is not a standard one, if only standard ones come before it.
pub fn first_other_header(
    unit: &Unit<'_>,
    input: &CompilerInput,
    index: usize,
) -> Option<OtherHeader> {
    Reader::of(unit).read(&input.files[index]).next
}

/// The index of the program's file that `header` leads to from file `index`.
pub fn file_of(unit: &Unit<'_>, index: usize, header: &OtherHeader) -> Option<usize> {
    if !header.is_quoted {
        return None;
    }
    unit.file_beside(index, &header.name)
}

/// Reads the openings of files that include one another.
#[derive(Default)]
struct Reader<'a> {
    /// What a trial has before its first line. It declares only names of ours.
    probe_declarations: &'a [u8],
    /// The names of the program's files. In quotes, such a name hides the standard header that it is spelt like.
    file_names: Vec<String>,
    /// The include guards that have been defined so far.
    guards: Vec<Vec<u8>>,
}

impl Reader<'_> {
    fn of(unit: &Unit<'_>) -> Self {
        let mut reader = Self::default();
        let names = unit.files.iter().map(|file| file_name(&file.path));
        reader.file_names.extend(names.map(str::to_owned));
        if let Some(editing) = unit.language.editing() {
            reader.probe_declarations = editing.probe_declarations.as_bytes();
        }
        reader
    }

    fn read(&mut self, text: &[u8]) -> Opening {
        let mut opening = Opening::default();
        let mut skipped_until = 0;
        for token in tokens::tokens(text) {
            if token.kind == Kind::Comment || token.span.start < skipped_until {
                continue;
            }
            if let Some((name, is_quoted)) = token.header() {
                let is_programs_own = is_quoted && self.file_names.contains(&name);
                let (Some(header), false) = (Includes::of_standard(&name), is_programs_own) else {
                    opening.next = Some(OtherHeader { name, is_quoted });
                    break;
                };
                opening.includes = opening.includes.union(header);
            } else if let Some(length) = self.harmless_start(&text[token.span.start..]) {
                skipped_until = token.span.start + length;
            } else {
                break;
            }
        }
        opening
    }

    /// The length of what `rest` starts with, if that means nothing to a standard header.
    fn harmless_start(&mut self, rest: &[u8]) -> Option<usize> {
        if !self.probe_declarations.is_empty() && rest.starts_with(self.probe_declarations) {
            return Some(self.probe_declarations.len());
        }
        let line = rest.split(|&byte| byte == b'\n').next()?;
        let goes_on = line.contains(&b'\\') || line.windows(2).any(|pair| pair == b"/*");
        if goes_on || !(is_idle_directive(line) || self.enters_guard(line)) {
            return None;
        }
        Some(line.len())
    }

    /// Whether `line` is a line of an include guard that lets the rest of its file be read.
    fn enters_guard(&mut self, line: &[u8]) -> bool {
        let Some(found) = GUARD.captures(line.trim_ascii_end()) else {
            return false;
        };
        let name = found[2].to_vec();
        // A guard that was copied from another header hides all of this one.
        if self.guards.contains(&name) {
            return false;
        }
        if &found[1] == b"define" {
            self.guards.push(name);
        }
        true
    }
}

/// Whether `line` is `#pragma once`, or only silences Visual Studio's warnings, as many first lines do.
fn is_idle_directive(line: &[u8]) -> bool {
    let code = tokens::code(line);
    let [hash, directive, name, ..] = &code[..] else {
        return false;
    };
    let is_once = directive.is("pragma") && name.is("once");
    let silences = directive.is("pragma") && name.is("warning")
        || directive.is("define") && name.text.starts_with(b"_CRT_SECURE_NO_");
    // On Windows a silencer may mean something to the headers.
    hash.is("#") && (is_once || silences && !cfg!(windows))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::languages::c::source::gather;
    use crate::model::File;

    /// The standard headers that `main` starts with, beside the headers `a.h` and `b.h`.
    fn leading_with(main: &str, headers: [&str; 2]) -> Includes {
        let file = |path: &str, text: &str| File {
            path: path.into(),
            bytes: text.into(),
        };
        let others = [file("a.h", headers[0]), file("b.h", headers[1])];
        let source = gather(Dialect::Cxx, &file("main.cpp", main), &others);
        let unit = Unit {
            source: &source,
            dialect: Dialect::Cxx,
        };
        standard_headers(&unit, &CompilerInput::plain(&unit), 0)
    }

    fn leading(main: &str) -> Includes {
        leading_with(main, ["", ""])
    }

    #[test]
    fn a_file_of_the_programs_hides_the_standard_header_of_its_name() {
        let main = File {
            path: "main.cpp".into(),
            bytes: "#include \"vector\"\n#include \"map\"\n".into(),
        };
        let own_map = File {
            path: "map".into(),
            bytes: "// This is not the standard one.\n".into(),
        };
        let source = gather(Dialect::Cxx, &main, &[own_map]);
        let unit = Unit {
            source: &source,
            dialect: Dialect::Cxx,
        };
        let headers = standard_headers(&unit, &CompilerInput::plain(&unit), 0);
        assert_eq!(headers, leading("#include <vector>\n"));
    }

    #[test]
    fn the_set_ends_at_anything_that_could_change_a_header() {
        for (source, wanted) in [
            (
                "// a\n#include <vector>\n/* b */ #include<iostream>\n#define N 1\n#include <map>\n",
                "iostream vector",
            ),
            (
                "#include <stdio.h>\n#include <vector>\n#include <vector>\n#include <iostream>\n",
                "iostream vector",
            ),
            (
                "#include <vector>\nusing namespace std;\n#include <map>\n",
                "vector",
            ),
            ("#define NDEBUG\n#include <iostream>\n", ""),
            ("#include \"mine.h\"\n#include <iostream>\n", ""),
            ("#pragma pack(1)\n#include <iostream>\n", ""),
            ("#ifndef A_H\n#else\n#include <iostream>\n#endif\n", ""),
            ("#define _MATH_H\n#include <cmath>\n", ""),
            (
                "#define _CRT_SECURE_NO_WARNINGS \\\n#include <iostream>\n",
                "",
            ),
            (
                "#define _CRT_SECURE_NO_WARNINGS /*\n#include <iostream>\n*/",
                "",
            ),
        ] {
            assert_eq!(leading(source), Includes::named(wanted), "{source}");
        }
    }

    #[test]
    #[cfg(not(windows))]
    fn lines_that_only_silence_visual_studio_are_passed_over() {
        let source = "#define _CRT_SECURE_NO_WARNINGS 1\r\n#pragma warning(disable:4996)\r\n#include <map>\r\n";
        assert_eq!(leading(source), Includes::named("map"));
    }

    #[test]
    fn the_declarations_of_a_trials_probes_are_passed_over() {
        let language = crate::languages::built_in::known(Dialect::Cxx.name());
        let declarations = &language.editing().unwrap().probe_declarations;
        let source = format!("// a\n{declarations}#include <map>\nint main() {{}}\n");
        assert_eq!(leading(&source), Includes::named("map"));
    }

    #[test]
    fn the_set_goes_on_into_the_programs_own_headers() {
        let main = "#include <set>\n#include \"a.h\"\n#include <list>\n";
        let guarded =
            "#ifndef A_H\r\n#define A_H // a\r\n#include <map>\r\n#include \"b.h\"\r\n#endif\r\n";
        for (second, wanted) in [
            ("#pragma once\n#include <deque>\n", "set map deque"),
            ("#include \"a.h\"\n#include <deque>\n", "set map"),
            (
                "#ifndef A_H\n#define A_H\n#include <deque>\n#endif\n",
                "set map",
            ),
        ] {
            let found = leading_with(main, [guarded, second]);
            assert_eq!(found, Includes::named(wanted), "{second}");
        }
    }
}
