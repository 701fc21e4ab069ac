//! Printed text is compared as a person would read it, whatever its encoding.

use crate::support::*;

#[test]
fn output_is_read_as_a_person_would() {
    let policy = "language = 'python'\n[policy]\ncomparison = 'numbers'\ntolerance = 0.01";
    let desk = Desk::with_part(policy, &groups_of(&[""]));
    for (answer, printed, score) in [
        (&b"caf\xe9"[..], "café", 1),
        (b"caf\xe9", "cafe", 0),
        ("cafe\u{301}\u{a0}1".as_bytes(), "café 1", 1),
        (b"250", "251", 0),
        (b"6.626e-34", "0", 0),
    ] {
        desk.write("lab/data/main/g0/a.ans", answer);
        assert_eq!(
            desk.part("main.py", format!("print('{printed}')"))["score"],
            score,
            "{printed}"
        );
    }
}

#[test]
fn phrases_and_files_are_read_as_a_person_would() {
    let desk = Desk::with_part(
        "language = 'python'",
        &groups_of(&["case = [{ name = 'a', contains = '5\u{a0}kg' }]"]),
    );
    desk.write("lab/data/main/g0/a.expected/out.txt", b"caf\xe9");
    let source = "print('It is 5 kg.')\nopen('out.txt', 'w', encoding='utf-8').write('café')";
    assert_hints(&desk.part("main.py", source), &["ok"]);
}
