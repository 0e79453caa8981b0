//! Drives the binary as a user would, with real compilers and processes.

#[macro_use]
mod support;

mod builds;
mod checkers;
mod class;
mod compare;
mod contests;
mod daily;
mod entries;
mod evidence;
mod formats;
mod grid;
mod html;
mod kernel;
mod languages;
mod layouts;
mod libraries;
mod listen;
mod machine;
mod manual;
mod packages;
mod readiness;
mod reports;
mod reuse;
mod round;
mod runtimes;
mod sandbox;
mod screen;
mod settings;
mod shards;
mod spider;
mod stress;
mod submissions;
mod terminal;
mod toolchains;
mod validation;
mod verdicts;
mod warm;
