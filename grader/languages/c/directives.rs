//! What the rules must know of the preprocessor's lines, which the syntax tree does not take apart.

use super::tokens::{self, Kind};
use crate::model::Construct;

/// Returns each included header with its line. `<cmath>` and `<math.h>` are one header, so each has both names.
pub fn includes(source: &[u8]) -> Vec<(Construct, usize)> {
    let mut includes = Vec::new();
    for token in tokens::tokens(source) {
        let Some((name, _)) = token.header() else {
            continue;
        };
        let line = source[..token.span.start]
            .split(|&byte| byte == b'\n')
            .count();
        let twin = match name.strip_suffix(".h") {
            Some(bare) => Some(format!("c{bare}")),
            None => name_in_c(&name),
        };
        includes.push((Construct::Import(name), line));
        includes.extend(twin.map(|twin| (Construct::Import(twin), line)));
    }
    includes
}

/// What C calls a header that C++ has taken from it: `ctype.h` for `cctype`.
pub fn name_in_c(header: &str) -> Option<String> {
    Some(format!("{}.h", header.strip_prefix('c')?))
}

/// Returns what the body of a macro holds, going by its words. Any name in it may be a call.
pub fn in_macro(body: &str) -> Vec<Construct> {
    // `do { ... } while (0)` is how a macro becomes one statement, and is no loop.
    let body = body.replace("while (0)", "").replace("while(0)", "");
    let mut constructs = Vec::new();
    for token in tokens::code(body.as_bytes()) {
        if token.kind == Kind::Word {
            let word = String::from_utf8_lossy(token.text);
            constructs.push(Construct::Keyword(word.into()));
        }
        match token.text {
            b"for" => constructs.push(Construct::For),
            b"while" => constructs.push(Construct::While),
            b"goto" => constructs.push(Construct::Goto),
            name if token.kind == Kind::Word => {
                constructs.push(Construct::Call(String::from_utf8_lossy(name).into()));
            }
            _ => {}
        }
    }
    constructs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_header_from_c_has_a_second_name() {
        let found = includes(b"#include <cctype>\n#include <string>\n");
        let wanted = [("cctype", 1), ("ctype.h", 1), ("string", 2)];
        let wanted = wanted.map(|(name, line)| (Construct::Import(name.into()), line));
        assert_eq!(found, wanted);
    }
}
