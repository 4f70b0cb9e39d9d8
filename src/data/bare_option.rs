//! Serde for an optional field that is written bare, so that RON's `None` is the type's own variant
//! of that name. An absent field is the option's `None`.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Writes the value without `Some`.
pub fn serialize<T: Serialize, S: Serializer>(
    value: &Option<T>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match value {
        Some(value) => value.serialize(serializer),
        None => serializer.serialize_none(),
    }
}

/// Takes a field that is there for `Some`.
pub fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}
