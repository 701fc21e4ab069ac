//! Listening on loopback, and passing each request through the faults to a platform.

use std::io::{BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::json;

use super::course::Course;
use super::faults::{self, Fault, Trap};
use super::http::{Hosts, Request, Response};
use super::{canvas, moodle};

/// This is the only token that the stand-ins accept.
pub const TOKEN: &str = "0123456789abcdef0123456789abcdef";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Canvas,
    Moodle,
}

#[derive(Clone, Copy, PartialEq)]
enum Host {
    Site,
    Storage,
}

pub struct State {
    kind: Kind,
    pub hosts: Hosts,
    course: Arc<Mutex<Course>>,
    traffic: Mutex<Traffic>,
}

#[derive(Default)]
pub struct Traffic {
    pub traps: Vec<Trap>,
    pub requests: Vec<String>,
    pub leaks: Vec<String>,
}

impl Traffic {
    /// Logs a request and any leak of the token in it, and finds the fault that waits for it.
    fn receive(&mut self, host: Host, request: &Request) -> Option<Fault> {
        let line = request.line();
        let is_token_in_address = request.target.contains(TOKEN);
        let is_token_at_storage = host == Host::Storage && request.raw.contains(TOKEN);
        if is_token_in_address || is_token_at_storage {
            self.leaks.push(line.clone());
        }
        self.requests.push(line.clone());
        faults::spring(&mut self.traps, &line)
    }
}

/// A thread that accepts connections until this is dropped.
pub struct Listener {
    address: SocketAddr,
    is_stopped: Arc<AtomicBool>,
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        // The thread looks at the flag when a connection wakes it.
        let _ = TcpStream::connect(self.address);
    }
}

pub fn start(kind: Kind, course: Arc<Mutex<Course>>) -> (Arc<State>, [Listener; 2]) {
    let site = TcpListener::bind("127.0.0.1:0").unwrap();
    let storage = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = |socket: &TcpListener| format!("http://{}", socket.local_addr().unwrap());
    let state = Arc::new(State {
        kind,
        hosts: Hosts {
            site: origin(&site),
            storage: origin(&storage),
        },
        course,
        traffic: Mutex::default(),
    });
    let listeners = [
        listen(site, Host::Site, Arc::clone(&state)),
        listen(storage, Host::Storage, Arc::clone(&state)),
    ];
    (state, listeners)
}

fn listen(socket: TcpListener, host: Host, state: Arc<State>) -> Listener {
    let listener = Listener {
        address: socket.local_addr().unwrap(),
        is_stopped: Arc::default(),
    };
    let is_stopped = Arc::clone(&listener.is_stopped);
    std::thread::spawn(move || {
        for stream in socket.incoming().flatten() {
            if is_stopped.load(Ordering::SeqCst) {
                return;
            }
            let state = Arc::clone(&state);
            std::thread::spawn(move || state.serve(host, stream));
        }
    });
    listener
}

impl State {
    pub fn traffic(&self) -> MutexGuard<'_, Traffic> {
        self.traffic.lock().unwrap()
    }

    /// Answers the requests of one connection.
    fn serve(&self, host: Host, stream: TcpStream) {
        let mut reader = BufReader::new(stream);
        while let Some(request) = Request::read(&mut reader) {
            // The lock is held until the request has had its effect, so a test that sees the fault
            // spring also sees that effect.
            let mut traffic = self.traffic();
            let fault = traffic.receive(host, &request);
            let response = match fault {
                None | Some(Fault::SilenceAfterwards | Fault::CutShort) => {
                    self.answer(host, &request)
                }
                Some(fault) => self.failure(fault, &request),
            };
            drop(traffic);
            let bytes = response.bytes();
            match fault {
                Some(Fault::Silence | Fault::SilenceAfterwards) => {}
                Some(Fault::CutShort) => {
                    let missing = response.body.len() / 2 + 1;
                    let _ = reader.get_mut().write_all(&bytes[..bytes.len() - missing]);
                    return;
                }
                _ => {
                    let _ = reader.get_mut().write_all(&bytes);
                }
            }
        }
    }

    fn answer(&self, host: Host, request: &Request) -> Response {
        let course = &mut self.course.lock().unwrap();
        match (self.kind, host) {
            (Kind::Canvas, Host::Site) => canvas::answer(course, &self.hosts, TOKEN, request),
            (Kind::Moodle, Host::Site) => moodle::answer(course, &self.hosts, TOKEN, request),
            (_, Host::Storage) => canvas::answer_as_storage(course, &self.hosts, request),
        }
    }

    fn failure(&self, fault: Fault, request: &Request) -> Response {
        let message = format!("Something went wrong with {}", request.raw);
        match (fault, self.kind) {
            (Fault::Throttling, _) => Response::new(
                429,
                "text/plain",
                "429 Too Many Requests (Rate Limit Exceeded)\n",
            )
            .with("Retry-After", "0"),
            (Fault::OldThrottling, _) => {
                Response::new(403, "text/plain", "403 Forbidden (Rate Limit Exceeded)\n")
                    .with("X-Rate-Limit-Remaining", "0.0")
            }
            (Fault::NotFound, _) => Response::new(404, "text/html", "<h1>Not Found</h1>"),
            (Fault::ErrorWith200, Kind::Canvas) => {
                Response::json(200, &json!({"errors": [{"message": message}]}))
            }
            (Fault::ErrorWith200, Kind::Moodle) => {
                moodle::error(request, "dmlreadexception", &message)
            }
            (Fault::MaintenancePage, _) => Response::new(200, "text/html", "<h1>Back soon</h1>"),
            (Fault::FalseSuccess, _) => Response::json(200, &json!({})),
            _ => Response::new(502, "text/html", "<h1>Bad Gateway</h1>"),
        }
    }
}
