//! A prompt neither satisfies nor spoils an expectation that is meant for the answer.

use crate::support::*;

const ANY_LANGUAGE: &str = "language = ['c', 'c++', 'python', 'java']";

/// The files' names choose the programs' languages. C++ is slow to build, and Java needs a JDK.
const QUICK_FILES: [&str; 2] = ["main.py", "main.c"];
const SLOW_FILES: [&str; 2] = ["main.cpp", "Main.java"];

/// A program for this file that prints `prompt` with no line break, reads a number and prints `answer`.
fn program(file: &str, prompt: &str, answer: &str) -> String {
    match file {
        "main.py" => format!("input('{prompt}')\nprint('{answer}')"),
        "main.c" => format!(
            "#include <stdio.h>\nint main(void) {{ int n; printf(\"{prompt}\"); scanf(\"%d\", &n); puts(\"{answer}\"); }}"
        ),
        "main.cpp" => format!(
            "#include <iostream>\nint main() {{ int n; std::cout << \"{prompt}\"; std::cin >> n; std::cout << \"{answer}\\n\"; }}"
        ),
        _ => format!(
            "public class Main {{ public static void main(String[] a) {{ System.out.print(\"{prompt}\"); \
             new java.util.Scanner(System.in).nextInt(); System.out.println(\"{answer}\"); }} }}"
        ),
    }
}

#[track_caller]
fn assert_each_scores(desk: &Desk, files: [&str; 2], prompt: &str, answer: &str, score: u32) {
    for file in files {
        let part = desk.part(file, program(file, prompt, answer));
        assert_eq!(part["score"], score, "{file}");
    }
}

fn expecting_ten() -> Desk {
    let cases = [
        "case = [{ stdin = \"5\\n\", contains = ['10'] }]",
        "case = [{ stdin = \"5\\n\", matches = '\\b10\\b' }]",
    ];
    Desk::with_part(ANY_LANGUAGE, &groups_of(&cases))
}

fn expecting_a_prompt_for_height() -> Desk {
    let cases = [
        "case = [{ stdin = \"5\\n\", prompts = ['Height'], contains = ['10'] }]",
        "case = [{ stdin = \"5\\n\", contains = ['Height:', '10'] }]",
    ];
    Desk::with_part(ANY_LANGUAGE, &groups_of(&cases))
}

#[test]
fn a_prompt_is_not_an_answer() {
    assert_each_scores(&expecting_ten(), QUICK_FILES, "Pick 1 to 10: ", "7", 0);
}

#[test]
fn a_prompt_does_not_run_into_the_answer() {
    assert_each_scores(&expecting_ten(), QUICK_FILES, "Enter n", "10", 2);
}

#[test]
fn an_author_can_ask_for_a_prompt() {
    let desk = expecting_a_prompt_for_height();
    assert_each_scores(&desk, QUICK_FILES, "Height: ", "10", 2);
    let asks_too_late = "input()\nprint('Height 10')";
    assert_eq!(desk.part("main.py", asks_too_late)["score"], 0);
}

#[test]
#[ignore = "needs a JDK"]
fn prompts_are_told_from_answers_in_cxx_and_java_too() {
    assert_each_scores(&expecting_ten(), SLOW_FILES, "Pick 1 to 10: ", "7", 0);
    assert_each_scores(&expecting_ten(), SLOW_FILES, "Enter n", "10", 2);
    assert_each_scores(
        &expecting_a_prompt_for_height(),
        SLOW_FILES,
        "Height: ",
        "10",
        2,
    );
}
