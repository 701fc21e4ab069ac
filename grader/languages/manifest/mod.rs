//! What a `language.toml` says. The fields of these types are its keys.

mod description;
mod editing;
mod pattern;
mod tools;
mod tracing;

pub use self::description::*;
pub use self::editing::*;
pub use self::pattern::Pattern;
pub use self::tools::*;
pub use self::tracing::Tracing;
