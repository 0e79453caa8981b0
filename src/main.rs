use std::process::ExitCode;

use gavel::{cli, sandbox};

fn main() -> ExitCode {
    if std::env::args_os().next().is_some_and(|name| name == sandbox::LAUNCHER_NAME) {
        return sandbox::serve().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    ExitCode::from(cli::main())
}
