//! Made-up classes. The task is part 2 of `dice`, set up as anyone's own assignment would be.

use std::fs;
use std::path::Path;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{repository, write};

/// Which programs a class hands in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mix {
    AllRight,
    /// Every third program is wrong, and a quarter of those crash. This is for C++ and Python.
    EveryThirdWrong,
}

impl Mix {
    pub fn is_wrong(self, student: usize) -> bool {
        self == Self::EveryThirdWrong && student.is_multiple_of(3)
    }
}

/// In a mixed C++ class, this student's program never ends after reading its input.
const HANGING_STUDENT: usize = 30;

/// Headers beyond those that a program needs, and how many students in 100 add them.
const EXTRA_INCLUDES: [(&[&str], u32); 6] = [
    (&[], 40),
    (&["cmath"], 20),
    (&["vector"], 15),
    (&["vector", "algorithm"], 12),
    (&["cstdlib", "cmath"], 8),
    (&["sstream", "cstring"], 5),
];
/// These examples of `dice` are the wrong C++ programs that neither crash nor hang.
const WRONG_IN_CXX: [&str; 3] = [
    "wrong_answer/not-reduced",
    "wrong_answer/ties-outward",
    "wrong_answer/ties-descending",
];
/// The same mistakes in Python, each as the text of the right program and what takes its place.
const WRONG_IN_PYTHON: [(&str, &str); 3] = [
    ("gcd(ways[total], outcomes)", "1"),
    (
        "total], total))",
        "total], abs(2 * total - min(ways) - max(ways)), total))",
    ),
    ("total], total))", "total], -total))"),
];
/// Each group's dice: how many at most, and their most faces.
const GROUPS: [(u32, u32); 4] = [(2, 12), (4, 6), (6, 12), (10, 4)];

fn example(name: &str) -> String {
    fs::read_to_string(repository(&format!(
        "cases/dice/solutions/part2/{name}.cpp"
    )))
    .unwrap()
}

/// Returns a right program in the language that has this `extension`.
fn right(extension: &str) -> String {
    match extension {
        "cpp" => example("accepted/selection"),
        _ => {
            fs::read_to_string(repository(&format!("benches/solutions/Main.{extension}"))).unwrap()
        }
    }
}

/// Writes an assignment of 100 cases in four groups, with a second for each and a reference in the students' language.
/// `build_settings` are more lines for its `[build]`.
pub fn assignment(folder: &Path, extension: &str, build_settings: &str) {
    let mut settings = format!(
        "format = 1\nname = 'lab'\n[build]\nlanguage = '{extension}'\n{build_settings}\n[limits]\nseconds = 1\n[[part]]\nid = 'main'\nreference = 'Main.{extension}'\n"
    );
    for (dice, faces) in GROUPS {
        settings += &format!(
            "[[part.group]]\nid = 'up-to-{dice}'\npoints = 25\ngenerate = 25\ninput = [{{ count = [1, {dice}], of = {{ int = [1, {faces}] }} }}]\n"
        );
    }
    write(folder.join("assignment.toml"), &settings);
    write(folder.join(format!("Main.{extension}")), &right(extension));
}

/// Writes a class. No two sources are alike, so nothing is shared through the cache.
pub fn students(folder: &Path, extension: &str, students: usize, mix: Mix) {
    let mut generator = ChaCha8Rng::seed_from_u64(1);
    for student in 0..students {
        let source = match extension {
            "cpp" => {
                in_cxx(student, mix, &mut generator)
                    + &format!("\nint student_{student}() {{ return {student}; }}\n")
            }
            "py" if mix.is_wrong(student) => with_unique_names(&wrong_in_python(student), student),
            _ => with_unique_names(&right(extension), student),
        };
        let handed_in = folder.join(student_folder(student));
        write(handed_in.join(format!("Main.{extension}")), &source);
    }
}

pub fn student_folder(student: usize) -> String {
    format!("student-{student:04}")
}

fn with_unique_names(source: &str, student: usize) -> String {
    source.replace("ways", &format!("ways{student}"))
}

fn wrong_in_python(student: usize) -> String {
    if student.is_multiple_of(4) {
        // This program divides by zero.
        return right("py").replace("gcd(ways[total], outcomes)", "gcd(0, 0)");
    }
    let (right_text, wrong_text) = WRONG_IN_PYTHON[student / 3 % WRONG_IN_PYTHON.len()];
    right("py").replace(right_text, wrong_text)
}

/// Picks one student's C++ program, and adds the headers that such a student might include.
fn in_cxx(student: usize, mix: Mix, generator: &mut ChaCha8Rng) -> String {
    let style = if generator.random_bool(0.25) {
        "accepted/containers"
    } else {
        "accepted/selection"
    };
    let mut source = if mix.is_wrong(student) {
        wrong_in_cxx(student, generator)
    } else {
        example(style)
    };
    let (headers, _) = EXTRA_INCLUDES
        .choose_weighted(generator, |(_, share)| *share)
        .unwrap();
    let includes: String = headers
        .iter()
        .map(|header| format!("#include <{header}>\n"))
        .collect();
    source.insert_str(source.find("using ").unwrap(), &includes);
    source
}

fn wrong_in_cxx(student: usize, generator: &mut ChaCha8Rng) -> String {
    if student == HANGING_STUDENT {
        let spin = "for (volatile int spin = 0; spin >= 0; spin = 1) {}\n    return 0;";
        return right("cpp").replace("return 0;", spin);
    }
    if student.is_multiple_of(4) {
        // This program divides by zero.
        return right("cpp")
            .replace("all = 1,", "all = 0,")
            .replace("gcd(ways[best], all)", "gcd(all, all)");
    }
    example(WRONG_IN_CXX.choose(generator).unwrap())
}

/// Writes small C programs for the starter assignment, so that thousands build in minutes. Of every 20, one floods
/// its output and four have a wrong letter.
pub fn starter_students(folder: &Path, students: usize) {
    let right = fs::read_to_string(repository(
        "grader/builtins/starters/c-or-c++/solutions/accepted/plain.c",
    ))
    .unwrap();
    for student in 0..students {
        let source = match student % 20 {
            0 => right.replace(
                "return 0;",
                "for (int i = 0; i < 1000000; i++) puts(\"a flood of output\");",
            ),
            1..=4 => right.replace("Largest", "largest"),
            _ => right.clone(),
        };
        write(
            folder.join(student_folder(student)).join("main.c"),
            &format!("{source}\nint student_{student};\n"),
        );
    }
}
