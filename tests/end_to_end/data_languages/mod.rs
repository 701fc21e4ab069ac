//! Rust, Go and C#, which are a manifest each.

mod declared;

use serde_json::Value;

use crate::support::*;

const DOUBLE: &str = "case = [{ stdin = \"3\\n\", stdout = \"6\\n\" }]";

fn desk_for(language: &str) -> Desk {
    Desk::with_part(&format!("language = '{language}'"), &groups_of(&[DOUBLE]))
}

fn part_of_folder(desk: &Desk, files: &[(&str, &str)]) -> Value {
    for (name, text) in files {
        desk.write(&format!("work/{name}"), text);
    }
    desk.check("lab work")["parts"][0].clone()
}

/// One language's programs, each of which ends in its own way.
struct Programs {
    language: &'static str,
    extension: &'static str,
    /// It has an error in line 2.
    broken: &'static str,
    /// It prints the answer, complains on standard error and exits with 1.
    complaining: &'static str,
    /// It recurses until its stack is full.
    endless: &'static str,
    /// It takes 600 MiB.
    greedy: &'static str,
    /// An index is out of bounds in line 2 of the last file.
    crashing: &'static [(&'static str, &'static str)],
}

fn assert_endings(programs: &Programs) {
    let desk = desk_for(programs.language);
    let name = format!("main.{}", programs.extension);
    let broken = desk.part(&name, programs.broken);
    assert_eq!(broken["verdict"], "compile_error");
    assert_has(&broken["notes"], &format!("{name}, line 2"));
    assert_hints(&desk.part(&name, programs.complaining), &["ok"]);
    assert_hints(&desk.part(&name, programs.endless), &["never ends"]);
    assert_eq!(desk.part(&name, programs.greedy)["verdict"], "memory_limit");

    let crashed = part_of_folder(&desk, programs.crashing);
    assert_eq!(crashed["verdict"], "runtime_error");
    let told = desk.stdout("check lab work").replace("\n  ", " ");
    // The file is `util` in some languages and `Util` in others.
    assert_has(told, &format!("til.{}, line 2", programs.extension));

    let starter = format!("init starter --language '{}'", programs.language);
    desk.grader(&starter).assert().success();
    desk.grader("verify starter").assert().success();
}

#[test]
#[ignore = "is slow: it compiles Rust"]
fn rust_programs_get_their_verdicts() {
    assert_endings(&Programs {
        language: "rust",
        extension: "rs",
        broken: "fn main() {\n let x: i32 = \"a\"; }",
        complaining: "fn main() { eprintln!(\"panicked\"); println!(\"6\"); std::process::exit(1) }",
        endless: "fn f(n: u64) -> u64 { f(n + 1) + 1 } fn main() { f(0); }",
        greedy: "fn main() { println!(\"{}\", vec![1u8; 600 << 20].len()); }",
        crashing: &[
            ("src/main.rs", "mod util;\nfn main() { util::at(3); }"),
            ("src/util.rs", "pub fn at(n: usize) -> i32 {\n vec![1][n] }"),
        ],
    });
}

