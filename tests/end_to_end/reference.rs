//! The `reference` binary: the handouts' samples, bad input, pipes and seeds.

use std::io::{Read, Write};
use std::process::Stdio;

use assert_cmd::Command;
use predicates::str::contains;

use crate::support::{REFERENCE, assert_has};

/// Runs the binary, and gives it each word of `input` on a line of its own.
fn reference(arguments: &str, input: &str) -> assert_cmd::assert::Assert {
    Command::new(REFERENCE)
        .args(arguments.split(' '))
        .write_stdin(input.replace(' ', "\n"))
        .assert()
}

fn output(arguments: &str, input: &str) -> String {
    let finished = reference(arguments, input).success();
    String::from_utf8(finished.get_output().stdout.clone()).unwrap()
}

#[test]
fn the_handouts_samples_print_what_is_stored() {
    for (name, arguments, input) in [
        ("part1_two_dice", "part1", "2 6 6"),
        ("part1_five_dice", "part1", "5 1 2 3 4 5"),
        ("part1_nine_ones", "part1", "9 1 1 1 1 1 1 1 1 1"),
        ("part2_two_dice", "part2", "2 6 6"),
        ("part2_invalid_values", "part2", "2 6 0 14 5.5 6"),
        ("rolling_dice", "rolling-dice --seed 1", "0 30000"),
        ("tug_of_war", "tug-of-war --exact", "100000 0.5 0 10 n"),
    ] {
        insta::assert_snapshot!(name, output(arguments, input));
    }
}

#[test]
fn integers_may_be_spelled_in_any_way_and_text_is_refused() {
    assert_eq!(output("part2", "+2 6.0 1e1"), output("part2", "2 6 10"));
    let said = output("part2", "two nan inf 1e999 1 2");
    assert_eq!(said.matches("Error: ").count(), 4, "{said}");
}

#[test]
fn bad_or_ended_input_is_an_error() {
    reference("part1", "2 13")
        .code(2)
        .stderr(contains("\"13\" is not an integer in range 1..12"));
    for arguments in ["part1", "part2", "rolling-dice"] {
        reference(arguments, "")
            .code(2)
            .stderr(contains("the input ended"));
    }
}

#[test]
fn a_prompt_shows_before_the_read_and_a_closed_pipe_is_no_panic() {
    let mut child = std::process::Command::new(REFERENCE)
        .arg("part1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut prompt = [0; 29];
    let mut pipe = child.stdout.take().unwrap();
    pipe.read_exact(&mut prompt).unwrap();
    assert_eq!(&prompt, b"Input the number of dice(s): ");

    drop(pipe);
    child.stdin.take().unwrap().write_all(b"2 6 6\n").unwrap();
    let ended = child.wait_with_output().unwrap();
    assert!(
        ended.status.success() && ended.stderr.is_empty(),
        "{ended:?}"
    );
}

#[test]
fn simulations_follow_their_seed_or_the_clock() {
    for (command, input) in [
        ("rolling-dice", "30000"),
        ("tug-of-war", "9999 0.5 0 5 y 9999 0.5 0 9 n"),
    ] {
        let seeded = |seed| output(&format!("{command} --seed {seed}"), input);
        assert_eq!(seeded(1), seeded(1));
        assert_ne!(seeded(1), seeded(2));
        assert_ne!(output(command, input), output(command, input));
    }
}

#[test]
fn the_tug_refuses_what_is_too_large_and_asks_again() {
    for method in ["--exact", "--seed 1"] {
        let said = output(
            &format!("tug-of-war {method}"),
            "1e300 x  1000 2 0.5 0.02 0 1e18 2000 1 maybe n",
        );
        assert_eq!(said.matches("Error: ").count(), 8, "{said}");
        assert_eq!(said.matches("Error: too large").count(), 2, "{said}");
        assert_has(said, "Expected length: 1.00 seconds");
    }
}
