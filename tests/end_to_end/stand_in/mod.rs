//! Stand-ins for Canvas and Moodle on loopback, written from the platforms' source.
//!
//! Both show one `Course`, which a test fills and reads through `StandIn::course`:
//!
//! ```text
//! let lms = StandIn::start(Kind::Canvas);
//! lms.course().enrol(1001, "Student A");
//! lms.course().add_assignment(1, "Lab 1", 10.0, "2026-10-05T23:59:00Z");
//! lms.course().assignment(1).hand_in(1001, "2026-10-05T09:00:00Z", &[("main.py", "print(5)")]);
//! lms.grader(&desk, &format!("pull {} --out class", lms.url(1))).assert().success();
//! ```

mod canvas;
mod canvas_json;
mod course;
mod faults;
mod http;
mod moodle;
mod moodle_json;
mod server;

use std::sync::{Arc, Mutex, MutexGuard};

pub use self::course::Course;
pub use self::faults::Fault;
use self::faults::Trap;
pub use self::server::{Kind, TOKEN};
use self::server::{Listener, State};
use crate::support::{Desk, GRADER};

/// A running Canvas or Moodle.
pub struct StandIn {
    pub kind: Kind,
    course: Arc<Mutex<Course>>,
    state: Arc<State>,
    /// The site and its file storage listen until these are dropped.
    _listeners: [Listener; 2],
}

impl StandIn {
    pub fn start(kind: Kind) -> Self {
        let course = Arc::new(Mutex::new(Course::default()));
        let (state, listeners) = server::start(kind, Arc::clone(&course));
        Self {
            kind,
            course,
            state,
            _listeners: listeners,
        }
    }

    /// Locks the course. The stand-in answers nothing until the result is dropped.
    pub fn course(&self) -> MutexGuard<'_, Course> {
        self.course.lock().unwrap()
    }

    pub fn site(&self) -> &str {
        &self.state.hosts.site
    }

    /// Gives the address of an assignment's page.
    pub fn url(&self, assignment: u64) -> String {
        let site = self.site();
        match self.kind {
            Kind::Canvas => format!("{site}/courses/{}/assignments/{assignment}", course::COURSE),
            Kind::Moodle => {
                let module = moodle_json::module_of(assignment);
                format!(
                    "{site}{}/mod/assign/view.php?id={module}",
                    moodle_json::FOLDER
                )
            }
        }
    }

    /// Makes a command that runs the grader on the desk, with the token.
    pub fn process(&self, desk: &Desk, line: &str) -> std::process::Command {
        let mut command = desk.process(GRADER, line);
        command
            .env("GRADER_LMS_TOKEN", TOKEN)
            .env_remove("SSL_CERT_FILE");
        command
    }

    pub fn grader(&self, desk: &Desk, line: &str) -> assert_cmd::Command {
        assert_cmd::Command::from_std(self.process(desk, line))
    }

    /// Gives `fault` to the next `times` requests that hold `text` in their line, as `requests` lists it.
    pub fn fail(&self, text: &str, fault: Fault, times: usize) {
        self.set_trap(text, fault, 0, times);
    }

    /// Lets this many requests pass, and makes the next one fail.
    pub fn fail_after(&self, passing: usize, fault: Fault) {
        self.set_trap("", fault, passing, 1);
    }

    fn set_trap(&self, text: &str, fault: Fault, passing: usize, times: usize) {
        self.state.traffic().traps.push(Trap {
            text: text.to_owned(),
            fault,
            passing,
            times,
        });
    }

    /// Says whether every fault that was asked for has happened.
    pub fn has_failed(&self) -> bool {
        self.state
            .traffic()
            .traps
            .iter()
            .all(|trap| trap.times == 0)
    }

    /// Switches every fault off.
    pub fn recover(&self) {
        self.state.traffic().traps.clear();
    }

    /// Takes the list of requests since the last call: the method, the address and any Moodle function.
    pub fn requests(&self) -> Vec<String> {
        std::mem::take(&mut self.state.traffic().requests)
    }

    /// Gives a text that only the requests which save a grade hold.
    pub fn saving(&self) -> &'static str {
        match self.kind {
            Kind::Canvas => "PUT ",
            Kind::Moodle => "mod_assign_save_grade",
        }
    }

    /// Gives a text that only the requests for a file hold.
    pub fn downloading(&self) -> &'static str {
        match self.kind {
            Kind::Canvas => "/stored/",
            Kind::Moodle => "/pluginfile.php/",
        }
    }

    /// Lists the requests that had the token in their address, or that took it to the file storage.
    pub fn leaks(&self) -> Vec<String> {
        self.state.traffic().leaks.clone()
    }
}
