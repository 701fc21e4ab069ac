//! The local web app for marking by hand. It shows a class and passes changes on, and computes no mark.

mod guard;
mod ticket;
mod views;

use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::extract::{self, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};

use self::guard::Guard;
use self::ticket::Ticket;
use crate::classroom::INDEX;
use crate::classroom::marking::{Action, Session};
use crate::model::Assignment;
use crate::render::pages::{self, Pages};
use crate::support::sync::lock;
use crate::support::text::printable;

const PAGE: &str = include_str!("app/index.html");
const SCRIPT: &str = include_str!("app/app.js");
const STYLE: &str = include_str!("app/app.css");

type Shared = Arc<Mutex<Session<Pages>>>;

pub struct Server {
    listener: std::net::TcpListener,
    port: u16,
    secret: String,
    ticket: Option<Ticket>,
    session: Shared,
}

impl Server {
    pub fn bind(folder: &Path, port: u16) -> Result<Self> {
        let pages = |assignment: &Assignment| {
            Pages::new(assignment.title())?.with_template(views::STUDENT, include_str!("app/student.html"))
        };
        let session = Arc::new(Mutex::new(Session::open(folder, pages)?));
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

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.secret)
    }

    /// An address that leads to `url` once. It is for a browser's command line, which other users can read.
    pub fn url_for_one_use(&mut self) -> String {
        let ticket = self.ticket.insert(Ticket::new());
        format!("http://127.0.0.1:{}{}", self.port, ticket.path())
    }

    /// Until Ctrl-C.
    pub fn run(self) -> Result<()> {
        let asset = |kind: &'static str, text: String| {
            get(move || async move { ([(header::CONTENT_TYPE, kind)], text) })
        };
        let at = |path: &str| format!("/{}/{path}", self.secret);
        let guard = Arc::new(Guard { port: self.port, secret_path: at(""), ticket: self.ticket });
        let app = Router::new()
            .route(&at(""), get(Html(PAGE)))
            .route(&at("app.js"), asset("text/javascript; charset=utf-8", SCRIPT.into()))
            .route(&at("app.css"), asset("text/css; charset=utf-8", [pages::STYLE, STYLE].concat()))
            .route(&at("class"), get(class))
            .route(&at("student/{key}"), get(student))
            .route(&at("change"), post(change))
            .route(&at("report/{*path}"), get(report))
            .layer(middleware::from_fn_with_state(guard, guard::check))
            .with_state(self.session);
        let interrupted = || {
            while !crate::sandbox::interrupted() {
                std::thread::sleep(Duration::from_millis(50))
            }
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let served = runtime.block_on(async {
            let stop = async move { drop(tokio::task::spawn_blocking(interrupted).await) };
            axum::serve(tokio::net::TcpListener::from_std(self.listener)?, app)
                .with_graceful_shutdown(stop)
                .await
        });
        runtime.shutdown_background();
        Ok(served?)
    }
}

/// An error goes to the page as plain text.
async fn with_session<T: IntoResponse + Send + 'static>(
    session: Shared,
    work: impl FnOnce(&mut Session<Pages>) -> Result<T> + Send + 'static,
) -> Response {
    let done = tokio::task::spawn_blocking(move || work(&mut lock(&session))).await;
    match done.map_err(anyhow::Error::from).flatten() {
        Ok(answer) => answer.into_response(),
        Err(error) => (StatusCode::UNPROCESSABLE_ENTITY, printable(&format!("{error:#}"))).into_response(),
    }
}

async fn class(State(session): State<Shared>) -> Response {
    with_session(session, |session| Ok(Json(views::class(session.class()?.0)))).await
}

async fn student(State(session): State<Shared>, extract::Path(key): extract::Path<String>) -> Response {
    with_session(session, move |session| {
        session.class().and_then(|(class, pages)| views::student(class, pages, &key)).map(Html)
    })
    .await
}

async fn change(State(session): State<Shared>, Json(actions): Json<Vec<Action>>) -> Response {
    with_session(session, |session| session.change(actions).map(Json)).await
}

/// The static report and the students' pages, and no other file.
async fn report(State(session): State<Shared>, extract::Path(path): extract::Path<String>) -> Response {
    with_session(session, move |session| {
        let class = session.class()?.0;
        ensure!(
            path == INDEX || class.results.iter().any(|result| result.feedback == path),
            "there is no such page"
        );
        Ok(Html(std::fs::read(class.folder.join(path))?))
    })
    .await
}
