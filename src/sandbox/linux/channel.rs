//! Messages and descriptors between gavel and a launcher, over a Unix socket.

use std::io::{self, IoSlice, IoSliceMut, Read};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::sandbox::job::{Finished, Job};
use crate::sandbox::policy::{Policy, Profile};
use crate::sandbox::view::View;

const LENGTH: usize = size_of::<u32>();

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    /// Comes first. `abi` is `None` without the sandbox. If the view has covers, the launcher
    /// replies once it has put them on, and ends if it cannot.
    Hello {
        profile: Profile,
        abi: Option<i32>,
        cores: Vec<usize>,
        view: Option<View>,
    },
    Learn(Policy),
    /// Comes with standard input and output, and with the log of standard error if it has one.
    Run {
        job: Job,
        policy: Option<u64>,
    },
    Cancel,
    /// Cancels the job once it waits to read its input, or after this long.
    StopWhenIdle(Duration),
    Quit,
}

/// An error crosses the socket as its text.
pub(super) type JobReply = Result<Finished, String>;

pub(super) fn send_bytes(
    socket: &UnixStream,
    mut bytes: &[u8],
    descriptors: &[BorrowedFd],
) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !descriptors.is_empty() {
        control.push(SendAncillaryMessage::ScmRights(descriptors));
    }
    while !bytes.is_empty() {
        let send = || {
            rustix::net::sendmsg(socket, &[IoSlice::new(bytes)], &mut control, SendFlags::NOSIGNAL)
        };
        bytes = &bytes[rustix::io::retry_on_intr(send)?..];
        control.clear();
    }
    Ok(())
}

pub(super) fn send(
    socket: &UnixStream,
    message: &impl Serialize,
    descriptors: &[BorrowedFd],
) -> io::Result<()> {
    let mut bytes = postcard::to_extend(message, vec![0; LENGTH]).map_err(io::Error::other)?;
    let length = (bytes.len() - LENGTH) as u32;
    bytes[..LENGTH].copy_from_slice(&length.to_ne_bytes());
    send_bytes(socket, &bytes, descriptors)
}

/// Reads the length apart from the message, so that it never takes the start of the next one.
pub(super) fn receive<T: DeserializeOwned>(
    mut socket: &UnixStream,
) -> io::Result<(T, Vec<OwnedFd>)> {
    let mut length = [0; LENGTH];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let read = rustix::io::retry_on_intr(|| {
        rustix::net::recvmsg(
            socket,
            &mut [IoSliceMut::new(&mut length)],
            &mut control,
            RecvFlags::CMSG_CLOEXEC,
        )
    })?;
    socket.read_exact(&mut length[read.bytes..])?;
    let mut descriptors = Vec::new();
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(received) = message {
            descriptors.extend(received);
        }
    }
    let mut bytes = vec![0; u32::from_ne_bytes(length) as usize];
    socket.read_exact(&mut bytes)?;
    Ok((postcard::from_bytes(&bytes).map_err(io::Error::other)?, descriptors))
}
