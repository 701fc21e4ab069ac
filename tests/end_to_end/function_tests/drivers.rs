//! The author's driver runs in place of the student's main program.

use crate::support::*;

/// An assignment whose driver prints `twice()`, and two submissions for it.
struct Driven<'a> {
    language: &'a str,
    driver: &'a str,
    /// The name and the text of a file that the author supplies, in which `BASE` is 2.
    supplied: (&'a str, &'a str),
    /// The name of the student's file.
    file: &'a str,
    right: &'a str,
    /// This source prints the right output itself, and ends the program.
    ends_early: &'a str,
}

impl Driven<'_> {
    fn assert_driver_runs_with_the_supplied_file(&self) {
        let (_, extension) = self.file.split_once('.').unwrap();
        let path = format!("drivers/driver.{extension}");
        let groups = groups_of(&[&format!("driver = '{path}'\ncase = [{{ stdout = '4' }}]")]);
        let desk = Desk::with_part(
            &format!("language = '{}'", self.language),
            &format!("supplied = 'given'\n{groups}"),
        );
        let (supplied_name, supplied_text) = self.supplied;
        desk.write(&format!("lab/{path}"), self.driver);
        desk.write(&format!("lab/given/{supplied_name}"), supplied_text);

        desk.write(&format!("own/{}", self.file), self.right);
        desk.write(
            &format!("own/{supplied_name}"),
            supplied_text.replace('2', "3"),
        );
        let part = &desk.check("lab own")["parts"][0];
        assert_hints(part, &["ok"]);
        assert_has(&part["notes"], "was used in place of yours");

        assert_hints(
            &desk.part(self.file, self.ends_early),
            &["before the assignment's driver was done"],
        );
    }
}

#[test]
fn a_c_driver_runs_in_place_of_the_students_main_with_the_authors_own_header() {
    let driven = Driven {
        language: "c",
        driver: "#include <stdio.h>\n#include <stdlib.h>\n#include \"base.h\"\nint twice(void);\nint main(void) { printf(\"%d\", twice()); exit(0); }",
        supplied: ("base.h", "#define BASE 2"),
        file: "main.c",
        right: "#include \"base.h\"\nint twice(void) { return 2 * BASE; }\nint main(void) { return 1; }",
        ends_early: "#include <stdio.h>\n#include <stdlib.h>\nint twice(void) { printf(\"4\"); exit(0); }",
    };
    driven.assert_driver_runs_with_the_supplied_file();
}

#[test]
fn a_python_driver_runs_in_place_of_the_students_main_with_the_authors_own_module() {
    let driven = Driven {
        language: "python",
        driver: "import main\nprint(main.twice())",
        supplied: ("base.py", "BASE = 2"),
        file: "main.py",
        right: "from base import BASE\ndef twice(): return 2 * BASE\nprint(input())",
        ends_early: "def twice(): print(4); exit(0)",
    };
    driven.assert_driver_runs_with_the_supplied_file();
}

#[test]
#[ignore = "needs a JDK"]
fn a_java_driver_runs_in_place_of_the_students_main_with_the_authors_own_class() {
    let driven = Driven {
        language: "java",
        driver: "public class Driver { public static void main(String[] a) { System.out.print(Main.twice()); System.exit(0); } }",
        supplied: ("Base.java", "class Base { static int BASE = 2; }"),
        file: "Main.java",
        right: "public class Main { static int twice() { return 2 * Base.BASE; } }",
        ends_early: "public class Main { static int twice() { System.out.print(4); System.exit(0); return 0; } }",
    };
    driven.assert_driver_runs_with_the_supplied_file();
}
