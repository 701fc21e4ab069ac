//! Pictures that programs write or draw in a window.

use predicates::str::contains;

use crate::support::*;

/// A Python program that writes a grey PNG of 20 by 10 pixels. `row` is the expression for each row's bytes.
fn writer(row: &str, compression: u32) -> String {
    format!(
        "import struct, zlib\n\
         def chunk(data): return struct.pack('>I', len(data) - 4) + data + struct.pack('>I', zlib.crc32(data))\n\
         head = chunk(b'IHDR' + struct.pack('>IIB4x', 20, 10, 8))\n\
         rows = chunk(b'IDAT' + zlib.compress((b'\\0' + bytes({row})) * 10, {compression}))\n\
         open('out.png', 'wb').write(b'\\x89PNG\\r\\n\\x1a\\n' + head + rows + chunk(b'IEND'))\n"
    )
}

fn desk_with_reference(reference: &str, more_keys: &str) -> Desk {
    let groups = groups_of(&[&format!("case = [{{ stdin = '' }}]\n{more_keys}")]);
    let desk = Desk::with_part(
        "language = 'python'",
        &format!("reference = 'model.py'\n{groups}"),
    );
    desk.write("lab/model.py", reference);
    desk
}

#[test]
fn a_picture_is_compared_by_its_pixels_and_shown_on_the_page() {
    let desk = desk_with_reference(&writer("[100] * 20", 9), "");
    assert_hints(&desk.part("main.py", writer("[103] * 20", 0)), &["ok"]);

    desk.write("class/student-a/main.py", writer("[100] * 19 + [0]", 9));
    desk.grader("class lab class --out out").assert().success();
    let page = desk.read("out/feedback/student-a.html");
    assert_has(&page, "differs in 10 of its 200 pixels");
    assert_eq!(page.matches("<img src=\"data:image/png;base64,").count(), 3);
}

#[test]
fn a_group_states_its_tolerance_and_the_bundle_keeps_it() {
    let desk = desk_with_reference(
        &writer("[100] * 20", 9),
        "picture_tolerance = { colour = 0, pixels = 0.05 }",
    );
    desk.grader("bundle lab --out lab.zip").assert().success();
    for (row, wanted) in [
        ("[100] * 19 + [0]", "ok"),
        ("[101] * 20", "differs in 200 of"),
    ] {
        desk.write("main.py", writer(row, 9));
        assert_hints(&desk.check("lab.zip main.py")["parts"][0], &[wanted]);
    }
}

#[test]
fn a_huge_picture_is_refused() {
    let huge = writer("[100] * 20", 9).replace("20, 10, 8", "60000, 60000, 8");
    let desk = desk_with_reference(&writer("[100] * 20", 9), "");
    assert_hints(
        &desk.part("main.py", &huge),
        &["it is 60,000 by 60,000 pixels"],
    );
    desk.write("lab/model.py", huge);
    desk.grader("list lab")
        .assert()
        .failure()
        .stderr(contains("out.png cannot be used: it is 60,000"));
}

#[test]
#[ignore = "needs Xvfb and Python's tkinter"]
fn a_window_is_closed_and_compared() {
    let drawing = |length: u32, ending: &str| {
        format!("import turtle\nturtle.speed(0)\nturtle.forward({length})\n{ending}")
    };
    let desk = desk_with_reference(&drawing(100, "turtle.done()"), "");
    assert_hints(&desk.part("main.py", drawing(100, "")), &["ok"]);
    assert_hints(
        &desk.part("main.py", drawing(200, "turtle.exitonclick()")),
        &["window.png differs in"],
    );
    assert_hints(
        &desk.part("main.py", "import turtle"),
        &["should draw in a window"],
    );
}

/// The keys of `[build]` for a JDK that is not headless.
fn java_with_windows() -> String {
    let jdk = std::env::var("TEST_NEW_JDK").expect("TEST_NEW_JDK names a JDK");
    format!("language = 'java'\njava_home = '{jdk}'")
}

#[test]
#[ignore = "needs Xvfb, and in TEST_NEW_JDK a JDK that can open windows"]
fn a_crash_counts_although_its_window_stays_open() {
    let source = "import javax.swing.JFrame;
        class Main { public static void main(String[] words) {
            JFrame frame = new JFrame();
            frame.setDefaultCloseOperation(JFrame.EXIT_ON_CLOSE);
            frame.setVisible(true);
            System.out.println(\"hi\");
            System.out.println(words[0]);
        } }";
    let build = java_with_windows();
    let groups = groups_of(&["case = [{ stdout = 'hi' }]"]);
    let desk = Desk::with_part(&build, &groups);
    let part = desk.without_lines("lab").part("Main.java", source);
    assert_eq!(part["verdict"], "runtime_error", "{part:#}");

    let groups = groups_of(&["case = [{ stdin = '' }]"]);
    let desk = Desk::with_part(&build, &format!("reference = 'Main.java'\n{groups}"));
    desk.write("lab/Main.java", source)
        .grader("check lab lab/Main.java")
        .assert()
        .code(2)
        .stderr(contains("crashed while its window was open"));
}

#[test]
#[ignore = "needs Xvfb, and in TEST_NEW_JDK a JDK that can open windows"]
fn a_pause_is_waited_out_and_a_loop_that_polls_is_not() {
    let source = "import javax.swing.JFrame;
        class Main { public static void main(String[] words) throws Exception {
            JFrame frame = new JFrame();
            frame.setDefaultCloseOperation(JFrame.EXIT_ON_CLOSE);
            frame.setVisible(true);
            Thread.sleep(4000);
            System.out.println(\"hi\");
            for (int round = 0; round < 300; round++) Thread.sleep(100);
            System.out.println(\"never closed\");
        } }";
    let groups = groups_of(&["case = [{ stdout = 'hi' }]"]);
    let desk = Desk::with_part(&java_with_windows(), &groups);
    let part = desk.without_lines("lab").part("Main.java", source);
    assert_hints(&part, &["ok"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_screen_leads_to_no_other_socket_and_only_a_program_that_draws_has_one() {
    let desk = Desk::with_part(
        "language = 'python'",
        &groups_of(&["case = [{ stdout = 'none' }]"]),
    );
    let path = desk.path("socket");
    let listener = std::os::unix::net::UnixListener::bind(&path).unwrap();
    listener.set_nonblocking(true).unwrap();
    let program = format!(
        "import os, socket\ntry: socket.socket(socket.AF_UNIX).connect({path:?})\n\
         except OSError: print('screen' if 'DISPLAY' in os.environ else 'none')"
    );
    assert_hints(&desk.part("main.py", &program), &["ok"]);
    let with_import = desk.part("main.py", format!("if 0:\n import turtle\n{program}"));
    assert_has(&with_import["groups"][0]["failure"]["actual"], "screen");
    assert!(listener.accept().is_err());
}
