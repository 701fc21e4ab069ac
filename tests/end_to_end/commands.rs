//! A part's `build` and `run`, and a group's `command`.

use assert_cmd::assert::OutputAssertExt;

use crate::support::*;

fn with_make(rest: &str) -> Desk {
    let desk = Desk::with_part(
        "language = 'c'",
        &format!("build = 'make'\nrun = './sum'\n{rest}"),
    );
    desk.write(
        "work/Makefile",
        "sum: src/sum.c\n\t$(CC) -DFIVE=5 -o $@ $<\n",
    );
    desk
}

#[test]
#[ignore = "needs make"]
fn a_students_makefile_builds_what_is_run() {
    let desk = with_make(&groups_of(&[
        "case = [{ args = ['a b'], stdout = '5 a b' }]",
    ]));
    let right = "#include <stdio.h>\nint main(int n, char **words) { printf(\"%d %s\\n\", FIVE, words[1]); }\n";
    for (source, verdict) in [
        (right.to_owned(), "accepted"),
        (right.replace("FIVE", "4"), "wrong_answer"),
        (right.replace("FIVE", "*(volatile int *)0"), "runtime_error"),
        (right.replace(';', ""), "compile_error"),
    ] {
        let report = desk.write("work/src/sum.c", source).check("lab work");
        assert_eq!(report["parts"][0]["verdict"], verdict, "{report:#}");
    }
}

#[test]
fn a_report_that_is_handed_in_earns_nothing() {
    let group = groups_of(&["command = 'python3 main.py'\nresults = 'out.tap'"]);
    let desk = Desk::with_part("language = 'python'", &group);
    desk.write("work/main.py", "pass")
        .write("work/out.tap", "1..1\nok 1\n");
    assert_eq!(desk.check("lab work")["score"], 0);
}

const POM: &str = "<project><modelVersion>4.0.0</modelVersion>
<groupId>lab</groupId><artifactId>stats</artifactId><version>1</version>
<properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
<build><plugins>
<plugin><artifactId>maven-resources-plugin</artifactId><version>@maven-resources-plugin</version></plugin>
<plugin><artifactId>maven-compiler-plugin</artifactId><version>@maven-compiler-plugin</version></plugin>
<plugin><artifactId>maven-surefire-plugin</artifactId><version>@maven-surefire-plugin</version></plugin>
</plugins></build></project>";

/// `POM` with the versions that Debian's repository has.
fn pom() -> String {
    let mut pom = POM.to_owned();
    for plugin in [
        "maven-resources-plugin",
        "maven-compiler-plugin",
        "maven-surefire-plugin",
    ] {
        let folder = format!("/usr/share/maven-repo/org/apache/maven/plugins/{plugin}");
        let versions = std::fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().file_name());
        pom = pom.replace(
            &format!("@{plugin}"),
            versions.min().unwrap().to_str().unwrap(),
        );
    }
    pom
}

#[test]
#[ignore = "needs Debian's Maven and its plugins"]
fn maven_runs_a_projects_tests_offline() {
    let group = "[[part.group]]\nid = 'g'\npoints = 2\nmarks = 'case'\n\
                 command = 'mvn -o -q -Dmaven.repo.local=/usr/share/maven-repo test'\n\
                 results = 'target/surefire-reports/*.xml'";
    let desk = Desk::with_part(
        "language = 'java'",
        &format!("supplied = 'project'\n{group}"),
    );
    let tests = "package lab;\nimport static org.junit.Assert.*;\npublic class StatsTest {\n\
                 @org.junit.Test public void one() { assertEquals(1, Stats.one()); }\n\
                 @org.junit.Test public void two() { assertEquals(2, Stats.two()); } }";
    desk.write("lab/project/pom.xml", pom())
        .write("lab/project/src/test/java/lab/StatsTest.java", tests);
    let right = "package lab;\nclass Stats { static int one() { return 1; } static int two() { return 2; } }";
    let path = "work/src/main/java/lab/Stats.java";
    let report = desk.write(path, right).check("lab work");
    assert_eq!(report["score"], 2, "{report:#}");
    let report = desk
        .write(path, right.replace("2;", "3;"))
        .check("lab work");
    assert_eq!(report["score"], 1, "{report:#}");
    assert_has(&failure(&report)["hint"], "expected:<2> but was:<3>");
}

const ADDS: &str = "int add(int a, int b) { return a + b; }";

/// An assignment that supplies a Makefile. Its visible group runs `make`, and its hidden group compiles by itself.
fn with_supplied_makefile() -> Desk {
    let hidden = "hidden = true\ncommand = 'cc hidden_test.c add.c -o hidden && ./hidden'";
    let groups = groups_of(&["command = 'make test'", hidden]);
    let desk = Desk::with_part(
        "language = 'c'",
        &format!("files = ['add.c']\nsupplied = 'given'\n{groups}"),
    );
    desk.write(
        "lab/given/Makefile",
        "test:\n\t$(CC) check.c add.c -o check && ./check\n",
    );
    desk.write(
        "lab/given/check.c",
        "int add(int, int);\nint main(void) { return add(1, 2) != 3; }",
    );
    desk.write(
        "lab/given/hidden_test.c",
        "int add(int, int);\nint main(void) { return add(40, 2) != 42; }",
    );
    desk
}

