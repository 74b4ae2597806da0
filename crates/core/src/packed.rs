//! Saves a vector of plain numbers as one little-endian byte string: `#[serde(with = "packed")]`.

use alloc::vec::Vec;

use bytemuck::Pod;
use serde::{Deserialize, Deserializer, Serializer, de::Error};
use serde_bytes::ByteBuf;

const _: () = assert!(cfg!(target_endian = "little"), "saved state is little-endian");

/// Writes `values` as bytes.
pub fn serialize<T: Pod, S: Serializer>(values: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytemuck::cast_slice(values))
}

/// Reads back what [`serialize`] wrote.
pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    let bytes = ByteBuf::deserialize(deserializer)?;
    if !bytes.len().is_multiple_of(size_of::<T>()) {
        return Err(D::Error::invalid_length(bytes.len(), &"a whole number of values"));
    }
    Ok(bytemuck::pod_collect_to_vec(&bytes))
}
