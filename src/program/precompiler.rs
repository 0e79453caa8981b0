//! The process that makes a precompiled header after gavel has given its verdicts.

use std::error::Error;
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use super::build::HeaderRecipe;
use super::builder::Builder;
use super::context::{Context, Machine};
use crate::os;
use crate::settings::{Assignment, Layer, Origin, Resolver};
use crate::stop::Stop;
use crate::suite::Suite;

/// The argument that makes gavel this process.
pub const PRECOMPILER_FLAG: &str = "--internal-precompile";

/// It comes on standard input, because `--env` may hold secrets.
#[derive(Serialize, Deserialize)]
struct Order {
    recipe: HeaderRecipe,
    sandbox_flags: Vec<Assignment>,
}

pub(super) fn start(recipe: HeaderRecipe, context: &Context) -> io::Result<()> {
    // On CI, and with no lasting cache, there is no next build to gain from it.
    if std::env::var_os("CI").is_some() || context.cache.is_temporary() {
        return Ok(());
    }
    let keys = ["allow", "allow-write", "env", "no-sandbox"];
    let in_force = keys.iter().flat_map(|key| context.suite.settings.assignments_of(key));
    let typed = in_force.filter(|(_, origin)| *origin == Origin::Flag);
    let order = Order { recipe, sandbox_flags: typed.map(|(flag, _)| flag.clone()).collect() };
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(PRECOMPILER_FLAG).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = command.spawn()?;
    let bytes = postcard::to_stdvec(&order).map_err(io::Error::other)?;
    let sent = child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(&bytes));
    // Under `--watch`, gavel outlives it.
    std::thread::spawn(move || child.wait());
    sent
}

pub fn precompile() -> Result<(), Box<dyn Error>> {
    os::go_to_background();
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let Order { recipe, sandbox_flags } = postcard::from_bytes(&bytes)?;
    let Resolver { base, project, .. } =
        Resolver::new(Layer::new(Origin::Flag, sandbox_flags), &[])?;
    let suite = Suite::new(base, project);
    let machine = Machine::open(!suite.settings.sandbox.no_sandbox)?;
    Builder::new(&suite, &machine, &Stop::default()).precompile(&recipe);
    machine.cache.trim();
    Ok(())
}
