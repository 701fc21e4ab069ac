//! Cases in which the author's program talks to the student's.

use crate::support::*;

/// The interactor of a game in which a number from 1 to 100 must be found in seven guesses.
const JUDGE: &str = r"import sys
secret = int(open(sys.argv[1]).read())
for _ in range(7):
    words = sys.stdin.readline().split()
    if not words:
        break
    guess = int(words[-1])
    print('right' if guess == secret else 'higher' if guess < secret else 'lower', flush=True)
    if guess == secret:
        sys.exit(42)
open(sys.argv[3] + 'teammessage.txt', 'w').write('Seven guesses are enough.')
sys.exit(43)
";

/// A right player that never flushes. It crashes if the interactor leaves first.
const IN_C: &str = r#"#include <stdio.h>
int main(void) {
    int low = 1, high = 100;
    char said[9] = "";
    while (*said != 'r') {
        int guess = (low + high) / 2;
        printf("%d\n", guess);
        if (scanf("%8s", said) < 1) return *(volatile int *)0;
        if (*said == 'h') low = guess + 1; else high = guess - 1;
    }
}
"#;

fn game(policy: &str) -> Desk {
    let rest = "interactor = 'judge.py'\nseconds = 0.5\n[[part.group]]\nid = 'g'\npoints = 1\n[[part.group.case]]\nstdin = '83'\n";
    let desk = Desk::with_part(
        &format!("language = ['c', 'python', 'java']\n[policy]\n{policy}"),
        rest,
    );
    desk.write("lab/judge.py", JUDGE);
    desk
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn a_program_that_never_flushes_can_play() {
    let desk = game("");
    let python = "import sys
low, high, said = 1, 100, ''
while said != 'right':
    guess = (low + high) // 2
    print(guess)
    said = sys.stdin.readline().strip()
    low, high = (guess + 1, high) if said == 'higher' else (low, guess - 1)
";
    assert_hints(&desk.part("a.c", IN_C), &["ok"]);
    assert_hints(&desk.part("a.py", python), &["ok"]);
    assert_hints(
        &game("must_flush = true").part("a.c", IN_C),
        &["Flush your output"],
    );
}

#[test]
#[ignore = "needs a JDK"]
fn a_java_program_that_never_flushes_can_play() {
    let java = "class G { public static void main(String[] a) { var in = new java.util.Scanner(System.in); int low = 1, high = 100; for (String said = \"\"; !said.equals(\"right\");) { int guess = (low + high) / 2; System.out.println(guess); said = in.next(); if (said.equals(\"higher\")) low = guess + 1; else high = guess - 1; } } }";
    assert_hints(&game("").part("G.java", java), &["ok"]);
}

#[test]
#[ignore = "is slow: it builds or runs many programs"]
fn whichever_side_goes_wrong_first_gives_the_verdict() {
    let desk = game("");
    let counts_up = desk.part("a.c", IN_C.replace("(low + high) / 2", "low"));
    assert_eq!(counts_up["verdict"], "wrong_answer");
    assert_hints(&counts_up, &["Seven guesses are enough."]);
    assert_eq!(
        counts_up["groups"][0]["failure"]["details"]
            .as_array()
            .unwrap()[..3],
        ["printed  1", "read     higher", "printed  2"]
    );
    assert_eq!(
        desk.part("a.py", "print(50)\ninput()\n1 / 0\n")["verdict"],
        "runtime_error"
    );
    assert_eq!(
        desk.part("a.py", "print('fifty')\ninput()\n")["verdict"],
        "grader_error"
    );
}

#[test]
#[ignore = "is slow: its programs use up their time"]
fn a_slow_interactor_costs_the_student_nothing() {
    let desk = game("");
    desk.write(
        "lab/judge.py",
        format!("import time\nwhile time.process_time() < 2.3:\n    pass\n{JUDGE}"),
    );
    assert_hints(&desk.part("a.c", IN_C), &["ok"]);
}

#[test]
fn an_interactor_that_closes_its_output_ends_the_input() {
    let part = format!(
        "interactor = 'judge.py'\n{}",
        groups_of(&["case = [{ stdin = '' }]"])
    );
    let desk = Desk::with_part("language = 'python'", &part);
    let judge = "import os, sys\nprint(2, 3, flush=True)\nos.close(1)\nos._exit(42 if sys.stdin.read().strip() == '5' else 43)";
    desk.write("lab/judge.py", judge);
    let sums_all = "import sys\nprint(sum(map(int, sys.stdin.read().split())))";
    assert_hints(&desk.part("main.py", sums_all), &["ok"]);
}
