use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sensemble_io::read::waves::mseed::records;

use super::{assert_refused, field, file};

/// 2024-02-29T10:20:00Z.
const START: i128 = 1_709_202_000_000_000_000;

/// Packs differences as tightly as they go, by the tables in SEED 2.4's appendix B.
fn steim(samples: &[i32], second: bool, big: bool) -> Vec<u8> {
    // The frame's code, the word's own code, and the count and width of its fields.
    let packings: &[(u64, u64, usize, usize)] = match second {
        true => &[
            (3, 2, 7, 4),
            (3, 1, 6, 5),
            (3, 0, 5, 6),
            (1, 0, 4, 8),
            (2, 3, 3, 10),
            (2, 2, 2, 15),
            (2, 1, 1, 30),
        ],
        false => &[(1, 0, 4, 8), (2, 0, 2, 16), (3, 0, 1, 32)],
    };
    let all: Vec<i64> =
        [9].into_iter().chain(samples.windows(2).map(|pair| (pair[1] - pair[0]).into())).collect();
    let ends = [samples[0], samples[samples.len() - 1]];
    let (mut rest, mut words) = (&all[..], ends.map(|end| (0, field(end as u64, 4, big))).to_vec());
    while !rest.is_empty() {
        let fits = |count, bits: usize| {
            rest.get(..count).is_some_and(|d: &[i64]| d.iter().all(|d| d.abs() < 1 << (bits - 1)))
        };
        let &(code, kind, count, bits) = packings.iter().find(|packing| fits(packing.2, packing.3)).unwrap();
        let fields = rest.split_off(..count).unwrap().iter().map(|&d| d as u64 & ((1 << bits) - 1));
        words.push(match bits % 8 {
            0 => (code, fields.flat_map(|d| field(d, bits / 8, big)).collect()),
            _ => (code, field(kind << 30 | fields.fold(0, |word, d| word << bits | d), 4, big)),
        });
    }
    words.resize(words.len().next_multiple_of(15), (0, vec![0; 4]));
    let frame = |words: &[(u64, Vec<u8>)]| {
        let codes = field(words.iter().fold(0, |codes, word| codes << 2 | word.0), 4, big);
        codes.into_iter().chain(words.iter().flat_map(|word| word.1.clone())).collect::<Vec<_>>()
    };
    words.chunks(15).flat_map(frame).collect()
}

fn encode(samples: &[i32], encoding: u8, big: bool) -> Vec<u8> {
    let each =
        |width, bits: fn(i32) -> u64| samples.iter().flat_map(|&x| field(bits(x), width, big)).collect();
    match encoding {
        4 => each(4, |x| (x as f32).to_bits().into()),
        5 => each(8, |x| f64::from(x).to_bits()),
        10 | 11 => steim(samples, encoding == 11, big),
        _ => each(usize::from(encoding + 1).min(4), |x| x as u64),
    }
}

/// A record of 1024 bytes at 20 Hz. `codes` are the station, location, channel and network.
pub fn second(codes: &str, second: u8, samples: &[i32], encoding: u8, big: bool) -> Vec<u8> {
    let short = |number: i64| field(number as u64, 2, big);
    let mut record = [
        format!("000001D {codes}").into_bytes(),
        [short(2024), short(60), vec![10, 20, second, 0], short(0)].concat(),
        [
            short(samples.len() as i64),
            short(40),
            short(-2),
            vec![0, 0, 0, 1, 0, 0, 0, 0],
            short(64),
            short(48),
        ]
        .concat(),
        [short(1000), short(0), vec![encoding, big.into(), 10], vec![0; 9]].concat(),
        encode(samples, encoding, big),
    ]
    .concat();
    record.resize(1024, 0);
    record
}

fn third(samples: &[i32], encoding: u8) -> Vec<u8> {
    let (name, data) = (b"FDSN:XX_ABC_00_B_H_Z", encode(samples, encoding, encoding >= 10));
    let mut record = [
        b"MS\x03\0".to_vec(),
        [field(0, 4, false), field(2024, 2, false), field(60, 2, false), vec![10, 20, 0, encoding]].concat(),
        [(-0.05f64).to_le_bytes().to_vec(), field(samples.len() as u64, 8, false)].concat(),
        [vec![1, name.len() as u8, 2, 0], field(data.len() as u64, 4, false), name.to_vec(), b"{}".to_vec()]
            .concat(),
        data,
    ]
    .concat();
    let checksum = crc32c::crc32c(&record);
    record[28..32].copy_from_slice(&checksum.to_le_bytes());
    record
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn every_encoding_gives_its_samples_back(raw in prop::collection::vec(any::<i32>(), 1..100), shift in 9..30u32) {
        for encoding in [1, 2, 3, 4, 5, 10, 11] {
            let shift = if encoding == 1 { shift.max(16) } else { shift };
            let samples: Vec<i32> = raw.iter().map(|x| x >> shift).collect();
            let older = [true, false].map(|big| second("ABC  00BHZXX", 0, &samples, encoding, big));
            for bytes in older.into_iter().chain([third(&samples, encoding)]) {
                let record = records(&bytes).unwrap().remove(0);
                prop_assert_eq!((record.codes.join("."), record.start, record.rate), ("XX.ABC.00.BHZ".into(), START, 20.0));
                prop_assert_eq!(record.samples, samples.iter().map(|&x| f64::from(x)).collect::<Vec<_>>());
            }
        }
    }

    #[test]
    fn a_changed_byte_never_panics(at in 0..200usize, byte: u8, encoding in 10..=11u8) {
        let mut bytes = second("ABC  00BHZXX", 0, &[5, -900, 70_000, 3, 4, 5], encoding, true);
        bytes[at] = byte;
        prop_assert!(records(&bytes).map_or(true, |records| records.len() == 1));
    }
}

#[test]
fn a_file_cut_within_a_record_is_refused() {
    for record in [second("ABC  00BHZXX", 0, &[1, 2, 3], 11, true), third(&[1, 2, 3], 3)] {
        let whole = record.repeat(2);
        for length in (1..whole.len()).filter(|&length| length != record.len()) {
            assert_refused(records(&whole[..length]), "is cut short");
        }
    }
}

#[test]
fn damage_and_old_encodings_are_refused_by_name() {
    let (mut older, mut newer) = (second("ABC  00BHZXX", 0, &[1, 2, 3], 10, true), third(&[1, 2, 3], 3));
    older[83] ^= 1;
    newer[64] ^= 1;
    assert_refused(file(older), "Steim's check");
    assert_refused(file(newer), "checksum");
    assert_refused(file(second("ABC  00BHZXX", 0, &[1], 16, true)), "legacy CDSN");
    assert_refused(file(second("ABC  00LOGXX", 0, &[1], 0, true)), "no samples");
}

#[test]
fn a_time_correction_is_applied_once() {
    let mut record = second("ABC  00BHZXX", 0, &[1], 3, true);
    record[40..44].copy_from_slice(&(-1500i32).to_be_bytes());
    assert_eq!(records(&record).unwrap()[0].start, START - 150_000_000);
    record[36] = 2;
    assert_eq!(records(&record).unwrap()[0].start, START);
}

#[test]
fn a_date_that_reads_in_both_byte_orders_does_not_decide_it() {
    for big in [true, false] {
        let mut record = second("ABC  00BHZXX", 0, &[1, 2, 3], 3, big);
        // The 257th day of 2056.
        record[20..24].copy_from_slice(&[8, 8, 1, 1]);
        assert_eq!(records(&record).unwrap()[0].samples, [1.0, 2.0, 3.0]);
    }
}
