//! The review's server, and the client that tests use to reach it. `tests/browser` drives its pages.

mod access;
mod saving;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::*;

/// A running `grader review`, and a client that sends it what the app would. Dropping it kills the server.
pub struct Review {
    server: Child,
    host: String,
    /// Every address of the review starts with this path, which holds its secret.
    path: String,
}

impl Review {
    pub fn start(desk: &Desk) -> Self {
        Self::spawn(desk.process(GRADER, "review out --no-open --port 0"))
    }

    pub fn with(desk: &Desk, arguments: &str) -> Self {
        Self::spawn(desk.process(GRADER, &format!("review --no-open {arguments}")))
    }

    /// Starts the server, and reads its address from the first line that it prints.
    fn spawn(mut command: Command) -> Self {
        let mut server = command.stdout(Stdio::piped()).spawn().unwrap();
        let printed = BufReader::new(server.stdout.take().unwrap());
        let url = printed.lines().next().unwrap().unwrap();
        let address = url.strip_prefix("http://").unwrap();
        let (host, path) = address.split_once('/').unwrap();
        Self {
            server,
            host: host.into(),
            path: format!("/{path}"),
        }
    }

    /// Sends one HTTP request, and returns the whole response with its headers.
    fn ask(&self, request: &str, headers: &str, body: &str) -> String {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let fixed = format!(
            "Connection: close\r\nContent-Type: application/json\r\nContent-Length: {}",
            body.len()
        );
        write!(
            stream,
            "{request} HTTP/1.1\r\n{headers}\r\n{fixed}\r\n\r\n{body}"
        )
        .unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        answer
    }

    pub fn get(&self, path: &str) -> String {
        self.ask(
            &format!("GET {}{path}", self.path),
            &format!("Host: {}", self.host),
            "",
        )
    }

    pub fn class(&self) -> Value {
        let response = self.get("class");
        let (_, body) = response.split_once("\r\n\r\n").unwrap();
        serde_json::from_str(body).unwrap()
    }

    /// What the app calls the student with this id.
    pub fn key(&self, id: &str) -> String {
        let class = self.class();
        let student = class["students"]
            .as_array()
            .unwrap()
            .iter()
            .find(|student| student["id"] == id);
        student.unwrap()["key"].as_str().unwrap().to_owned()
    }

    pub fn post(&self, request: &Value) -> String {
        self.ask(
            &format!("POST {}change", self.path),
            &format!("Host: {}", self.host),
            &request.to_string(),
        )
    }

    /// Makes a request to save `actions`. They name students by id, and the request names them by key.
    pub fn request(&self, mut actions: Value) -> Value {
        for action in actions.as_array_mut().unwrap() {
            if let Some(student) = action.get_mut("student") {
                *student = self.key(student.as_str().unwrap()).into();
            }
        }
        json!({ "kind": "save", "id": rand::random::<u64>().to_string(), "tab": self.path, "actions": actions })
    }

    pub fn change(&self, actions: Value) -> String {
        self.post(&self.request(actions))
    }

    /// Sets a student's mark for a group of the part `main`, and asserts that this meets no conflict.
    pub fn mark(&self, student: &str, group: &str, value: &str) {
        let action = json!({
            "action": "set", "student": student, "column": "mark", "part": "main", "group": group, "value": value
        });
        assert_has(self.change(json!([action])), "\"conflict\":null");
    }

    pub fn undo(&self) -> String {
        let id = rand::random::<u64>().to_string();
        self.post(
            &json!({ "kind": "undo", "id": id, "tab": self.path, "opened": self.class()["now"] }),
        )
    }
}

impl Drop for Review {
    fn drop(&mut self) {
        self.server.kill().unwrap();
        self.server.wait().unwrap();
    }
}

/// A desk with a class graded into `out`, in which `a` has 10 marks and `b` has none.
fn graded() -> Desk {
    let desk = Desk::with_sum("");
    desk.write("class/a/main.c", RIGHT)
        .write("class/b/main.c", WRONG);
    desk.grader("class lab class --out out --marks-only")
        .assert()
        .success();
    desk
}
