//! Level 5 MAT-files, which `save` writes with `-v6` and `-v7`: a header, then tagged elements.
//!
//! No length in the file is trusted: nothing is allocated but for bytes that are really there.

use std::io::Read;

use flate2::read::ZlibDecoder;

use super::array::{Array, Damaged, MOST_DEPTH, count};
use crate::data::limits;

const HEADER_BYTES: usize = 128;

/// The types of element.
mod kind {
    pub const INT8: u32 = 1;
    pub const UINT8: u32 = 2;
    pub const INT16: u32 = 3;
    pub const UINT16: u32 = 4;
    pub const INT32: u32 = 5;
    pub const UINT32: u32 = 6;
    pub const SINGLE: u32 = 7;
    pub const DOUBLE: u32 = 9;
    pub const INT64: u32 = 12;
    pub const UINT64: u32 = 13;
    pub const MATRIX: u32 = 14;
    pub const COMPRESSED: u32 = 15;
    pub const UTF8: u32 = 16;
    pub const UTF16: u32 = 17;
    pub const UTF32: u32 = 18;
}

/// The classes of array, and the flags beside them.
mod class {
    pub const CELL: u32 = 1;
    pub const STRUCT: u32 = 2;
    pub const OBJECT: u32 = 3;
    pub const CHAR: u32 = 4;
    pub const SPARSE: u32 = 5;
    pub const DOUBLE: u32 = 6;
    pub const UINT64: u32 = 15;
    pub const FUNCTION: u32 = 16;
    pub const OPAQUE: u32 = 17;
    pub const IS_LOGICAL: u32 = 0x200;
    pub const IS_COMPLEX: u32 = 0x800;
}

/// The file's variables, in its order.
pub fn variables(bytes: &[u8]) -> Result<Vec<(String, Array)>, Damaged> {
    let (header, rest) = bytes.split_at_checked(HEADER_BYTES).ok_or(Damaged)?;
    let mut elements = Elements { rest, is_big_endian: header.ends_with(b"MI") };
    let mut room = limits::FILE.most() as u64;
    let mut variables = Vec::new();
    while elements.rest.iter().any(|&byte| byte != 0) {
        let (kind, content) = elements.next()?;
        let variable = match kind {
            kind::MATRIX => elements.within(content).array(0)?,
            kind::COMPRESSED => {
                let mut unpacked = Vec::new();
                let mut decoder = ZlibDecoder::new(content).take(room);
                room -= decoder.read_to_end(&mut unpacked).map_err(|_| Damaged)? as u64;
                elements.within(&unpacked).child(0)?
            }
            _ => return Err(Damaged),
        };
        // The content of objects is kept in a variable with no name.
        if !variable.0.is_empty() {
            variables.push(variable);
        }
    }
    Ok(variables)
}

/// The elements that are yet to be read.
struct Elements<'a> {
    rest: &'a [u8],
    is_big_endian: bool,
}

