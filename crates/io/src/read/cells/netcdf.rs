//! Recognises NetCDF and HDF5, which only the Python package takes.

use super::input::Input;
use crate::read::error::{ReadError, Refusal, Result};

/// The classic format, and those with 64-bit offsets and data.
const NETCDF: [&[u8]; 3] = [b"CDF\x01", b"CDF\x02", b"CDF\x05"];
/// NetCDF-4 is HDF5.
const HDF5: &[u8] = b"\x89HDF\r\n\x1a\n";
/// HDF5's signature may follow a block of the user's, of any power of two from 512 bytes.
const HDF5_OFFSETS: [usize; 5] = [0, 512, 1024, 2048, 4096];

/// Refuses such a file, packed by gzip or not.
pub(super) fn refuse(input: &Input) -> Result<()> {
    let mut head = Vec::new();
    input.bytes()?.read(HDF5_OFFSETS[HDF5_OFFSETS.len() - 1] + HDF5.len(), &mut head)?;
    let is_at = |offset: &usize| head.get(*offset..).is_some_and(|rest| rest.starts_with(HDF5));
    let format = if NETCDF.iter().any(|magic| head.starts_with(magic)) {
        "NetCDF"
    } else if HDF5_OFFSETS.iter().any(is_at) {
        "NetCDF-4 or HDF5"
    } else {
        return Ok(());
    };
    // The cause alone is shown of a file that is left out of a folder.
    let cause = format!("this is {format}, which Sensemble reads only through xarray in Python");
    let fix = "call sensemble.run(xarray.open_dataset(path)) there, or export it as CSV or Parquet";
    Err(ReadError::new(cause, fix).of_kind(Refusal::NoTable))
}
