//! The Kattis problem package format, legacy and 2025-09.

mod data;
mod manifest;
mod reader;
mod submissions;
mod yaml;

pub(super) use manifest::MANIFEST;
pub(super) use reader::read;
