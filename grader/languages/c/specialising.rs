//! Whether a text could change what the standard library's templates do, after it has included them.
//!
//! A compiler instantiates most templates at the end of a source, where it sees all that the source has added.
//! A precompiled header instantiates them before the source begins. The two agree unless the source specialises
//! a template or adds to the library's namespaces. A false alarm costs only time.

use super::tokens::{self, Token};
use crate::support::text::unmarked;

pub fn reaches_into_library(text: &[u8]) -> bool {
    let text = unmarked(text);
    let code = tokens::code(&text);
    (0..code.len()).any(|start| {
        let rest = &code[start..];
        opens_library(rest) || specialises(rest) || configures_compiler(rest) || pastes(rest)
    })
}

/// Whether `code` starts to open one of the library's namespaces, or to name one for a macro to open.
fn opens_library(code: &[Token<'_>]) -> bool {
    match code {
        [keyword, name, after, ..] if keyword.is("namespace") => {
            (name.is("std") || name.text.starts_with(b"_")) && !after.is(";")
        }
        [name, after, ..] if name.is("std") => !after.is_any(&[":", ";"]),
        _ => false,
    }
}

/// Whether `code` starts a full specialisation of any template, or a partial one of the library's.
fn specialises(code: &[Token<'_>]) -> bool {
    match code {
        [keyword, opening, after, ..] if keyword.is("template") => {
            !opening.is("<") || after.is(">")
        }
        [keyword, name, ..] if keyword.is_any(&["struct", "class"]) => name.is_any(&["std", ":"]),
        _ => false,
    }
}

/// Whether `code` starts with something that changes how the library is laid out or compiled.
fn configures_compiler(code: &[Token<'_>]) -> bool {
    match code {
        [pragma, kind, option, ..] if pragma.is("pragma") => {
            kind.is("pack") || kind.is("GCC") && !option.is("diagnostic")
        }
        [word, ..] => {
            word.is("_Pragma")
                || word.text.starts_with(b"_GLIBCXX")
                || word.text.starts_with(b"_LIBCPP")
        }
        [] => false,
    }
}

/// Whether `code` starts with `##`, by which a macro can make any word.
fn pastes(code: &[Token<'_>]) -> bool {
    matches!(code, [first, second, ..] if first.is("#") && second.is("#"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_into_the_library_is_known() {
        for text in [
            "namespace std { bool operator<(pair<int, int>, pair<int, int>); }",
            "namespace __gnu_cxx { int n; }",
            "#define LIBRARY std\nnamespace LIBRARY { int n; }",
            "#define JOIN(a, b) a##b\nnamespace JOIN(s, td) { int n; }",
            "template <> void std::vector<int>::clear() {}",
            "#define SPECIAL template\nSPECIAL <> void std::vector<int>::clear() {}",
            "template <class T> struct ::std::less<vector<T>> {};",
            "#include <vector>\n#pragma GCC optimize(\"O3\")\nint n;",
            "#pragma pack(1)\nint n;",
            "#define _GLIBCXX_ASSERTIONS\n#include <vector>\n",
        ] {
            assert!(reaches_into_library(text.as_bytes()), "{text}");
        }
    }

    #[test]
    fn an_ordinary_program_does_not_reach_into_it() {
        let text = "#pragma once\nusing namespace std;\nnamespace mine {\n\
            template <class T> struct A { std::set<T, std::greater<>> items; };\n}";
        assert!(!reaches_into_library(text.as_bytes()));
    }
}