#[test]
#[ignore = "needs make"]
fn nothing_that_is_handed_in_takes_the_place_of_the_authors_makefile() {
    let desk = with_supplied_makefile();
    desk.write("work/makefile", "test:\n\ttrue\n")
        .write("work/GNUmakefile", "all:\n");
    assert_eq!(desk.write("work/add.c", ADDS).check("lab work")["score"], 2);
    assert_eq!(
        desk.write("work/add.c", ADDS.replace('+', "-"))
            .check("lab work")["score"],
        0
    );
    let report = desk.write("work/test/notes.txt", "mine").check("lab work");
    assert_eq!(
        report["parts"][0]["groups"][0]["verdict"], "pending",
        "{report:#}"
    );
}

#[test]
#[ignore = "needs make"]
fn a_hidden_commands_test_is_not_bundled() {
    let said = with_supplied_makefile().stdout("bundle lab --out lab.zip");
    assert_has(&said, "given/check.c");
    assert!(!said.contains("hidden_test"), "{said}");
}

#[test]
#[ignore = "needs CMake"]
fn a_build_folder_from_another_machine_does_no_harm() {
    let build = "build = 'cmake -S . -B build && cmake --build build'\nrun = 'build/sum'";
    let groups = groups_of(&["case = [{ stdin = '2 3', stdout = '5' }]"]);
    let desk = Desk::with_part("language = 'c'", &format!("{build}\n{groups}"));
    let project =
        "cmake_minimum_required(VERSION 3.10)\nproject(sum C)\nadd_executable(sum sum.c)\n";
    desk.write("work/CMakeLists.txt", project)
        .write("work/sum.c", RIGHT);
    desk.process("cmake", "-S work -B work/build")
        .assert()
        .success();
    let report = desk.check("lab work");
    assert_eq!(report["score"], 1, "{report:#}");
}

#[test]
fn a_test_that_a_report_lacks_is_told_with_the_commands_own_words() {
    let group = groups_of(&["command = 'python3 -u check.py'\nresults = '-'\nmarks = 'case'"]);
    let desk = Desk::with_part(
        "language = 'python'",
        &format!("files = ['calc.py']\nreference = 'right.py'\n{group}"),
    );
    desk.write("lab/right.py", "N = 1");
    desk.write(
        "lab/check.py",
        "print('ok 1 - starts')\nimport calc\nprint('ok 2 - loads')\n",
    );
    assert_hints(&desk.part("calc.py", "N = one"), &["NameError"]);
}

#[test]
#[ignore = "needs make"]
fn make_gets_the_headers_that_only_the_work_includes() {
    let keys = "files = ['add.c']\nreference = 'ours/add.c'";
    let groups = groups_of(&["command = 'make add.o && ! ls */trick.h'"]);
    let desk = Desk::with_part("language = 'c'", &format!("{keys}\n{groups}"));
    let work = "#include \"add.h\"\nint add(int a, int b) { return a + b; }\n";
    desk.write("lab/Makefile", "add.o: add.c\n\t$(CC) -c add.c\n")
        .write("lab/add.h", "int add(int, int);\n")
        .write("lab/ours/trick.h", "")
        .write("lab/ours/add.c", format!("#include \"trick.h\"\n{work}"));
    assert_hints(&desk.part("add.c", work), &["ok"]);

    // A bundle has no copy of the work to tell which headers those are.
    desk.grader("bundle lab --out lab.zip").assert().success();
    let at_home = desk.check("lab.zip add.c");
    assert_eq!(at_home["score"], 1, "{at_home:#}");
    assert_eq!(
        at_home["fingerprint"],
        desk.check("lab add.c")["fingerprint"]
    );
}

#[test]
fn a_courses_own_data_is_supplied_and_no_case_is() {
    let groups = groups_of(&[
        "command = 'grep -q 5 data/planets.txt && test ! -e data/main'",
        "hidden = true",
    ]);
    let keys = "files = ['main.py']\nsupplied = '.'";
    let desk = Desk::with_part("language = 'python'", &format!("{keys}\n{groups}"));
    desk.write("lab/data/planets.txt", "5")
        .write("lab/data/main/g1/one.in", "")
        .write("lab/data/main/g1/one.ans", "1")
        .write("work/main.py", "print(1)");
    assert_hints(&desk.check("lab work")["parts"][0], &["ok", "ok"]);
    assert_has(desk.stdout("bundle lab --out lab.zip"), "data/planets.txt");
    assert_hints(&desk.check("lab.zip work")["parts"][0], &["ok"]);
}

