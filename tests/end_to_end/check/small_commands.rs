//! `cases`, `list`, `cache`, `completions` and the help.

use std::path::PathBuf;

use predicates::str::contains;

use crate::support::*;

/// The path and the text of each input in a folder that `grader cases` wrote.
fn inputs_in(desk: &Desk, folder: &str) -> Vec<(PathBuf, String)> {
    let mut inputs = Vec::new();
    for entry in walkdir::WalkDir::new(desk.path(folder)).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "in") {
            let text = std::fs::read_to_string(&path).unwrap();
            inputs.push((path, text));
        }
    }
    inputs
}

/// How many ways the dice of an input can fall. Its first valid number counts the dice, and the others are their faces.
fn outcomes(input: &str) -> f64 {
    let numbers = input.lines().filter_map(|line| line.parse::<u8>().ok());
    let valid = numbers.filter(|number| (1..=12).contains(number));
    valid.skip(1).map(f64::from).product()
}

#[test]
fn the_cases_of_dice_follow_the_seed_and_keep_to_their_sizes() {
    let desk = Desk::new();
    let write_cases = |seed: u32| {
        desk.grader(&format!("cases dice --out {seed} --seed {seed}"))
            .assert()
            .success();
    };
    for seed in 1..=5 {
        write_cases(seed);
        for (part, usual_limit) in [("part1", 1e6), ("part2", 1e4)] {
            let inputs = inputs_in(&desk, &format!("{seed}/{part}"));
            assert!(inputs.len() >= 100);
            for (path, input) in inputs {
                let is_large = path.ends_with("three-digit-total.in")
                    || path.parent().unwrap().ends_with("speed");
                let limit = if is_large {
                    f64::from(i32::MAX)
                } else {
                    usual_limit
                };
                assert!(outcomes(&input) <= limit, "{path:?}");
            }
        }
    }

    let texts_in = |folder: &str| -> Vec<String> {
        let inputs = inputs_in(&desk, folder);
        inputs.into_iter().map(|(_, text)| text).collect()
    };
    let first = texts_in("1/part1");
    write_cases(1);
    assert_eq!(texts_in("1/part1"), first);
    assert_ne!(texts_in("2/part1"), first);
}

#[test]
fn hidden_cases_are_written_with_a_warning_or_left_out() {
    let desk = Desk::with_echo();
    desk.grader("cases lab --out all")
        .assert()
        .success()
        .stderr(contains("hidden groups (secret)"));
    desk.grader("cases lab --out some --visible-only")
        .assert()
        .success()
        .stderr("");
    let written = [
        "all/main/secret/a.in",
        "some/main/one/a.in",
        "some/main/secret",
    ]
    .map(|path| desk.path(path).exists());
    assert_eq!(written, [true, true, false]);
}

#[test]
fn list_shows_the_built_in_assignments_and_the_groups_of_one() {
    let desk = Desk::new();
    insta::assert_snapshot!("list", desk.stdout("list") + &desk.stdout("list dice"));
}

#[test]
fn the_cache_keeps_to_its_limit_and_can_be_cleared() {
    let desk = Desk::with_echo();
    desk.write("main.c", echo(10))
        .write("cache/mine.txt", "kept");
    let is_empty = || {
        String::from_utf8(desk.grader_alone("cache").output().unwrap().stdout)
            .unwrap()
            .contains("holds 0.0 MiB")
    };
    desk.grader_alone("check lab main.c")
        .env("GRADER_CACHE_MIB", "0")
        .assert()
        .success();
    assert!(is_empty());
    desk.grader_alone("check lab main.c").assert().success();
    assert!(!is_empty());
    desk.grader_alone("cache clear").assert().success();
    assert!(is_empty());
    assert_eq!(desk.read("cache/mine.txt"), "kept");
}

#[test]
fn every_command_has_examples_and_completions() {
    let desk = Desk::new();
    let completions = desk.stdout("completions bash");
    let help = desk.stdout("--help");
    let (_, from_commands) = help.split_once("Commands:\n").unwrap();
    let (listing, _) = from_commands.split_once("\n  help ").unwrap();
    let name = regex::Regex::new(r"(?m)^  \w+").unwrap();
    let commands: Vec<_> = name
        .find_iter(listing)
        .map(|found| found.as_str().trim())
        .collect();
    assert!(
        commands.contains(&"check") && commands.contains(&"completions"),
        "{help}"
    );
    for command in commands {
        assert_has(
            desk.stdout(&format!("{command} --help")),
            &format!("\n  grader {command}"),
        );
        assert_has(&completions, &format!("grader,{command})"));
    }
}
