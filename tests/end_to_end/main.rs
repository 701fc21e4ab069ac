//! Both binaries, run as their users run them, on programs that are really compiled.
//!
//! `cargo test` must stay quick, and needs only g++ and `python3`. A test that takes more than a second or two, or
//! that needs any other tool, is marked `ignore` with its reason. `.ci/run slow_tests` runs those.

#![cfg(unix)]

mod as_at_home;
mod attempts;
mod authoring;
mod bundles;
mod bytes;
mod cases;
mod causes;
mod check;
mod check50;
mod class;
#[cfg(target_os = "linux")]
mod clean_state;
mod command_needs;
mod command_secrets;
mod commands;
mod course;
mod data_languages;
mod edited_tables;
mod editors;
mod empty_work;
mod examples;
mod exports;
mod finer_rules;
mod function_tests;
mod gradebooks;
#[cfg(target_os = "linux")]
mod gradescope;
mod home_folder;
#[cfg(target_os = "linux")]
mod host_faults;
mod imports;
mod interactive;
mod javascript;
mod kattis_programs;
mod kattis_scoring;
mod languages;
mod late_work;
mod lines;
mod marking;
mod marks_folder;
mod meaning;
mod messages;
mod misread_programs;
#[cfg(target_os = "linux")]
mod notebooks;
mod ordinary_programs;
mod pictures;
mod platform_reports;
mod platforms;
mod printed_scores;
mod prompts;
mod reference;
mod regrading;
mod release;
mod repairs;
mod review;
mod rule_verdicts;
mod safe_defaults;
#[cfg(target_os = "linux")]
mod sandbox;
mod search_path;
#[cfg(target_os = "linux")]
mod secrets;
mod shards;
mod similarity;
mod source_checks;
#[cfg(target_os = "linux")]
mod speed;
mod stand_in;
mod student_tests;
mod suite_secrets;
mod support;
mod sync;
mod team;
mod term;
mod traces;
mod typed_values;
mod undefined_behaviour;
mod visual_studio;
mod which_file;
mod whose_mark;
