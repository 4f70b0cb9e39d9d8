//! A MATLAB value, as both versions of the file format give it.

use crate::data::limits;

/// How deeply cells and structs are followed.
pub const MOST_DEPTH: usize = 16;

/// Sizes are as MATLAB shows them, and elements are in its order: column by column.
#[derive(Clone, Debug, PartialEq)]
pub enum Array {
    Numbers {
        size: Vec<usize>,
        values: Vec<f64>,
    },
    /// The rows of an array of characters.
    Text(Vec<String>),
    Cells {
        size: Vec<usize>,
        cells: Vec<Array>,
    },
    /// Per field, its value in each element of the struct array.
    Struct(Vec<(String, Vec<Array>)>),
    /// What it is, as a phrase.
    Unread(String),
}

/// The file breaks the format's rules, or is cut short.
#[derive(Debug)]
pub struct Damaged;

/// The number of elements, unless it is too many to hold.
pub fn count(size: &[usize]) -> Option<usize> {
    let count = size.iter().try_fold(1usize, |count, &length| count.checked_mul(length))?;
    (count <= limits::CELLS.most()).then_some(count)
}

impl Array {
    pub fn numbers(size: Vec<usize>, values: Vec<f64>) -> Result<Self, Damaged> {
        if size.len() < 2 || count(&size) != Some(values.len()) {
            return Err(Damaged);
        }
        Ok(Self::Numbers { size, values })
    }

    pub fn cells(size: Vec<usize>, cells: Vec<Array>) -> Result<Self, Damaged> {
        if size.len() < 2 || count(&size) != Some(cells.len()) {
            return Err(Damaged);
        }
        Ok(Self::Cells { size, cells })
    }

    /// From UTF-16. MATLAB pads the shorter rows with spaces.
    pub fn text(rows: usize, units: &[u16]) -> Self {
        let row = |row: usize| {
            let units: Vec<u16> = units[row..].iter().step_by(rows).copied().collect();
            String::from_utf16_lossy(&units).trim().to_owned()
        };
        Self::Text((0..rows.min(units.len())).map(row).collect())
    }

    /// From compressed columns: `starts` tells where each begins among the `rows` and `entries`.
    pub fn sparse(
        height: usize,
        starts: &[f64],
        rows: &[f64],
        entries: &[f64],
    ) -> Result<Self, Damaged> {
        let size = vec![height, starts.len().checked_sub(1).ok_or(Damaged)?];
        let Some(count) = count(&size).filter(|&count| count <= limits::UNPACKED_CELLS.most) else {
            return Ok(Self::Unread("a sparse matrix too large to fill in".into()));
        };
        let mut values = vec![0.0; count];
        if !starts.is_sorted() {
            return Err(Damaged);
        }
        for (column, ends) in starts.windows(2).enumerate() {
            for entry in ends[0] as usize..ends[1] as usize {
                let row = *rows.get(entry).ok_or(Damaged)? as usize;
                if row >= height {
                    return Err(Damaged);
                }
                values[column * height + row] = *entries.get(entry).ok_or(Damaged)?;
            }
        }
        Ok(Self::Numbers { size, values })
    }

    pub fn object(class: &str) -> Self {
        Self::Unread(format!("an object of class {class}"))
    }

    pub fn complex() -> Self {
        Self::Unread("complex numbers".into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sparse_matrix_is_filled_in_column_by_column() {
        let sparse = |rows| Array::sparse(2, &[0.0, 1.0, 1.0, 2.0], rows, &[5.0, 7.0]).ok();
        let values = vec![0.0, 5.0, 0.0, 0.0, 7.0, 0.0];
        assert_eq!(sparse(&[1.0, 0.0]), Some(Array::Numbers { size: vec![2, 3], values }));
        assert_eq!(sparse(&[1.0, 2.0]), None);
    }
}
