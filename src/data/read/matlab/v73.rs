//! MAT-files of version 7.3, which are HDF5 files with MATLAB's classes as attributes.

use std::collections::HashMap;

use hdf5_pure::{AttrValue, DType, Dataset, File, Group, Object};

use super::array::{Array, Damaged, MOST_DEPTH, count};
use crate::data::limits;

impl From<hdf5_pure::Error> for Damaged {
    fn from(_: hdf5_pure::Error) -> Self {
        Self
    }
}

/// The file's variables. HDF5 keeps no order, so they come by the alphabet.
pub fn variables(bytes: &[u8]) -> Result<Vec<(String, Array)>, Damaged> {
    let file = File::from_bytes(bytes.to_vec())?;
    let mut reader = Reader { objects_left: bytes.len(), values_left: limits::CELLS.most() };
    let variable = |(name, object)| Ok((name, reader.array(&object, 0)?));
    members(&file.root())?.into_iter().map(variable).collect()
}

fn members(group: &Group) -> Result<Vec<(String, Object)>, Damaged> {
    let mut members = Vec::new();
    for name in group.datasets()? {
        let dataset = Box::new(group.dataset(&name)?);
        members.push((name, Object::Dataset(dataset)));
    }
    // `#refs#` holds the content of cells, and `#subsystem#` that of objects.
    for name in group.groups()?.into_iter().filter(|name| !name.starts_with('#')) {
        let inner = group.group(&name)?;
        members.push((name, Object::Group(inner)));
    }
    members.sort_by_key(|(name, _)| name.to_lowercase());
    Ok(members)
}

/// What may yet be read. References can form loops, and a dataset can claim any size.
struct Reader {
    objects_left: usize,
    values_left: usize,
}

type Attributes = HashMap<String, AttrValue>;

fn class_of(attributes: &Attributes) -> Option<&str> {
    attributes.get("MATLAB_class").and_then(AttrValue::as_str)
}

impl Reader {
    fn array(&mut self, object: &Object, depth: usize) -> Result<Array, Damaged> {
        self.objects_left = self.objects_left.checked_sub(1).ok_or(Damaged)?;
        match object {
            _ if depth > MOST_DEPTH => Ok(Array::Unread("nested too deeply".into())),
            Object::Dataset(dataset) => self.dataset(dataset, depth),
            Object::Group(group) => self.group(group, depth),
            _ => Err(Damaged),
        }
    }

    /// HDF5 lists the lengths in the other order.
    fn size(&mut self, dataset: &Dataset) -> Result<Vec<usize>, Damaged> {
        let mut size: Vec<usize> = dataset.shape()?.iter().rev().map(|&n| n as usize).collect();
        size.resize(size.len().max(2), 1);
        let count = count(&size).ok_or(Damaged)?;
        self.values_left = self.values_left.checked_sub(count).ok_or(Damaged)?;
        Ok(size)
    }

    fn numbers(&mut self, dataset: &Dataset) -> Result<Vec<f64>, Damaged> {
        self.size(dataset)?;
        Ok(dataset.read_f64()?)
    }

    fn referenced(&mut self, dataset: &Dataset, depth: usize) -> Result<Vec<Array>, Damaged> {
        dataset.dereference()?.iter().map(|object| self.array(object, depth + 1)).collect()
    }

    fn dataset(&mut self, dataset: &Dataset, depth: usize) -> Result<Array, Damaged> {
        let attributes = dataset.attrs()?;
        if attributes.get("MATLAB_empty").is_some_and(|is| is.as_i64() != Some(0)) {
            return Ok(Array::Text(Vec::new()));
        }
        let class = class_of(&attributes).unwrap_or("double");
        if attributes.contains_key("MATLAB_object_decode") {
            return Ok(Array::object(class));
        }
        let size = self.size(dataset)?;
        match dataset.dtype()? {
            DType::Compound(_) => Ok(Array::complex()),
            DType::ObjectReference => Array::cells(size, self.referenced(dataset, depth)?),
            _ if class == "char" => Ok(Array::text(size[0], &dataset.read_u16()?)),
            _ => match dataset.read_f64() {
                Ok(values) => Array::numbers(size, values),
                Err(cause) => Ok(Array::Unread(format!("unreadable: {cause}"))),
            },
        }
    }

    fn group(&mut self, group: &Group, depth: usize) -> Result<Array, Damaged> {
        let attributes = group.attrs()?;
        if let Some(height) = attributes.get("MATLAB_sparse").and_then(AttrValue::as_u64) {
            return self.sparse(group, height as usize);
        }
        if let Some(class) = class_of(&attributes).filter(|&class| class != "struct") {
            return Ok(Array::object(class));
        }
        let mut fields = Vec::new();
        for (name, member) in members(group)? {
            // In an array of structs, each field lists its values and has no class of its own.
            let values = match &member {
                Object::Dataset(list)
                    if list.dtype()? == DType::ObjectReference
                        && class_of(&list.attrs()?).is_none() =>
                {
                    self.size(list)?;
                    self.referenced(list, depth)?
                }
                _ => vec![self.array(&member, depth + 1)?],
            };
            fields.push((name, values));
        }
        Ok(Array::Struct(fields))
    }

    fn sparse(&mut self, group: &Group, height: usize) -> Result<Array, Damaged> {
        let starts = self.numbers(&group.dataset("jc")?)?;
        // A matrix of zeros has no entries at all.
        let Ok(entries) = group.dataset("data") else {
            return Array::sparse(height, &starts, &[], &[]);
        };
        if matches!(entries.dtype()?, DType::Compound(_)) {
            return Ok(Array::complex());
        }
        let rows = self.numbers(&group.dataset("ir")?)?;
        Array::sparse(height, &starts, &rows, &self.numbers(&entries)?)
    }
}
