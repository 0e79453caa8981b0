//! Drives the binary as a user would, with real compilers and processes.

// The tests that some helpers serve are left out on other systems.
#![cfg_attr(any(not(target_os = "linux"), feature = "portable"), allow(dead_code, unused_imports))]

#[macro_use]
mod support;

mod compare;
mod grid;
mod spider;
mod systems;

// These use bash and the GNU tools.
#[cfg(target_os = "linux")]
mod builds;
#[cfg(target_os = "linux")]
mod checkers;
#[cfg(target_os = "linux")]
mod class;
#[cfg(target_os = "linux")]
mod contests;
#[cfg(target_os = "linux")]
mod daily;
#[cfg(target_os = "linux")]
mod described;
#[cfg(target_os = "linux")]
mod entries;
#[cfg(target_os = "linux")]
mod evidence;
#[cfg(target_os = "linux")]
mod formats;
#[cfg(target_os = "linux")]
mod html;
#[cfg(target_os = "linux")]
mod languages;
#[cfg(target_os = "linux")]
mod layouts;
#[cfg(target_os = "linux")]
mod libraries;
#[cfg(target_os = "linux")]
mod listen;
#[cfg(target_os = "linux")]
mod machine;
#[cfg(target_os = "linux")]
mod manual;
#[cfg(target_os = "linux")]
mod packages;
#[cfg(target_os = "linux")]
mod readiness;
#[cfg(target_os = "linux")]
mod reports;
#[cfg(target_os = "linux")]
mod reuse;
#[cfg(target_os = "linux")]
mod round;
#[cfg(target_os = "linux")]
mod runtimes;
#[cfg(target_os = "linux")]
mod screen;
#[cfg(target_os = "linux")]
mod settings;
#[cfg(target_os = "linux")]
mod shards;
#[cfg(target_os = "linux")]
mod stress;
#[cfg(target_os = "linux")]
mod submissions;
#[cfg(target_os = "linux")]
mod terminal;
#[cfg(target_os = "linux")]
mod validation;
#[cfg(target_os = "linux")]
mod verdicts;

#[cfg(all(target_os = "linux", not(feature = "portable")))]
mod kernel;
#[cfg(all(target_os = "linux", not(feature = "portable")))]
mod sandbox;
#[cfg(all(target_os = "linux", not(feature = "portable")))]
mod toolchains;
#[cfg(all(target_os = "linux", not(feature = "portable")))]
mod warm;