#[test]
#[ignore = "needs Go"]
fn go_programs_get_their_verdicts() {
    assert_endings(&Programs {
        language: "go",
        extension: "go",
        broken: "package main\nfunc main() { x := 1 }",
        complaining: "package main\nimport \"os\"
            func main() { println(\"panic: no\"); os.Stdout.WriteString(\"6\\n\"); os.Exit(1) }",
        endless: "package main\nfunc f(n int) int { return f(n+1) + 1 }\nfunc main() { println(f(0)) }",
        greedy: "package main\nfunc main() { b := make([]byte, 600<<20); for i := range b { b[i] = 1 } }",
        crashing: &[
            ("go.mod", "module calc\ngo 1.18\n"),
            (
                "main.go",
                "package main\nimport \"calc/util\"\nfunc main() { util.At(3) }",
            ),
            (
                "util/util.go",
                "package util\nfunc At(n int) int { return []int{1}[n] }",
            ),
        ],
    });
}

#[test]
#[ignore = "needs Mono or the .NET SDK"]
fn csharp_programs_get_their_verdicts() {
    assert_endings(&Programs {
        language: "c#",
        extension: "cs",
        broken: "class P { static void Main() {\n int x = \"a\"; } }",
        complaining: "using System;
            class P { static int Main() { Console.Error.WriteLine(\"Exception: no\"); Console.WriteLine(6); return 1; } }",
        endless: "class P { static int F(int n) { return F(n + 1) + 1; } static void Main() { F(0); } }",
        greedy: "class P { static void Main() {
            var b = new byte[600 << 20]; for (int i = 0; i < b.Length; i += 4096) b[i] = 1; } }",
        crashing: &[
            ("Program.cs", "class P { static void Main() { U.At(3); } }"),
            ("obj/Debug/a.AssemblyInfo.cs", "[assembly: Unknown]"),
            ("Util.cs", "class U { public static int At(int n) {\n return (new int[1])[n]; } }"),
        ],
    });
}

#[test]
#[ignore = "needs Mono or the .NET SDK"]
fn top_level_statements_are_built_or_mono_is_blamed() {
    let desk = desk_for("c#");
    let source = "// Doubles.\nConsole.WriteLine(2 * int.Parse(Console.ReadLine()!));";
    let part = desk.part("Program.cs", source);
    if desk.stdout("doctor lab").contains(".NET SDK") {
        assert_hints(&part, &["ok"]);
    } else {
        assert_has(&part["notes"], "Mono, which is too old");
    }
}

fn desk_with_command(language: &str, file: &str, command: &str) -> Desk {
    let group = groups_of(&[&format!("command = '{command}'")]);
    Desk::with_part(
        &format!("language = '{language}'"),
        &format!("files = ['{file}']\nsupplied = 'project'\n{group}"),
    )
}

#[test]
#[ignore = "is slow: it compiles Rust"]
fn cargo_test_is_a_command() {
    let desk = desk_with_command("rust", "src/lib.rs", "cargo test");
    let package = "[package]\nname = 'calc'\nversion = '0.1.0'\nedition = '2021'\n";
    desk.write("lab/project/Cargo.toml", package);
    desk.write(
        "lab/project/tests/a.rs",
        "#[test] fn six() { assert_eq!(calc::f(), 6); }",
    );
    assert_hints(&desk.part("lib.rs", "pub fn f() -> i32 { 6 }"), &["ok"]);
    let wrong = desk.part("lib.rs", "pub fn f() -> i32 { 7 }");
    assert_eq!(wrong["verdict"], "wrong_answer");
    assert_has(&wrong, "left: 7");
}

#[test]
#[ignore = "needs Go"]
fn go_test_is_a_command_that_cannot_change_the_shared_cache() {
    let desk = desk_with_command("go", "calc.go", "go test ./...");
    desk.write("lab/project/go.mod", "module calc\ngo 1.18\n");
    let tests = "package calc\nimport (\"os\"; \"testing\")
        func TestSix(t *testing.T) { if F() != 6 { t.Fatal(\"not six\") } }
        func TestCache(t *testing.T) {
            if os.WriteFile(os.Getenv(\"GOCACHE\")+\"/written\", nil, 0o600) == nil { t.Fatal(\"writable\") }
        }";
    desk.write("lab/project/calc_test.go", tests);
    assert_hints(
        &desk.part("calc.go", "package calc\nfunc F() int { return 6 }"),
        &["ok"],
    );
    assert_has(
        desk.part("calc.go", "package calc\nfunc F() int { return 7 }"),
        "not six",
    );
}

#[test]
fn files_of_go_and_javascript_are_data_to_a_program_in_python() {
    let group = groups_of(&[
        "case = [{ stdout = \"ab\\n\" }]",
        "command = 'test -f package.json'",
    ]);
    let desk = Desk::with_part(
        "language = 'python'",
        &format!("supplied = 'given'\n{group}"),
    );
    desk.write("lab/given/a.go", "a");
    let files = [
        (
            "main.py",
            "print(open('a.go').read() + open('b.js').read())",
        ),
        ("b.js", "b"),
        ("package.json", "{}"),
    ];
    assert_hints(&part_of_folder(&desk, &files), &["ok", "ok"]);
    assert!(!desk.stdout("check lab work").contains("Not graded"));
}

#[test]
#[ignore = "needs Go"]
fn a_students_files_cannot_turn_go_tests_off() {
    let desk = desk_with_command("go", "calc/calc.go", "go test ./...");
    desk.write("lab/project/go.mod", "module lab\ngo 1.18\n");
    desk.write("lab/project/main.go", "package main\nfunc main() {}");
    let tests = "package calc\nimport \"testing\"
        func TestSix(t *testing.T) { if F() != 6 { t.Fatal(\"not six\") } }";
    desk.write("lab/project/calc/calc_test.go", tests);
    let no_tests = "package calc\nimport \"testing\"\nfunc TestMain(m *testing.M) {}";
    let files = [
        ("calc/calc.go", "package calc\nfunc F() int { return 7 }"),
        ("calc/go.mod", "module calc\ngo 1.18\n"),
        ("calc/my_test.go", no_tests),
    ];
    let wrong = part_of_folder(&desk, &files);
    assert_has(&wrong, "not six");
    assert_has(&wrong["notes"], "calc/my_test.go");
    assert_has(&wrong["notes"], "calc/go.mod");
}

#[test]
#[ignore = "is slow: it compiles Rust"]
fn a_students_files_cannot_break_cargo_test() {
    let desk = desk_with_command("rust", "src/lib.rs", "cargo test");
    let package = "[package]\nname = 'calc'\nversion = '0.1.0'\n";
    desk.write("lab/project/Cargo.toml", package);
    let files = [
        ("src/lib.rs", "pub fn f() -> i32 { 6 }"),
        ("src/main.rs", "fn main() { my_calc::f(); }"),
        ("tests/a copy.rs", "#[test] fn no() { panic!() }"),
        ("build.rs", "fn main() { panic!() }"),
    ];
    let part = part_of_folder(&desk, &files);
    assert_eq!(part["verdict"], "accepted");
    assert_has(&part["notes"], "src/main.rs");
}

/// Asserts that the files earn full marks, and that the report calls none of them not graded.
fn assert_all_graded(language: &str, files: &[(&str, &str)]) {
    let desk = desk_for(language);
    assert_eq!(part_of_folder(&desk, files)["verdict"], "accepted");
    assert!(!desk.stdout("check lab work").contains("Not graded"));
}

#[test]
#[ignore = "is slow: it compiles Rust"]
fn a_cargo_project_has_its_library_and_its_edition() {
    // `async` is a keyword in every later edition.
    let library = "pub fn f() -> i32 { let async = 6; async }";
    let files = [
        (
            "Cargo.toml",
            "[package]\nname = 'lab-one'\nedition = '2015'",
        ),
        ("src/lib.rs", library),
        (
            "src/main.rs",
            "fn main() { println!(\"{}\", lab_one::f()); }",
        ),
    ];
    assert_all_graded("rust", &files);
}

#[test]
#[ignore = "needs Mono or the .NET SDK"]
fn a_csharp_project_has_its_subfolders_and_a_helper_with_a_main() {
    let program =
        "namespace L { class P { static void Main() { System.Console.WriteLine(U.F()); } } }";
    let helper = "class U { public static int F() { return 6; } static void Main() {} }";
    let files = [
        ("Lab.csproj", "<Project/>"),
        ("App/Program.cs", program),
        ("Models/U.cs", helper),
    ];
    assert_all_graded("c#", &files);
}

#[test]
#[ignore = "needs Go"]
fn a_go_module_has_its_packages_and_no_spare_copies() {
    let program = "package main\nimport (\"fmt\"; \"lab/u\")\nfunc main() { fmt.Println(u.F()) }";
    let helper = "package u\nfunc F() int { return 6 }";
    let mut files = vec![
        ("go.mod", "module lab\ngo 1.18\n"),
        ("cmd/main.go", program),
        ("u/u.go", helper),
    ];
    assert_all_graded("go", &files);

    // The same module is now the reference too.
    let group = groups_of(&["case = [{ stdin = \"3\\n\" }]"]);
    let part = format!("reference = 'model/cmd/main.go'\n{group}");
    let desk = Desk::with_part("language = 'go'", &part);
    desk.edit(
        "lab/assignment.toml",
        "format = 1",
        "format = 1\ninclude = ['model']",
    );
    for (name, text) in &files {
        desk.write(&format!("lab/model/{name}"), text);
    }
    files.push(("u/u copy.go", helper));
    assert_eq!(part_of_folder(&desk, &files)["verdict"], "accepted");
}

#[test]
#[ignore = "is slow: it compiles Rust"]
fn a_rust_program_starts_at_the_top_of_its_project() {
    let main = "fn main() { print!(\"{}\", std::fs::read_to_string(\"src/six.txt\").unwrap()); }";
    let files = [("src/main.rs", main), ("src/six.txt", "6\n")];
    assert_hints(&part_of_folder(&desk_for("rust"), &files), &["ok"]);
}
