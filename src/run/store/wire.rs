//! Messages between nntop's processes: a length of four bytes, then the value in postcard's encoding.

use std::io::{self, ErrorKind, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::run::protocol::Interest;

/// The encoding is not self-describing, so both ends must be the same release.
pub const RELEASE: &str = concat!("nntop ", env!("CARGO_PKG_VERSION"));
pub const COMMAND_BYTES: u32 = 1 << 16;
pub const EVENT_BYTES: u32 = 1 << 30;

/// A client's first message. The server answers with its own release.
#[derive(Serialize, Deserialize)]
pub struct Hello {
    pub release: String,
    pub interest: Interest,
}

pub fn send(mut stream: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut bytes = postcard::to_extend(message, vec![0; 4]).map_err(io::Error::other)?;
    let length = u32::try_from(bytes.len() - 4).map_err(io::Error::other)?;
    bytes[..4].copy_from_slice(&length.to_le_bytes());
    stream.write_all(&bytes)
}

pub fn receive<T: DeserializeOwned>(mut stream: impl Read, most_bytes: u32) -> io::Result<T> {
    let mut length = [0; 4];
    stream.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length);
    if length > most_bytes {
        return Err(io::Error::new(ErrorKind::InvalidData, "an oversized message"));
    }
    let mut bytes = vec![0; length as usize];
    stream.read_exact(&mut bytes)?;
    match postcard::take_from_bytes(&bytes) {
        Ok((message, [])) => Ok(message),
        _ => Err(io::Error::new(ErrorKind::InvalidData, "a garbled message")),
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::run::protocol::Command;

    #[test]
    fn a_spoilt_message_is_an_error_or_a_whole_command() {
        let commands = [
            Command::Set(vec![("lr".into(), "0.1".into())]),
            Command::Rewind { step: u64::MAX },
            Command::Detail(vec![3..=900]),
        ];
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut refused = 0;
        for command in commands.iter().cycle().take(20_000) {
            let mut bytes = Vec::new();
            send(&mut bytes, command).unwrap();
            assert_eq!(&receive::<Command>(&bytes[..], COMMAND_BYTES).unwrap(), command);
            let at = rng.random_range(0..bytes.len());
            bytes[at] = rng.random();
            refused += usize::from(receive::<Command>(&bytes[..], COMMAND_BYTES).is_err());
        }
        assert!(refused > 10_000, "{refused}");
    }
}
