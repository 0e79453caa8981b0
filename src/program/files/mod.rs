//! Which files a program has, and what it may read.

mod access;
mod gather;
mod own;
mod ownership;

pub use access::{Access, Environment, Needs};
pub use gather::{Gatherer, Imports, MayRead, files_under, shebang, shebang_mentions, source_text};
pub use own::OwnFiles;
pub use ownership::Ownership;
