//! The spider problem: follow a spider down a [`Web`].

mod draw;
mod generate;
mod parse;
mod web;

pub use generate::generate;
pub use web::Web;
