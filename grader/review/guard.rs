//! Keeps other users of the machine, and other pages in the browser, away from the class.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};

use super::ticket::Ticket;

/// The app may load only its own script and style, and may not be framed.
const APP_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/// The static pages carry the rest of their content security policy themselves.
const REPORT_POLICY: &str = "frame-ancestors 'none'";

pub struct Guard {
    pub port: u16,
    /// Every path of the app begins with this.
    pub secret_path: String,
    pub ticket: Option<Ticket>,
}

/// Lets a request through only if it comes from this machine's browser and knows the secret path.
pub async fn check(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    if !guard.is_from_here(&request) {
        return refusal();
    }
    let path = request.uri().path();
    let is_report = path.starts_with(&format!("{}report/", guard.secret_path));
    let policy = if is_report { REPORT_POLICY } else { APP_POLICY };
    let headers = [
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    if starts_with_secret(path, &guard.secret_path) {
        (headers, next.run(request).await).into_response()
    } else if guard.spends_ticket(path) {
        (headers, Redirect::to(&guard.secret_path)).into_response()
    } else {
        refusal()
    }
}

fn refusal() -> Response {
    (
        StatusCode::FORBIDDEN,
        "Open the whole address that `grader review` printed.",
    )
        .into_response()
}

fn starts_with_secret(path: &str, secret: &str) -> bool {
    let start = path.get(..secret.len()).unwrap_or_default();
    // Hashes are compared in constant time, so the time of an answer reveals nothing of the secret.
    blake3::hash(start.as_bytes()) == blake3::hash(secret.as_bytes())
}

impl Guard {
    /// Uses up the ticket if `path` is its address, and says whether the ticket was still good.
    fn spends_ticket(&self, path: &str) -> bool {
        match &self.ticket {
            Some(ticket) if starts_with_secret(path, ticket.path()) => ticket.spend(),
            _ => false,
        }
    }

    /// Says whether the request is addressed to this server, and no other site's page sent it.
    fn is_from_here(&self, request: &Request) -> bool {
        let host = request.headers().get(header::HOST);
        let origin = request.headers().get(header::ORIGIN);
        // A browser sends no origin when it simply opens a page.
        host.is_some_and(|host| self.is_this_server(host, ""))
            && origin.is_none_or(|origin| self.is_this_server(origin, "http://"))
    }

    /// Says whether a header's value is `scheme` followed by this server's host and port.
    fn is_this_server(&self, value: &HeaderValue, scheme: &str) -> bool {
        let port = self.port;
        ["127.0.0.1", "localhost"]
            .iter()
            .any(|host| *value == format!("{scheme}{host}:{port}"))
    }
}
