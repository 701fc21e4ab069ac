//! Respelling ordinary C++ that the grammar refuses. Every byte keeps its place, and no name or keyword changes.

use crate::languages::c::tokens::{self, Kind, Token};

/// Returns `code` with each construct that the grammar is known to refuse spelled as one that it takes.
pub fn respelled(code: &[u8]) -> Vec<u8> {
    let mut respelled = code.to_vec();
    let tokens = tokens::code(code);
    let mut open_parentheses = 0_usize;
    for (index, token) in tokens.iter().enumerate() {
        let rest = &tokens[index + 1..];
        let changes = match token.text {
            b"(" => {
                open_parentheses += 1;
                continue;
            }
            b")" => {
                open_parentheses = open_parentheses.saturating_sub(1);
                continue;
            }
            b"new" => stars_of_new(rest),
            b"using" => commas_of_using(rest),
            b"=" if open_parentheses > 0 => braces_of_default(rest),
            b">" | b"." => star_of_member_access(&tokens[..=index], rest),
            _ => continue,
        };
        for (offset, byte) in changes {
            respelled[offset] = byte;
        }
    }
    respelled
}

/// The bytes to put in, with their offsets.
type Changes = Vec<(usize, u8)>;

/// A type's name is looked at for at most this many tokens, so that no source makes this slow.
const MAX_TOKENS: usize = 40;

/// Makes `new int*[n]` into `new int [n]`.
fn stars_of_new(rest: &[Token<'_>]) -> Changes {
    let is_in_type = |token: &&Token<'_>| {
        matches!(token.kind, Kind::Word | Kind::Literal) || token.is_any(&[":", "<", ">", ",", "*"])
    };
    let of_type: Vec<_> = rest
        .iter()
        .take(MAX_TOKENS)
        .take_while(is_in_type)
        .collect();
    let stars = of_type.iter().rev().take_while(|token| token.is("*"));
    stars.map(|star| (star.span.start, b' ')).collect()
}

/// Makes `using std::cout, std::endl;` into `using std::cout; std::endl;`.
fn commas_of_using(rest: &[Token<'_>]) -> Changes {
    let is_in_list = |token: &&Token<'_>| token.kind == Kind::Word || token.is_any(&[":", ","]);
    let list = rest.iter().take_while(|token| !token.is("using"));
    let commas = list.take_while(is_in_list).filter(|token| token.is(","));
    commas.map(|comma| (comma.span.start, b';')).collect()
}

/// Makes the default argument `= {}` into `= 0`.
fn braces_of_default(rest: &[Token<'_>]) -> Changes {
    match rest {
        [opening, closing, ..] if opening.is("{") && closing.is("}") => {
            vec![(opening.span.start, b'0'), (closing.span.start, b' ')]
        }
        _ => Changes::new(),
    }
}

/// Makes `object->*member` into `object-> member`, and likewise after a dot.
fn star_of_member_access(so_far: &[Token<'_>], rest: &[Token<'_>]) -> Changes {
    let is_access = match so_far {
        [.., last] if last.is(".") => true,
        [.., before, _] => before.is("-"),
        _ => false,
    };
    match rest.first() {
        Some(star) if is_access && star.is("*") => vec![(star.span.start, b' ')],
        _ => Changes::new(),
    }
}

#[cfg(test)]
mod tests {
    use crate::languages::c::{Dialect, tree};

    #[test]
    fn ordinary_cxx_is_parsed_whole() {
        for code in [
            "void f(int n) { int **rows = new int*[n]; }",
            "void f() { auto a = new Node *[4]; auto b = new std::pair<int, char*>**[2](); }",
            "void f(std::vector<int> items = {}, int n = {}) {}",
            "using std::cout, std::endl;\nint main() { using std::cin, std::string; }",
            "int f(A *a, M member) { return (a->*member)() + ((*a).*member)(); }",
        ] {
            let tree = tree::parse(Dialect::Cxx, code.as_bytes()).unwrap();
            assert!(!tree.root_node().has_error(), "{code}");
        }
    }
}
