//! A stream's bytes, fetched on a thread of their own so that a silence can be told from the end.

use std::io::{self, BufRead, BufReader, Read};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};
use flate2::bufread::MultiGzDecoder;

use super::format::FileFormat;
use crate::data::DataError;
use crate::text::printable;

const BLOCK_BYTES: usize = 1 << 16;
const BLOCKS_AHEAD: usize = 16;

type Block = io::Result<Vec<u8>>;

/// The receiving end. The thread keeps only a few blocks ahead of it.
pub struct Blocks {
    name: String,
    /// None once the stream has ended.
    arrivals: Option<Receiver<Block>>,
    is_live: bool,
}

impl Blocks {
    /// gzip is unpacked on the way.
    pub fn new(name: &str, reader: Box<dyn Read + Send>, is_live: bool) -> Self {
        let (sender, arrivals) = bounded(BLOCKS_AHEAD);
        std::thread::spawn(move || {
            if let Err(error) = fetch(reader, &sender) {
                sender.send(Err(error)).ok();
            }
        });
        Self { name: printable(name), arrivals: Some(arrivals), is_live }
    }

    /// Those of a stream that has ended.
    pub fn none() -> Self {
        Self { name: String::new(), arrivals: None, is_live: false }
    }

    pub fn has_ended(&self) -> bool {
        self.arrivals.is_none()
    }

    /// Appends about `wanted` bytes. Of a live stream, only those that come within `wait` of the
    /// first.
    pub fn append_to(
        &mut self,
        bytes: &mut Vec<u8>,
        wanted: usize,
        wait: Duration,
    ) -> Result<(), DataError> {
        let enough = bytes.len() + wanted;
        let mut deadline = None;
        while let Some(arrivals) = self.arrivals.as_ref().filter(|_| bytes.len() < enough) {
            let arrival = match deadline {
                Some(deadline) => arrivals.recv_deadline(deadline),
                None => arrivals.recv().map_err(Into::into),
            };
            match arrival {
                Ok(Ok(block)) => bytes.extend(block),
                Ok(Err(cause)) => return Err(DataError::Io { name: self.name.clone(), cause }),
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => self.arrivals = None,
            }
            if self.is_live {
                deadline.get_or_insert_with(|| Instant::now() + wait);
            }
        }
        Ok(())
    }
}

/// Returns at the stream's end, or when nobody wants any more of it.
fn fetch(reader: Box<dyn Read + Send>, sender: &Sender<Block>) -> io::Result<()> {
    let mut raw = BufReader::with_capacity(BLOCK_BYTES, reader);
    let mut unpacked: Box<dyn BufRead> = match FileFormat::of(raw.fill_buf()?) {
        FileFormat::Gzip => {
            Box::new(BufReader::with_capacity(BLOCK_BYTES, MultiGzDecoder::new(raw)))
        }
        _ => Box::new(raw),
    };
    loop {
        let block = unpacked.fill_buf()?.to_vec();
        unpacked.consume(block.len());
        if block.is_empty() || sender.send(Ok(block)).is_err() {
            return Ok(());
        }
    }
}
