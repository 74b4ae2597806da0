use sensemble_io::read::{ReadOptions, read};

use crate::{containers::gzip, support::*};

#[track_caller]
fn says(content: impl AsRef<[u8]>, words: &[&str]) {
    refused(content, ReadOptions::default(), words);
}

#[test]
fn what_is_no_table() {
    says("", &["export.csv: the file is empty"]);
    says("\ntime a\n2024-01-31 x\n2024-02-01 y\n", &["no column holds"]);
    says("time,a,b\n", &["no rows of readings"]);
    says("name,colour\nrose,red\nleaf,green\n", &["no table of numbers"]);
    says([0x89, b'P', b'N', b'G', 0, 0, 0, 1, 2, 3], &["neither text nor a known container"]);
    says("time,a\nyesterday,1\ntoday,2\n", &["line 2", "`yesterday`", "--time-column none"]);
    assert!(
        read(&["no/such.csv".into()], &ReadOptions::default())
            .unwrap_err()
            .to_string()
            .starts_with("no/such.csv: cannot be opened")
    );
}

#[test]
fn netcdf_and_hdf5_are_sent_to_python() {
    let hdf5 = b"\x89HDF\r\n\x1a\n\0\0";
    says(b"CDF\x05\0\0\0\0", &["this is NetCDF,", "xarray.open_dataset"]);
    says(gzip(hdf5), &["HDF5", "Python"]);
    says([&[b' '; 1024][..], hdf5].concat(), &["HDF5"]);
    assert!(try_files(&[("export.nc", "CDF,x\n1,2\n3,5\n")], &ReadOptions::default()).is_ok());
}

#[test]
fn containers_cut_short() {
    let packed = gzip(CLEAN.as_bytes());
    says(&packed[..packed.len() - 9], &["gzip"]);
    says(&include_bytes!("fixtures/book.xlsx")[..900], &["workbook"]);
    says(&include_bytes!("fixtures/table.parquet")[..300], &["Parquet"]);
}

#[test]
fn a_damaged_byte_anywhere_in_parquet_is_read_or_refused_by_name() {
    let sound = include_bytes!("fixtures/table.parquet");
    let refusals = (4..sound.len()).filter_map(|at| {
        let mut bytes = *sound;
        bytes[at] ^= 0x1f;
        try_files(&[("table.parquet", bytes)], &ReadOptions::default()).err()
    });
    let refusals: Vec<String> = refusals.map(|error| error.to_string()).collect();
    assert!(refusals.len() > 100 && refusals.iter().all(|refusal| refusal.contains("table.parquet")));
}

#[test]
fn files_that_cannot_be_joined() {
    let error =
        try_files(&[("timed.csv", CLEAN), ("plain.csv", "x\n1\n2\n")], &ReadOptions::default()).unwrap_err();
    assert!(error.to_string().contains("plain.csv: it has no time while"), "{error}");
    refused(
        CLEAN,
        ReadOptions { shifts: vec!["roof=1h".parse().unwrap()], ..ReadOptions::default() },
        &["no source `roof`", "export"],
    );
    refused(
        CLEAN,
        ReadOptions { station_columns: vec!["site".into()], ..ReadOptions::default() },
        &["`site`"],
    );
}

#[test]
fn limits() {
    says(format!("{CLEAN}{}", "1".repeat(40 << 20)), &["line 5", "bytes in one line"]);
    says(format!("{CLEAN}{}\n{CLEAN}", "1,".repeat(9 << 20)), &["line 5", "bytes in one line"]);
    says("2024-01-31 10:00,1.5 ".repeat(1 << 20), &["line 1", "bytes in one line"]);
    says("1,".repeat(100_001) + "\n", &["more than 100000 columns"]);
    says(
        minutes("sensor,value", 0..100_001, |row| format!("s{row},1")),
        &["distinct channels", "--station-column"],
    );
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    std::io::Write::write_all(&mut packer, format!("#{}\n", " ".repeat(1 << 20)).as_bytes()).unwrap();
    says([gzip(CLEAN.as_bytes()), packer.finish().unwrap().repeat(200)].concat(), &["unpacked bytes"]);
    let sparse = ReadOptions { step: Some(1000), on_change: true, ..ReadOptions::default() };
    refused("time,a\n2024-01-01,1\n2024-01-20,2\n", sparse, &["steps in the time grid", "--step"]);
}
