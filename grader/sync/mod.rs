//! Talking to Canvas and Moodle: pulling an assignment's submissions, and pushing its marks.
//!
//! `http` is the only code that opens a connection or holds the token. Each platform turns its API
//! into the `Platform` trait, and `pull` and `push` decide everything else without knowing which
//! platform they talk to.

mod canvas;
mod connect;
mod http;
mod location;
mod lock;
mod moodle;
mod outage;
mod platform;
mod progress;
pub mod pull;
pub mod push;

pub use self::connect::connect;
pub use self::http::Token;
pub use self::location::Location;
pub use self::platform::{Platform, Update};
pub use self::progress::Progress;