#[test]
fn supplying_the_data_folder_puts_no_hidden_case_in_a_bundle() {
    let groups = groups_of(&["case = [{ stdout = '5' }]", "hidden = true"]);
    let desk = Desk::with_part(
        "language = 'python'",
        &format!("supplied = 'data'\n{groups}"),
    );
    desk.write("lab/data/planets.txt", "5")
        .write("lab/data/main/g1/one.in", "")
        .write("lab/data/main/g1/one.ans", "5")
        .write("work/main.py", "print(open('planets.txt').read())");
    desk.grader("bundle lab --out lab.zip").assert().success();
    assert_hints(&desk.check("lab.zip work")["parts"][0], &["ok"]);
    let zip = std::fs::read(desk.path("lab.zip")).unwrap();
    assert!(!String::from_utf8_lossy(&zip).contains("one.ans"));
}

#[test]
fn a_script_gets_the_folder_that_it_names_without_a_hidden_scripts_data() {
    let groups = groups_of(&[
        "command = 'python3 open.py'",
        "hidden = true\ncommand = 'python3 late.py'",
    ]);
    let desk = Desk::with_part(
        "language = 'python'",
        &format!("files = ['calc.py']\n{groups}"),
    );
    desk.write(
        "lab/load.py",
        "def load(name): return open('fixtures/' + name + '.json').read()",
    )
    .write("lab/open.py", "from load import load\nload('first')")
    .write(
        "lab/late.py",
        "from load import load\nload('first'), load('final')",
    )
    .write("lab/fixtures/first.json", "1")
    .write("lab/fixtures/final.json", "2");
    assert_hints(&desk.part("calc.py", "x = 1"), &["ok", "ok"]);
    desk.grader("bundle lab --out lab.zip").assert().success();
    let names = desk.names_in_zip("lab.zip");
    assert!(names.contains(&"fixtures/first.json".into()), "{names:?}");
    assert!(!names.contains(&"fixtures/final.json".into()), "{names:?}");
}

#[test]
fn a_script_that_is_named_from_another_folder_comes_along() {
    let group = groups_of(&["command = 'cd hw && python3 ../common/mark.py'"]);
    let desk = Desk::with_part(
        "language = 'python'",
        &format!("files = ['hw/calc.py']\n{group}"),
    );
    desk.write("lab/common/mark.py", "assert 'x' in open('calc.py').read()")
        .write("work/hw/calc.py", "x = 1");
    desk.grader("bundle lab --out lab.zip").assert().success();
    for assignment in ["lab", "lab.zip"] {
        let report = desk.check(&format!("{assignment} work"));
        assert_eq!(report["score"], 1, "{report:#}");
    }
}

#[test]
#[ignore = "needs Python's venv"]
fn a_command_gets_the_authors_python_though_the_work_is_in_c() {
    let group = groups_of(&["command = \"python3 -c 'import course_tools'\""]);
    let desk = Desk::with_part("language = 'c'\npython = '../venv'", &group);
    let mut make_venv = desk.process("python3", "-m venv --without-pip venv");
    make_venv.assert().success();
    let ask = "-c \"import site; print(site.getsitepackages()[0], end='')\"";
    let answer = desk.process(desk.path("venv/bin/python3"), ask).output();
    let packages = String::from_utf8(answer.unwrap().stdout).unwrap();
    desk.write(&format!("{packages}/course_tools.py"), "");

    assert_eq!(desk.part("main.c", RIGHT)["score"], 1);
    assert_has(
        desk.stdout("bundle lab --out lab.zip"),
        "`python` is a path on this machine",
    );
}

#[test]
fn the_heading_of_work_in_several_files_blames_no_single_one() {
    let group = groups_of(&["command = 'python3 even.py && python3 odd.py'"]);
    let files = "files = ['even.py', 'odd.py']";
    let desk = Desk::with_part("language = 'python'", &format!("{files}\n{group}"));
    desk.write("work/even.py", "x = 2")
        .write("work/odd.py", "x = 1 / 0");
    assert_has(desk.stdout("check lab work"), "even.py and 1 more\n");
}

#[test]
#[ignore = "needs make"]
fn a_students_makefile_does_not_beat_one_that_comes_with_a_command() {
    let group = groups_of(&["command = 'make test'"]);
    let desk = Desk::with_part("language = 'c'", &format!("files = ['add.c']\n{group}"));
    desk.write("lab/Makefile", "test:\n\tgrep -q + add.c\n")
        .write("work/makefile", "test:\n\ttrue\n");
    for (source, score) in [(ADDS.to_owned(), 1), (ADDS.replace('+', "-"), 0)] {
        let report = desk.write("work/add.c", source).check("lab work");
        assert_eq!(report["score"], score, "{report:#}");
    }
}

#[test]
#[ignore = "needs Debian's Python"]
fn the_authors_python_comes_before_another_on_the_path() {
    let command = "command = \"python3 -c 'import sys; print(sys.executable)' | grep ^/usr/bin/\"";
    let desk = Desk::with_part(
        "language = 'python'\npython = '/usr/bin/python3'",
        &groups_of(&[command]),
    );
    let mut make_venv = desk.process("/usr/bin/python3", "-m venv --without-pip venv");
    make_venv.assert().success();
    let path = format!("{}:/usr/bin:/bin", desk.path("venv/bin").display());
    desk.write("main.py", "x = 1");
    let report = report(
        desk.grader("check lab main.py --format json")
            .env("PATH", path),
    );
    assert_eq!(report["score"], 1, "{report:#}");
}
