//! A temporary folder to work in, and short ways to fill it and to run the grader there.

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

use crate::search_path::search_path;

pub const GRADER: &str = env!("CARGO_BIN_EXE_grader");
pub const REFERENCE: &str = env!("CARGO_BIN_EXE_reference");

/// A right solution of the assignment that `Desk::with_sum` makes.
pub const RIGHT: &str = "#include <stdio.h>\nint main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a + b); }\n";
/// A wrong solution of that assignment, which multiplies.
pub const WRONG: &str = "#include <stdio.h>\nint main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a * b); }\n";

/// The full path of a file of this project.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The text of an example solution of `dice`, such as `part1/accepted/convolution`.
pub fn example(name: &str) -> String {
    fs::read_to_string(repository(&format!("cases/dice/solutions/{name}.cpp"))).unwrap()
}

/// A solution of the assignment that `Desk::with_echo` makes, worth this many of its 10 marks: 0, 4 or 10.
pub fn echo(marks: u32) -> String {
    let printed = match marks {
        0 => "-1",
        4 => "1",
        _ => "n",
    };
    format!(
        "#include <stdio.h>\nint main(void) {{ int n; scanf(\"%d\", &n); printf(\"%d\\n\", {printed}); }}\n"
    )
}

/// The bytes of a zip that holds these files.
pub fn zip(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(bytes.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The start of an executable for Linux on x86-64, which is all that `grader gradescope` reads of one.
pub fn elf_header() -> Vec<u8> {
    [&b"\x7fELF"[..], &[0; 14], &[0x3e, 0]].concat()
}

/// The text as Windows saves it in UTF-16, with a byte-order mark.
pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

/// A temporary folder in which a test writes files and runs commands. Every name is relative to it.
pub struct Desk(TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A desk with a tiny assignment in `lab`: print the number that is read. Its second group is hidden.
    pub fn with_echo() -> Self {
        let desk = Self::new();
        let groups = "[[part.group]]\nid = 'one'\npoints = 4\n[[part.group]]\nid = 'secret'\npoints = 6\nhidden = true\n";
        desk.write(
            "lab/assignment.toml",
            format!("format = 1\nname = 'lab'\n[[part]]\nid = 'main'\n{groups}"),
        );
        for (case, text) in [("one/a", "1\n"), ("secret/a", "987654\n")] {
            desk.write(&format!("lab/data/main/{case}.in"), text)
                .write(&format!("lab/data/main/{case}.ans"), text);
        }
        desk
    }

    /// A desk with an assignment in `lab` that is worth 10: read `2 3`, print `5`. `tables` come before its part.
    pub fn with_sum(tables: &str) -> Self {
        let desk = Self::new();
        desk.write("lab/assignment.toml", format!("format = 1\nname = 'lab'\n{tables}\n[[part]]\nid = 'main'\n[[part.group]]\nid = 'g'\npoints = 10\n"));
        desk.write("lab/data/main/g/a.in", "2 3\n")
            .write("lab/data/main/g/a.ans", "5\n");
        desk
    }

    /// A desk with a copy of a built-in assignment in `./NAME`, which keeps its seed and looks for no lines.
    pub fn with_built_in(name: &str) -> Self {
        let desk = Self::new();
        desk.grader(&format!("init {name} --from {name}"))
            .assert()
            .success();
        desk.fix_seed(name).without_lines(name);
        desk
    }

    /// A desk with an assignment in `lab` that has one part, `main`. `build` holds the keys of its `[build]` table,
    /// and `rest` is all that follows the part's id.
    pub fn with_part(build: &str, rest: &str) -> Self {
        let desk = Self::new();
        desk.write(
            "lab/assignment.toml",
            format!("format = 1\nname = 'lab'\n[build]\n{build}\n[[part]]\nid = 'main'\n{rest}"),
        );
        desk
    }

    /// Writes one source, checks it against `lab`, and gives the report on the first part.
    pub fn part(&self, name: &str, source: impl AsRef<[u8]>) -> Value {
        self.write(name, source);
        let report = self.check(&format!("lab {name}"));
        report["parts"][0].clone()
    }

    /// Turns off the search for a wrong program's line, in a test that needs only marks and would spend its time there.
    pub fn without_lines(&self, folder: &str) -> &Self {
        let path = format!("{folder}/assignment.toml");
        let settings = self.read(&path);
        if settings.contains("hints = 'none'") {
            return self;
        }
        if settings.contains("[policy]") {
            return self.edit(&path, "[policy]", "[policy]\nhints = 'none'");
        }
        self.write(&path, format!("{settings}\n[policy]\nhints = 'none'\n"))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names of the files in a zip, in its own order.
    pub fn names_in_zip(&self, name: &str) -> Vec<String> {
        let archive = zip::ZipArchive::new(fs::File::open(self.path(name)).unwrap()).unwrap();
        let names = archive.file_names();
        names.map(|name| name.unwrap().into_owned()).collect()
    }

    /// Replaces every `old` in a file, which must have at least one.
    pub fn edit(&self, name: &str, old: &str, new: &str) -> &Self {
        let text = self.read(name);
        assert!(text.contains(old), "{name} has no {old:?}");
        self.write(name, text.replace(old, new))
    }

    /// Replaces the random seed that `init` gave an assignment, for a test that needs the same cases each time.
    pub fn fix_seed(&self, folder: &str) -> &Self {
        let path = format!("{folder}/assignment.toml");
        let settings = self.read(&path);
        let seed_line = settings
            .lines()
            .find(|line| line.starts_with("seed = "))
            .unwrap();
        self.edit(&path, seed_line, "seed = 1")
    }

    /// A command that runs `program` here, with the arguments in `line`. The tests share one cache, as several
    /// graders may.
    pub fn process(&self, program: impl AsRef<Path>, line: &str) -> std::process::Command {
        let mut command = std::process::Command::new(program.as_ref());
        command
            .args(shlex::split(line).unwrap())
            .current_dir(self.0.path());
        command.env(
            "GRADER_CACHE_DIR",
            Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"),
        );
        command.env("PATH", search_path());
        // The developer's or CI's own settings must not change what the grader prints or builds with.
        for name in [
            "GITHUB_ACTIONS",
            "GITHUB_STEP_SUMMARY",
            "CLICOLOR_FORCE",
            "NO_COLOR",
            "CXX",
            "CC",
        ] {
            command.env_remove(name);
        }
        // .ci/run sets TEST_CC and TEST_CXX to repeat some tests with other compilers.
        for name in ["CC", "CXX"] {
            if let Some(compiler) = std::env::var_os(format!("TEST_{name}")) {
                command.env(name, compiler);
            }
        }
        command
    }

    pub fn grader(&self, line: &str) -> Command {
        Command::from_std(self.process(GRADER, line))
    }

    /// The grader with a cache of this desk's own, which no other test has filled.
    pub fn grader_alone(&self, line: &str) -> Command {
        let mut command = self.grader(line);
        command.env("GRADER_CACHE_DIR", self.path("cache"));
        command
    }

    /// What the grader prints with these arguments, whatever its exit status.
    pub fn stdout(&self, line: &str) -> String {
        String::from_utf8(self.grader(line).output().unwrap().stdout).unwrap()
    }

    /// The JSON report of `grader check` with these arguments.
    pub fn check(&self, line: &str) -> Value {
        report(&mut self.grader(&format!("check --format json {line}")))
    }

    /// Each student's total in `out/grades.csv`, as `student=total`.
    pub fn totals(&self) -> Vec<String> {
        let mut table = csv::Reader::from_path(self.path("out/grades.csv")).unwrap();
        let headings = table.headers().unwrap();
        let total_column = headings
            .iter()
            .position(|heading| heading == "total")
            .unwrap();
        let mut totals = Vec::new();
        for row in table.records() {
            let row = row.unwrap();
            totals.push(format!("{}={}", &row[0], &row[total_column]));
        }
        totals
    }

    /// The attention list in `out/results.json`, a line each.
    pub fn attention(&self) -> String {
        let results: Value = serde_json::from_str(&self.read("out/results.json")).unwrap();
        let mut lines = String::new();
        for item in results["attention"].as_array().unwrap() {
            let student = item["student"].as_str().unwrap_or("-");
            let text = item["text"].as_str().unwrap();
            lines += &format!("{student}: {text}\n");
        }
        lines
    }
}

/// Runs a command that prints JSON. If it prints none, the test fails with the command's error message.
pub fn report(command: &mut Command) -> Value {
    let output = command.output().unwrap();
    serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}

/// The first failure of a report's first part.
pub fn failure(report: &Value) -> &Value {
    let groups = report["parts"][0]["groups"].as_array().unwrap();
    groups
        .iter()
        .find_map(|group| group.get("failure"))
        .unwrap_or_else(|| panic!("no failure in {report:#}"))
}

#[track_caller]
pub fn assert_has(text: impl ToString, wanted: &str) {
    let text = text.to_string();
    assert!(text.contains(wanted), "no {wanted:?} in:\n{text}");
}

/// A group of one point for each of `keys`, named `g0`, `g1` and so on.
pub fn groups_of(keys: &[&str]) -> String {
    let mut groups = String::new();
    for (number, group_keys) in keys.iter().enumerate() {
        groups += &format!("[[part.group]]\nid = 'g{number}'\npoints = 1\n{group_keys}\n");
    }
    groups
}

/// A unittest class with a test for each name, which asserts its expression.
pub fn unittest_of(tests: &[(&str, &str)]) -> String {
    let mut text = "import unittest\nclass Tests(unittest.TestCase):\n".to_owned();
    for (name, expression) in tests {
        text += &format!("    def test_{name}(self):\n        assert {expression}\n");
    }
    text
}

/// Each group's hint, or `ok`.
pub fn hints(part: &Value) -> Vec<&str> {
    let mut hints = Vec::new();
    for group in part["groups"].as_array().unwrap() {
        if group["verdict"] == "accepted" {
            hints.push("ok");
        } else {
            let hint = group["failure"]["hint"].as_str();
            hints.push(hint.unwrap_or_else(|| panic!("{part:#}")));
        }
    }
    hints
}

/// Asserts that each group's hint contains the text that is wanted of it. `ok` wants the group to be accepted.
#[track_caller]
pub fn assert_hints(part: &Value, wanted: &[&str]) {
    let hints = hints(part);
    assert_eq!(hints.len(), wanted.len(), "{hints:#?} is not {wanted:#?}");
    for (&hint, &wanted_text) in hints.iter().zip(wanted) {
        let fits = if wanted_text == "ok" {
            hint == "ok"
        } else {
            hint.contains(wanted_text)
        };
        assert!(fits, "{hints:#?} is not {wanted:#?}");
    }
}

/// Waits for another process to bring `condition` about. The test fails if that takes a minute.
#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "the wait was in vain");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Runs `work` as on a kernel that has no Landlock.
///
/// A seccomp filter refuses Landlock's first call. The work gets a thread of its own, because a filter binds only
/// its thread and the processes which that starts, so other tests are not affected.
#[cfg(target_os = "linux")]
pub fn without_landlock(work: impl FnOnce() + Send) {
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
    let filtered = || {
        let refused = [(libc::SYS_landlock_create_ruleset, Vec::new())].into();
        let filter = SeccompFilter::new(
            refused,
            SeccompAction::Allow,
            SeccompAction::Errno(libc::ENOSYS as u32),
            std::env::consts::ARCH.try_into().unwrap(),
        );
        seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
        work();
    };
    std::thread::scope(|scope| scope.spawn(filtered).join().unwrap());
}
