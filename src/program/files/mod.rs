//! Which files a program has, and what it may read.
//!
//! A submission has a `private_copy` of its files. Any other program stays where it is: its own
//! files are its entry and the `imports` that lead on from there, and it may also read the
//! `shared_code` of the project. `access` turns all that into a sandbox's policy and `view`.

mod access;
mod imports;
mod listing;
mod own;
mod ownership;
mod private_copy;
mod shared_code;
mod view;

pub use access::{Access, Environment, Needs};
pub use imports::{Importer, MayRead};
pub use listing::{files_under, is_build_folder};
pub use own::OwnFiles;
pub use ownership::Ownership;
pub use private_copy::{DataFile, PrivateCopy, put_in_constants};
pub use shared_code::CodeSearch;
