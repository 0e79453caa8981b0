//! What planning and building share.

use std::io;

use super::build::WantedHeaders;
use super::cache::Cache;
use super::files::Access;
use crate::sandbox::{Sandbox, SandboxError};
use crate::settings::user_settings_file;
use crate::stop::Stop;
use crate::suite::Suite;

/// What running programs takes. Built-in solvers need none of it.
pub struct Machine {
    pub sandbox: Sandbox,
    pub cache: Cache,
}

#[derive(Debug, thiserror::Error)]
pub enum MachineError {
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error(
        "{}. To run programs that you trust, pass --no-sandbox. To make that permanent, put the line `no-sandbox = true` at the top of {file}",
        SandboxError::Unsupported
    )]
    Unconfinable { file: String },
    #[error("cannot open the build cache: {0}")]
    Cache(io::Error),
}

impl Machine {
    pub fn open(confined: bool) -> Result<Machine, MachineError> {
        let sandbox = Sandbox::new(confined).map_err(|error| match error {
            SandboxError::Unsupported => MachineError::Unconfinable {
                file: user_settings_file().unwrap_or_default().display().to_string(),
            },
            other => other.into(),
        })?;
        Ok(Machine { sandbox, cache: Cache::open().map_err(MachineError::Cache)? })
    }
}

/// Many threads may use it at once.
pub struct Context<'a> {
    pub suite: &'a Suite,
    pub sandbox: &'a Sandbox,
    pub cache: &'a Cache,
    pub access: Access<'a>,
    pub stop: &'a Stop,
    pub wanted_headers: WantedHeaders,
}
