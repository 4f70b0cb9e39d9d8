//! A checksum inside each export, by which a later one tells whether the user has changed it.

use memchr::memmem;

/// Stands in the content until it is sealed. It must come before any of the user's text.
pub const BLANK: &str = "nntop checksum 0000000000000000";
const DIGITS: usize = 16;

/// Fills in the checksum, which is that of the content with its blank.
pub fn sealed(mut content: Vec<u8>) -> Vec<u8> {
    let label = &BLANK[..BLANK.len() - DIGITS];
    let start = memmem::find(&content, label.as_bytes()).map(|at| at + label.len());
    if let Some(start) = start.filter(|start| start + DIGITS <= content.len()) {
        content[start..start + DIGITS].fill(b'0');
        let checksum = format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&content));
        content[start..start + DIGITS].copy_from_slice(checksum.as_bytes());
    }
    content
}

/// Whether this is an export just as it was written.
pub fn is_intact(content: &[u8]) -> bool {
    let label = &BLANK[..BLANK.len() - DIGITS];
    memmem::find(content, label.as_bytes()).is_some() && sealed(content.to_vec()) == content
}
