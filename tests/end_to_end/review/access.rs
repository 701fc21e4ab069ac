//! The server answers only at its own address, and only to those who have its secret.

use predicates::str::contains;

use super::{Review, graded};
use crate::support::*;

#[test]
fn it_answers_only_its_own_address_with_the_secret() {
    let desk = graded();
    let review = Review::start(&desk);
    let host = format!("Host: {}", review.host);
    let path = &review.path;
    assert!(review.host.starts_with("127.0.0.1:"));
    for (target, headers, status) in [
        (format!("{path}class"), host.clone(), "200"),
        ("/class".into(), host.clone(), "403"),
        (format!("/{}/class", "0".repeat(32)), host.clone(), "403"),
        (format!("{path}class"), "Host: other.example".into(), "403"),
        (
            format!("{path}class"),
            format!("{host}\r\nOrigin: http://other.example"),
            "403",
        ),
        (format!("{path}report/results.json"), host.clone(), "422"),
    ] {
        assert_has(
            review.ask(&format!("GET {target}"), &headers, ""),
            &format!("HTTP/1.1 {status}"),
        );
    }
    desk.grader("review class --no-open")
        .assert()
        .code(2)
        .stderr(contains("run `grader class`"));
}

#[cfg(target_os = "linux")]
#[test]
fn the_browsers_command_line_has_an_address_that_is_good_once() {
    use std::os::unix::fs::PermissionsExt;
    let desk = graded();
    desk.write("bin/xdg-open", "#!/bin/sh\necho \"$1\" > opened\n")
        .write("opened", "");
    std::fs::set_permissions(desk.path("bin/xdg-open"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = desk.process(GRADER, "review out");
    command.env("PATH", desk.path("bin"));
    let review = Review::spawn(command);
    wait_until(|| desk.read("opened").ends_with('\n'));
    let opened = desk.read("opened");
    assert!(!opened.contains(review.path.trim_matches('/')));

    let origin = format!("http://{}", review.host);
    let request = format!("GET {}", opened.trim().strip_prefix(&origin).unwrap());
    let host = format!("Host: {}", review.host);
    assert_has(
        review.ask(&request, "Host: other.example", ""),
        "HTTP/1.1 403",
    );
    assert_has(
        review.ask(&request, &host, ""),
        &format!("location: {}\r\n", review.path),
    );
    assert_has(review.ask(&request, &host, ""), "HTTP/1.1 403");
}
