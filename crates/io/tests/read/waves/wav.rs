use sensemble_io::read::waves::wav::decode;

use super::{assert_refused, field, file};

/// A file at 8 kHz, with a chunk of odd length before its samples.
pub fn wav(encoding: u64, channels: u64, width: usize, samples: &[u64], big: bool) -> Vec<u8> {
    let chunk = |name: &str, body: Vec<u8>| [name.into(), field(body.len() as u64, 4, big), body].concat();
    let frame = channels * width as u64;
    let format =
        [(encoding, 2), (channels, 2), (8000, 4), (8000 * frame, 4), (frame, 2), (8 * width as u64, 2)];
    let body = [
        b"WAVE".to_vec(),
        chunk("fmt ", format.iter().flat_map(|&(value, width)| field(value, width, big)).collect()),
        chunk("note", vec![7]),
        vec![0],
        chunk("data", samples.iter().flat_map(|&sample| field(sample, width, big)).collect()),
    ];
    chunk(if big { "RIFX" } else { "RIFF" }, body.concat())
}

#[test]
fn every_depth_has_the_same_full_scale() {
    let values = [0.5, -1.0, -0.25, 0.0];
    for big in [false, true] {
        let whole = |width: usize| values.map(|x| (x * 2f64.powi(8 * width as i32 - 1)) as i64 as u64);
        let mut files: Vec<_> = (2..=8).map(|width| wav(1, 2, width, &whole(width), big)).collect();
        files.push(wav(1, 2, 1, &[192, 0, 96, 128], big));
        files.push(wav(3, 2, 4, &values.map(|x| (x as f32).to_bits().into()), big));
        files.push(wav(3, 2, 8, &values.map(f64::to_bits), big));
        for sound in files.iter().map(|bytes| decode(bytes).unwrap()) {
            assert_eq!((sound.rate, sound.channels), (8000.0, vec![vec![0.5, -0.25], vec![-1.0, 0.0]]));
        }
    }
}

#[test]
fn telephone_encodings_follow_g711() {
    let levels = |encoding, bytes: &[u64]| -> Vec<f64> {
        decode(&wav(encoding, 1, 1, bytes, false)).unwrap().channels[0].iter().map(|x| x * 32768.0).collect()
    };
    assert_eq!(levels(7, &[0xff, 0x80, 0x00]), [0.0, 32124.0, -32124.0]);
    assert_eq!(levels(6, &[0xd5, 0xaa, 0x2a]), [8.0, 32256.0, -32256.0]);
}

#[test]
fn a_cut_file_is_refused_but_a_piped_one_is_read() {
    let mut bytes = wav(1, 1, 2, &[1, 2, 3], false);
    (4..bytes.len()).for_each(|length| assert_refused(file(&bytes[..length]), "not readable as WAV"));
    let size = bytes.len() - 10;
    bytes[4..8].fill(0xff);
    bytes[size..size + 4].fill(0xff);
    assert_eq!(decode(&bytes).unwrap().channels[0].len(), 3);
}

#[test]
fn compressed_sound_is_refused_by_name() {
    assert_refused(file(wav(0x11, 1, 2, &[1], false)), "ADPCM");
    assert_refused(file(b"fLaC\0\0\0\x22"), "FLAC");
}
