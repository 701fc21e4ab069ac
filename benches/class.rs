//! Made-up classes, from the example solutions of `dice`.

use std::fs;
use std::path::Path;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{repository, write};

/// Headers beyond those that a program needs, and how many students in 100 add them.
const EXTRA_INCLUDES: [(&[&str], u32); 6] = [
    (&[], 40),
    (&["cmath"], 20),
    (&["vector"], 15),
    (&["vector", "algorithm"], 12),
    (&["cstdlib", "cmath"], 8),
    (&["sstream", "cstring"], 5),
];
const WRONG: [[&str; 4]; 2] = [
    [
        "wrong_format/no-alignment",
        "wrong_format/ordinal-11st",
        "wrong_answer/overflow",
        "runtime_error/vector-too-short",
    ],
    [
        "wrong_answer/not-reduced",
        "wrong_answer/ties-outward",
        "wrong_answer/only-one-retry",
        "wrong_answer/fraction-accepted",
    ],
];

fn example(part: usize, name: &str) -> String {
    fs::read_to_string(repository(&format!("cases/dice/solutions/part{}/{name}.cpp", part + 1))).unwrap()
}

/// Of every 20 students, `wrong` have a mistake in one part, and `endless` loop for ever after the input.
pub fn dice(folder: &Path, students: usize, wrong: usize, endless: usize) {
    let mut generator = ChaCha8Rng::seed_from_u64(1);
    for student in 0..students {
        let faulty_part = (student + student / 20) % 2;
        for part in 0..2 {
            let right = [
                "accepted/convolution",
                if generator.random_bool(0.25) { "accepted/containers" } else { "accepted/selection" },
            ];
            let mut source = match student % 20 {
                place if part == faulty_part && place < wrong => {
                    example(part, WRONG[part].choose(&mut generator).unwrap())
                }
                place if part == faulty_part && place < wrong + endless => {
                    let spin = "for (volatile int spin = 0; spin >= 0; spin = 1) {}\n    return 0;";
                    example(part, ["accepted/convolution", "accepted/selection"][part])
                        .replace("return 0;", spin)
                }
                _ => example(part, right[part]),
            };
            let extra = EXTRA_INCLUDES.choose_weighted(&mut generator, |(_, share)| *share).unwrap().0;
            let includes: String = extra.iter().map(|header| format!("#include <{header}>\n")).collect();
            let after_includes = source.find("using ").unwrap();
            source.insert_str(after_includes, &includes);
            // No two sources are alike, so nothing is shared through the cache.
            source += &format!("\nint student_{student}() {{ return {student}; }}\n");
            write(folder.join(format!("student-{student:04}/part{}.cpp", part + 1)), &source);
        }
    }
}

/// Small C programs for the starter assignment, so that thousands build in minutes. One in 20 floods its output.
pub fn light(folder: &Path, students: usize) {
    let right =
        fs::read_to_string(repository("grader/builtins/starters/c-or-c++/solutions/accepted/plain.c"))
            .unwrap();
    for student in 0..students {
        let source = match student % 20 {
            0 => right.replace("return 0;", "for (int i = 0; i < 1000000; i++) puts(\"a flood of output\");"),
            1..=4 => right.replace("Largest", "largest"),
            _ => right.clone(),
        };
        write(
            folder.join(format!("student-{student:04}/main.c")),
            &format!("{source}\nint student_{student};\n"),
        );
    }
}
