//! Bytes as people save them and as reports show them. [`Blob`] is the main type.

mod blob;
mod colours;
mod natural;
mod tokens;
mod units;
mod visible;

pub use blob::{Blob, read_text};
pub use colours::{Defused, coloured_lines, without_colours};
pub use natural::natural_key;
pub use tokens::{Piece, Tokens, is_space};
pub use units::{Size, parse_duration, plural, show_duration, show_number};
pub use visible::{
    Extent, clip, cut_line, missing, pad, quote, readable, shown_path, visible, visible_lines,
};
