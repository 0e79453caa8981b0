//! Reads source code, far enough to tell where a program starts and which files it imports.
//!
//! The `lexer` drops comments and sets literals apart, so that neither is taken for code. Each
//! language then makes an [`Outline`] of the tokens.

mod lexer;
mod outline;
mod text;

pub use lexer::{Lexer, Token};
pub use outline::{Import, Outline, at_top_level, has_word, joined, lines, type_names};
pub use text::{Strictness, mended, shebang, shebang_mentions, source_text};
