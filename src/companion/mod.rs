//! Problems from the Competitive Companion browser extension.
//!
//! The `server` receives a [`Problem`], `label` names it, and `store` writes its files.

mod label;
mod problem;
mod server;
mod store;

pub use problem::Problem;
pub use server::{DEFAULT_PORT, serve};
pub use store::{Stored, store};
