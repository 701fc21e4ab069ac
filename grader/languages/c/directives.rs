//! What the rules must know of the preprocessor's lines, which the syntax tree does not take apart.

use super::tokens::{self, Kind};
use crate::model::Construct;

/// Returns each included header with its line. `<cmath>` and `<math.h>` are one header, so each has both names.
pub fn includes(source: &[u8]) -> Vec<(Construct, usize)> {
    let mut includes = Vec::new();
    for token in tokens::tokens(source) {
        let Some((name, is_quoted)) = token.header() else {
            continue;
        };
        let line = source[..token.span.start]
            .split(|&byte| byte == b'\n')
            .count();
        let mut names = vec![name.clone()];
        // Visual Studio finds a system's header in any letter case.
        let plain_name = if is_quoted { name } else { name.to_lowercase() };
        let twin = match plain_name.strip_suffix(".h") {
            Some(bare) => Some(format!("c{bare}")),
            None => name_in_c(&plain_name),
        };
        names.push(plain_name);
        names.dedup();
        names.extend(twin);
        includes.extend(
            names
                .into_iter()
                .map(|name| (Construct::Import(name), line)),
        );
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
    fn a_header_is_known_by_its_name_in_c_and_in_lower_case() {
        let found = includes(b"#include <cctype>\n#include <string>\n#include <Math.h>\n");
        #[rustfmt::skip]
        let wanted = [("cctype", 1), ("ctype.h", 1), ("string", 2), ("Math.h", 3), ("math.h", 3), ("cmath", 3)];
        let wanted = wanted.map(|(name, line)| (Construct::Import(name.into()), line));
        assert_eq!(found, wanted);
    }
}
