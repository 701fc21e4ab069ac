//! Keeps other users of the machine, and other pages in the browser, away from the class.

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

const APP_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/// The static pages bring the rest of their own.
const REPORT_POLICY: &str = "frame-ancestors 'none'";

pub async fn check(State((port, secret)): State<(u16, String)>, request: Request, next: Next) -> Response {
    if !is_allowed(&request, port, &secret) {
        return (StatusCode::FORBIDDEN, "Open the whole address that `grader review` printed.")
            .into_response();
    }
    let headers = [
        (
            header::CONTENT_SECURITY_POLICY,
            if request.uri().path().starts_with(&format!("{secret}report/")) {
                REPORT_POLICY
            } else {
                APP_POLICY
            },
        ),
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, next.run(request).await).into_response()
}

fn is_allowed(request: &Request, port: u16, secret: &str) -> bool {
    let is_ours = |name, scheme: &str| {
        let own = ["127.0.0.1", "localhost"].map(|host| format!("{scheme}{host}:{port}"));
        request.headers().get(name).map(|value| own.iter().any(|own| value == own))
    };
    let start = request.uri().path().get(..secret.len()).unwrap_or_default();
    // Hashes compare in constant time.
    let has_secret = blake3::hash(start.as_bytes()) == blake3::hash(secret.as_bytes());
    has_secret && is_ours(header::HOST, "") == Some(true) && is_ours(header::ORIGIN, "http://") != Some(false)
}
