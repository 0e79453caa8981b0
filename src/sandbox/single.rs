//! Runs one program on an input, with either launcher.

use std::io::{self, Seek};

use super::job::{Finished, Job};
use super::launch::{self, Launcher};
use super::policy::Policy;
use super::system::handle;
use crate::stop::Stop;
use crate::text::Blob;

impl Launcher {
    /// Runs a job on `input`, and returns its standard output too. `policy` is `None` without the
    /// sandbox.
    pub fn run(
        &mut self,
        job: Job,
        policy: Option<&Policy>,
        input: &Blob,
        stop: &Stop,
    ) -> io::Result<(Finished, Blob)> {
        let mut stdin = launch::input_file(input)?;
        let stdout = launch::output_file()?;
        self.start(job, policy, &[handle(&stdin), handle(&stdout)])?;
        let mut finished = self.wait(stop)?;
        finished.has_read_input = stdin.stream_position()? > 0;
        Ok((finished, Blob::from_file(stdout)?.into_printed()?))
    }
}
