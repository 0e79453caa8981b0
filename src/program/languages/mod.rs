//! What differs between languages.
//!
//! A language is a row of the `table`. One whose toolchain needs more than flags also has a
//! `Driver`, in a file of its own. `compile` and `run` make commands of the two.

pub mod cargo;
pub mod compile;
mod definition;
mod gcc;
mod go;
mod java;
mod python;
pub mod run;
pub mod table;

pub use definition::{Compilation, Language, Sources};
