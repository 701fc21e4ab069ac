//! Plain data. Nothing here touches a file, a process or a clock.

mod assignment;
mod case;
mod case_keys;
mod causes;
mod class;
mod config;
mod estimate;
mod fault;
mod file;
pub mod input;
mod literal;
mod marks;
pub mod names;
mod proof;
mod report;
mod rules;
mod settings;
mod trailer;
pub mod values;

pub use self::assignment::*;
pub use self::case::*;
pub use self::case_keys::*;
pub use self::causes::*;
pub use self::class::*;
pub use self::config::*;
pub use self::estimate::*;
pub use self::fault::*;
pub use self::file::*;
pub use self::literal::*;
pub use self::marks::*;
pub use self::proof::*;
pub use self::report::*;
pub use self::rules::*;
pub use self::settings::*;
pub use self::trailer::*;