impl<'a> Elements<'a> {
    fn within<'b>(&self, content: &'b [u8]) -> Elements<'b> {
        Elements { rest: content, is_big_endian: self.is_big_endian }
    }

    fn word(&mut self) -> Result<u32, Damaged> {
        let (bytes, rest) = self.rest.split_first_chunk().ok_or(Damaged)?;
        self.rest = rest;
        Ok(if self.is_big_endian { u32::from_be_bytes(*bytes) } else { u32::from_le_bytes(*bytes) })
    }

    /// The next element's type and content.
    fn next(&mut self) -> Result<(u32, &'a [u8]), Damaged> {
        let tag = self.word()?;
        let kind = tag & 0xffff;
        // Up to four bytes are packed into the tag itself.
        let is_small = tag > 0xffff;
        let length = if is_small { tag >> 16 } else { self.word()? } as usize;
        let content = self.rest.get(..length).ok_or(Damaged)?;
        let padded = match kind {
            _ if is_small => 4,
            kind::COMPRESSED => length,
            _ => length.next_multiple_of(8),
        };
        self.rest = self.rest.get(padded.max(length)..).unwrap_or_default();
        Ok((kind, content))
    }

    fn numbers(&mut self) -> Result<Vec<f64>, Damaged> {
        let (kind, content) = self.next()?;
        self.widen(kind, content)
    }

    /// Whatever an array's class, MATLAB stores its numbers in the narrowest type that holds them.
    fn widen(&self, kind: u32, content: &[u8]) -> Result<Vec<f64>, Damaged> {
        macro_rules! each {
            ($type:ty) => {{
                let read = if self.is_big_endian {
                    <$type>::from_be_bytes
                } else {
                    <$type>::from_le_bytes
                };
                content.as_chunks().0.iter().map(|&bytes| read(bytes) as f64).collect()
            }};
        }
        Ok(match kind {
            kind::INT8 => each!(i8),
            kind::UINT8 => each!(u8),
            kind::INT16 => each!(i16),
            kind::UINT16 | kind::UTF16 => each!(u16),
            kind::INT32 => each!(i32),
            kind::UINT32 | kind::UTF32 => each!(u32),
            kind::SINGLE => each!(f32),
            kind::DOUBLE => each!(f64),
            kind::INT64 => each!(i64),
            kind::UINT64 => each!(u64),
            _ => return Err(Damaged),
        })
    }

    fn name(&mut self) -> Result<String, Damaged> {
        Ok(name_of(self.next()?.1))
    }

    /// The next element, which must be an array.
    fn child(&mut self, depth: usize) -> Result<(String, Array), Damaged> {
        match self.next()? {
            (kind::MATRIX, content) => self.within(content).array(depth),
            _ => Err(Damaged),
        }
    }

    /// The name and the value of the array that these elements make up.
    fn array(mut self, depth: usize) -> Result<(String, Array), Damaged> {
        if self.rest.is_empty() {
            return Ok((String::new(), Array::Text(Vec::new())));
        }
        let flags = *self.numbers()?.first().ok_or(Damaged)? as u32;
        if flags & 0xff == class::OPAQUE {
            let name = self.name()?;
            let _system = self.name()?;
            let class = self.name()?;
            return Ok((name, Array::object(&class)));
        }
        let size: Vec<usize> = self.numbers()?.into_iter().map(|length| length as usize).collect();
        let rows = *size.first().ok_or(Damaged)?;
        let name = self.name()?;
        let array = match flags & 0xff {
            _ if flags & class::IS_COMPLEX != 0 => Array::complex(),
            class::CELL | class::STRUCT if depth >= MOST_DEPTH => {
                Array::Unread("nested too deeply".into())
            }
            class::CELL => {
                let mut cells = Vec::new();
                for _ in 0..count(&size).ok_or(Damaged)? {
                    cells.push(self.child(depth + 1)?.1);
                }
                Array::cells(size, cells)?
            }
            class::STRUCT => self.fields(count(&size).ok_or(Damaged)?, depth)?,
            class::OBJECT => Array::object(&self.name()?),
            class::CHAR => Array::text(rows, &self.utf16()?),
            class::SPARSE => self.sparse(rows, flags & class::IS_LOGICAL != 0)?,
            class::DOUBLE..=class::UINT64 => Array::numbers(size, self.numbers()?)?,
            class::FUNCTION => Array::Unread("a function handle".into()),
            _ => return Err(Damaged),
        };
        Ok((name, array))
    }

    fn utf16(&mut self) -> Result<Vec<u16>, Damaged> {
        Ok(match self.next()? {
            (kind::UTF8, content) => String::from_utf8_lossy(content).encode_utf16().collect(),
            (kind, content) => self.widen(kind, content)?.into_iter().map(|c| c as u16).collect(),
        })
    }

    fn sparse(&mut self, height: usize, is_logical: bool) -> Result<Array, Damaged> {
        let rows = self.numbers()?;
        let starts = self.numbers()?;
        // MATLAB tags the bytes of a logical matrix as doubles, and they are all ones.
        let entries = if is_logical { vec![1.0; rows.len()] } else { self.numbers()? };
        Array::sparse(height, &starts, &rows, &entries)
    }

    fn fields(&mut self, elements: usize, depth: usize) -> Result<Array, Damaged> {
        let name_length = *self.numbers()?.first().ok_or(Damaged)? as usize;
        let names = self.next()?.1.chunks(name_length.max(1));
        let mut fields: Vec<_> = names.map(|name| (name_of(name), Vec::new())).collect();
        for index in 0..elements.saturating_mul(fields.len()) {
            let field = index % fields.len();
            fields[field].1.push(self.child(depth + 1)?.1);
        }
        Ok(Array::Struct(fields))
    }
}

fn name_of(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}
