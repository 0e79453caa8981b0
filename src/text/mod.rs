//! Bytes as people save them and as reports show them. [`Blob`] is the main type.

mod blob;
mod natural;
mod tokens;
mod units;
mod visible;

pub use blob::{Blob, read_text};
pub use natural::natural_key;
pub use tokens::{Piece, Tokens, is_space};
pub use units::{Size, parse_duration, plural, show_duration, show_number};
pub use visible::{clip, pad, quote, shown_path, visible, visible_lines};
