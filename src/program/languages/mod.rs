//! What differs between languages.
//!
//! A language is a row of the `table`. One whose toolchain needs more than flags also has a
//! `Driver`, in a file of its own. `compile` and `run` make commands of the two.

pub mod cargo;
pub mod compile;
mod csharp;
mod definition;
mod driver;
mod gcc;
mod go;
mod haskell;
mod java;
mod jvm;
mod kotlin;
mod language;
mod node;
mod pascal;
mod python;
pub mod run;
mod rust;
mod script;
pub mod table;

pub use driver::{Compilation, Draft, Sources};
pub use language::{Language, language_of};
