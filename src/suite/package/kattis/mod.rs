//! The Kattis problem package format, legacy and 2025-09, with what DOMjudge and BAPCtools add.

mod data;
mod domjudge;
mod generators;
mod manifest;
mod programs;
mod reader;
mod rules;
mod submissions;
mod yaml;

pub(super) use domjudge::DOMJUDGE_FILE;
pub(super) use manifest::MANIFEST;
pub(super) use reader::read;
