//! What kind of file some bytes are. The content tells, never the name.

use std::io::Cursor;

use crate::data::DataError;
use crate::text::listed;

/// A kind of file, by its first bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileFormat {
    Text,
    Gzip,
    /// A workbook of today, or any other archive.
    Zip,
    /// A workbook in Excel's old binary format.
    Xls,
    Matlab,
    Parquet,
    /// One NumPy array.
    Npy,
    /// Columns that a program handed over.
    Packed,
    /// What a run keeps of its data.
    Extract,
    /// One that is not read: what it is, and the way out.
    Foreign(&'static str, &'static str),
}

const UNPACK: &str = "unpack it first; only gzip is read as it is";
const AS_CSV: &str = "save the table as CSV or Parquet";

/// The digit is the format's version.
pub const PACKED_SIGNATURE: &[u8] = b"\x89nntop table 2\n";
pub const EXTRACT_SIGNATURE: &[u8] = b"\x89nntop extract 3\n";

pub const NPY_SIGNATURE: &[u8] = b"\x93NUMPY";

const SIGNATURES: [(&[u8], FileFormat); 23] = [
    (EXTRACT_SIGNATURE, FileFormat::Extract),
    (PACKED_SIGNATURE, FileFormat::Packed),
    (b"\x1f\x8b", FileFormat::Gzip),
    (b"PK\x03\x04", FileFormat::Zip),
    (b"\xd0\xcf\x11\xe0", FileFormat::Xls),
    (b"BZh91AY", FileFormat::Foreign("packed with bzip2", UNPACK)),
    (b"\xfd7zXZ", FileFormat::Foreign("packed with xz", UNPACK)),
    (b"\x28\xb5\x2f\xfd", FileFormat::Foreign("packed with zstd", UNPACK)),
    (b"7z\xbc\xaf", FileFormat::Foreign("a 7z archive", UNPACK)),
    (b"Rar!\x1a", FileFormat::Foreign("a RAR archive", UNPACK)),
    (NPY_SIGNATURE, FileFormat::Npy),
    (b"PAR1\x15", FileFormat::Parquet),
    (b"ARROW1\0", FileFormat::Foreign("an Arrow or Feather file", AS_CSV)),
    (b"\x89HDF", FileFormat::Foreign("an HDF5 file, and not one of MATLAB's", AS_CSV)),
    (b"SQLite format 3\0", FileFormat::Foreign("an SQLite database", AS_CSV)),
    (b"\x80\x04\x95", FileFormat::Foreign("a Python pickle", AS_CSV)),
    (b"\x80\x05\x95", FileFormat::Foreign("a Python pickle", AS_CSV)),
    (b"X\n\0\0\0", FileFormat::Foreign("an R object (rds)", AS_CSV)),
    (b"RDX3\n", FileFormat::Foreign("an R workspace", AS_CSV)),
    (b"$FL2@", FileFormat::Foreign("an SPSS file", AS_CSV)),
    (b"<stata_dta>", FileFormat::Foreign("a Stata file", AS_CSV)),
    (b"Octave-1-", FileFormat::Foreign("in Octave's own binary format", SAVE_V7)),
    (b"%PDF-", FileFormat::Foreign("a PDF document", AS_CSV)),
];

const SAVE_V7: &str = "save it with save('-v7', …)";

impl FileFormat {
    pub fn of(bytes: &[u8]) -> Self {
        if bytes.starts_with(b"MATLAB ") && matches!(bytes.get(126..128), Some(b"IM" | b"MI")) {
            return Self::Matlab;
        }
        if matches!(bytes.get(257..263), Some(b"ustar\0" | b"ustar ")) && bytes[99] == 0 {
            return Self::Foreign("a tar archive", UNPACK);
        }
        let known = SIGNATURES.iter().find(|(signature, _)| bytes.starts_with(signature));
        known.map_or(Self::Text, |(_, format)| *format)
    }
}

/// The refusal of a file that is `what`.
pub fn foreign(name: &str, what: &str, way_out: &str) -> DataError {
    DataError::content(name, format!("this is {what}, which nntop does not read"), way_out)
}

/// Whether a zip archive is one of NumPy's arrays.
pub fn is_npz(bytes: &[u8]) -> bool {
    zip_names(bytes).is_some_and(|files| files.first().is_some_and(|file| file.ends_with(".npy")))
}

/// The first files in a zip archive. None if it is damaged.
fn zip_names(bytes: &[u8]) -> Option<Vec<String>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    let name_of = |index| Some(archive.by_index_raw(index).ok()?.name().ok()?.into_owned());
    Some((0..1000).map_while(name_of).collect())
}

/// Refuses a zip archive that is no workbook. One that is damaged is left to the workbook's reader.
pub fn check_zip(name: &str, bytes: &[u8]) -> Result<(), DataError> {
    let Some(files) = zip_names(bytes) else { return Ok(()) };
    let is_of_workbook = |file: &String| file.starts_with("xl") || file == "content.xml";
    if files.iter().any(is_of_workbook) {
        return Ok(());
    }
    Err(foreign(name, &format!("a zip archive (of {})", listed(&files, 4)), UNPACK))
}

/// Refuses text that has a structure of its own, and is no plain table.
pub fn check_text(name: &str, text: &str) -> Result<(), DataError> {
    let start = &text[..text.floor_char_boundary(1000)];
    let start: String = start.split_whitespace().collect::<String>().to_lowercase();
    let begins = |openings: &[&str]| openings.iter().any(|opening| start.starts_with(opening));
    let resave = "open it in a spreadsheet and save it as xlsx or CSV";
    if begins(&["<!doctypehtml", "<html", "<table", "<head", "<meta", "<style", "mime-version:"]) {
        return Err(foreign(name, "a web page (HTML), whatever its name says", resave));
    }
    if begins(&["<?xml"]) {
        return Err(foreign(name, "an XML document", resave));
    }
    if begins(&["{\"", "[{", "[["]) {
        return Err(foreign(name, "JSON", AS_CSV));
    }
    if begins(&["versionhttps://git-lfs"]) {
        return Err(foreign(name, "a Git LFS pointer", "fetch the data with `git lfs pull`"));
    }
    // A single matrix is just rows of numbers below some comments.
    if begins(&["#createdbyoctave"]) && text.matches("\n# name: ").count() > 1 {
        return Err(foreign(name, "several variables in Octave's own text format", SAVE_V7));
    }
    Ok(())
}
