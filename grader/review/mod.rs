//! The local web app for marking by hand. It shows a class and passes changes on, and computes no mark.

mod attempts;
mod blind;
mod guard;
mod mask;
mod pane;
mod requests;
mod routes;
mod ticket;
mod views;
mod wishes;
mod words;

use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use axum::middleware;

use self::guard::Guard;
use self::ticket::Ticket;
use crate::classroom::team::session::{Person, Session};
use crate::model::Assignment;
use crate::render::pages::Pages;

/// The server looks this often whether Ctrl-C has been pressed.
const INTERRUPT_POLL: Duration = Duration::from_millis(50);

pub struct Server {
    listener: std::net::TcpListener,
    port: u16,
    secret: String,
    ticket: Option<Ticket>,
    session: Session<Pages>,
}

impl Server {
    pub fn bind(folder: &Path, person: Person, port: u16) -> Result<Self> {
        let pages = |assignment: &Assignment| {
            Pages::new(assignment)?.with_template(pane::TEMPLATE, include_str!("app/student.html"))
        };
        let session = Session::open(folder, person, pages)?;
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .with_context(|| format!("cannot listen on port {port}; choose another with --port"))?;
        listener.set_nonblocking(true)?;
        Ok(Self {
            port: listener.local_addr()?.port(),
            listener,
            secret: format!("{:032x}", rand::random::<u128>()),
            ticket: None,
            session,
        })
    }

    pub fn hide_names(&self) -> Result<()> {
        self.session.journal.start_blind_marking()
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.secret)
    }

    /// Returns an address that redirects to `url` a single time. It is meant for a browser's
    /// command line, where other users of the machine can read it.
    pub fn url_for_one_use(&mut self) -> String {
        let ticket = self.ticket.insert(Ticket::new());
        format!("http://127.0.0.1:{}{}", self.port, ticket.path())
    }

    /// Serves the app until Ctrl-C is pressed.
    pub fn run(self) -> Result<()> {
        let secret_path = format!("/{}/", self.secret);
        let app = routes::all(&secret_path, Arc::new(Mutex::new(self.session)));
        let guard = Arc::new(Guard {
            port: self.port,
            secret_path,
            ticket: self.ticket,
        });
        let app = app.layer(middleware::from_fn_with_state(guard, guard::check));

        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let served = runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            axum::serve(listener, app)
                .with_graceful_shutdown(interruption())
                .await
        });
        runtime.shutdown_background();
        Ok(served?)
    }
}

/// Completes once Ctrl-C has been pressed.
async fn interruption() {
    let waiting = tokio::task::spawn_blocking(|| {
        while !crate::sandbox::interrupted() {
            std::thread::sleep(INTERRUPT_POLL);
        }
    });
    // If the waiting thread fails, the server stops too.
    let _ = waiting.await;
}
