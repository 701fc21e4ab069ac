//! Precompiled headers: most of a small program's build is the same standard headers again.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Result, ensure};

use super::lexer::{self, Kind};
use super::toolchain::{Compiler, OWN_LIMITS};
use crate::cache::Key;
use crate::host::Host;
use crate::os::Ending;
use crate::sync::{Memo, lock};

/// Making one costs about as much as it saves in this many builds.
const USES_TO_PAY: usize = 3;

/// Standard headers that may be included twice without effect; the source includes them again.
#[rustfmt::skip]
const STANDARD: &[&str] = &[
    "algorithm", "array", "bits/stdc++.h", "bitset", "cassert", "cctype", "cerrno", "cfloat", "chrono", "cinttypes",
    "climits", "cmath", "cstddef", "cstdint", "cstdio", "cstdlib", "cstring", "ctime", "deque", "exception", "fstream",
    "functional", "iomanip", "ios", "iostream", "istream", "iterator", "limits", "list", "locale", "map", "memory",
    "numeric", "ostream", "queue", "random", "regex", "set", "sstream", "stack", "stdexcept", "string", "tuple",
    "typeinfo", "unordered_map", "unordered_set", "utility", "valarray", "vector", "assert.h", "ctype.h", "float.h",
    "limits.h", "math.h", "stdint.h", "stdio.h", "stdlib.h", "string.h", "time.h",
];

/// The standard headers that `source` starts with, in order. Anything else before one, such as a macro,
/// could change what it declares, so the list ends there.
pub fn leading_includes(source: &[u8]) -> Vec<String> {
    let code = lexer::tokens(source).filter(|token| token.kind != Kind::Comment);
    let standard = |(name, _): (String, bool)| STANDARD.contains(&name.as_str()).then_some(name);
    let list: Vec<_> = code.map_while(|token| token.header().and_then(standard)).collect();
    // C's headers alone compile faster than a precompiled one loads.
    let is_light = |name: &String| {
        name.starts_with('c') && name != "cmath" && name != "chrono"
            || name.ends_with(".h") && !name.contains('/')
    };
    if list.iter().all(is_light) { Vec::new() } else { list }
}

#[derive(Default)]
pub struct Headers {
    /// How many builds to come will start with each list. `None` makes one for any list.
    demand: Mutex<Option<HashMap<Vec<String>, usize>>>,
    made: Memo<String, Option<PathBuf>>,
}

impl Headers {
    /// From now on, makes a header only for the lists that `lists` repeats often enough.
    pub fn expect(&self, lists: impl IntoIterator<Item = Vec<String>>) {
        let mut demand = HashMap::new();
        for list in lists {
            *demand.entry(list).or_default() += 1;
        }
        *lock(&self.demand) = Some(demand);
    }

    /// The header to `-include` for `list`, beside its precompiled form. Failing to make one costs only time.
    pub fn get(
        &self,
        host: &Host,
        compiler: &Compiler,
        flags: &[String],
        list: &[String],
    ) -> Option<PathBuf> {
        let key = Key::new("header").and(&compiler.identity).and_all(flags).and_all(list);
        let pays = lock(&self.demand).as_ref().is_none_or(|demand| demand.get(list) >= Some(&USES_TO_PAY));
        self.made.get(key.hex(), || {
            // clang refuses a precompiled header whose text has a new date, so that file is never touched.
            let header = host.cache.path(&key, "h");
            let ready = holds(&header, list) && host.cache.find(&key, "h.gch").is_some();
            (ready || pays && !list.is_empty() && make(host, compiler, flags, list, &key).is_ok())
                .then_some(header)
        })
    }
}

fn text(list: &[String]) -> String {
    list.iter().map(|name| format!("#include <{name}>\n")).collect()
}

fn holds(header: &Path, list: &[String]) -> bool {
    fs::read_to_string(header).is_ok_and(|stored| stored == text(list))
}

fn make(host: &Host, compiler: &Compiler, flags: &[String], list: &[String], key: &Key) -> Result<()> {
    let folder = host.runner.folder()?;
    let (header, output) = (host.cache.path(key, "h"), folder.path().join("made"));
    if !holds(&header, list) {
        fs::write(&output, text(list))?;
        host.cache.put_file(key, "h", &output)?;
    }
    let mut args: Vec<OsString> = flags.iter().map(Into::into).collect();
    args.extend(["-x".into(), "c++-header".into(), header.clone().into(), "-o".into(), "made".into()]);
    let run = compiler.run(host, folder.path(), &args, &[header], OWN_LIMITS)?;
    ensure!(run.ending == Ending::Exited(0), "the header did not compile");
    host.cache.put_file(key, "h.gch", &output).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_list_ends_at_anything_but_a_comment() {
        let source = b"// a\n#include <iostream>\n/* b */ #include<vector>\n#define N 1\n#include <map>\n";
        assert_eq!(leading_includes(source), ["iostream", "vector"]);
        assert!(leading_includes(b"#define NDEBUG\n#include <iostream>\n").is_empty());
        assert!(leading_includes(b"#include \"mine.h\"\n#include <iostream>\n").is_empty());
    }
}
