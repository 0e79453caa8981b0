//! Every way to show a run. [`Terminal`] follows the stream of events; each other format is one
//! file with one function of the finished `Report`, and [`Destinations`] writes them.
//!
//! Results are plain data. All formats take their sentences from `wording`.

mod annotations;
mod csv;
mod destinations;
mod evidence;
mod feedback;
mod html;
mod json;
mod junit;
mod markdown;
mod summary;
mod terminal;
mod wording;

pub use destinations::Destinations;
pub use json::encode_result;
pub use terminal::{Console, Progress, Terminal, Volume};
