//! What planning and building share.

use std::io;

use super::build::WantedHeaders;
use super::cache::Cache;
use super::files::Access;
use crate::sandbox::{Sandbox, SandboxError};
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
    #[error("cannot open the build cache: {0}")]
    Cache(io::Error),
}

impl Machine {
    pub fn open(confined: bool) -> Result<Machine, MachineError> {
        Ok(Machine {
            sandbox: Sandbox::new(confined)?,
            cache: Cache::open().map_err(MachineError::Cache)?,
        })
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
