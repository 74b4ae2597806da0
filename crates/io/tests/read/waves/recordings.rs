use sensemble_io::read::{ReadOptions, waves::read_recording};
use sensemble_learn::signal::Recording;

use super::{file, mseed::second, wav::wav};
use crate::support::write;

/// Each trace's node, channel, rate, start and length.
fn outline(recording: Recording) -> Vec<String> {
    let traces = recording.traces.iter();
    traces
        .map(|t| format!("{}/{} {:.1} {} {}", t.node, t.channel, t.rate, t.start, t.samples.len()))
        .collect()
}

fn folder(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<String> {
    outline(read_recording(write(files).0.path(), &ReadOptions::default()).unwrap())
}

fn table(header: &str, rows: impl Iterator<Item = u32>, stamp: impl Fn(f64) -> String) -> String {
    rows.fold(format!("{header}\n"), |text, row| {
        text + &format!("{},{}.5,0.{}1\n", stamp(row.into()), row % 7, row % 3)
    })
}

#[test]
fn records_are_joined_in_any_order_and_parted_at_gaps() {
    let record = |codes, at| second(codes, at, &[i32::from(at); 40], 11, true);
    let (a, b) = ("A      BHZXX", "B    00BHZXX");
    let bytes =
        [record(a, 3), record(b, 2), record(a, 1), record(a, 1), record(a, 4), record(a, 9), vec![0; 512]];
    let recording = file(bytes.concat()).unwrap();
    assert_eq!(recording.origin, Some(1_709_202_001_000_000));
    assert_eq!(recording.traces[0].samples, [vec![1.0; 40], vec![3.0; 40], vec![4.0; 20]].concat());
    assert_eq!(outline(recording), ["A/BHZ 20.0 0 100", "A/BHZ 20.0 8 40", "B/00.BHZ 20.0 1 40"]);
    let twins = [record(a, 1), record("A      BHZYY", 1)].concat();
    assert_eq!(outline(file(twins).unwrap()), ["XX.A/BHZ 20.0 0 40", "YY.A/BHZ 20.0 0 40"]);
}

#[test]
fn a_wav_file_is_a_node_by_its_name_only_in_a_folder() {
    let sound = wav(1, 1, 2, &[1, 2], false);
    assert_eq!(outline(file(&sound).unwrap()), ["sensor/1 8000.0 0 2"]);
    let files = [("gate.wav", &sound[..]), ("roof.2.WAV", &sound), ("notes.txt", b"It rained.")];
    assert_eq!(folder(&files), ["gate/1 8000.0 0 2", "roof.2/1 8000.0 0 2"]);
}

#[test]
fn a_table_keeps_its_rate_however_its_stamps_are_rounded() {
    for decimals in [6, 3, 2] {
        let text = table("time,a,b", 0..1281, |row| format!("{:.decimals$}", row / 128.0));
        assert_eq!(outline(file(text).unwrap()), ["a/ 128.0 0 1281", "b/ 128.0 0 1281"]);
    }
    let broken =
        table("time,a,b", (0..50).chain(49..100).chain(200..300), |row| format!("{:.2}", row / 100.0));
    assert_eq!(outline(file(broken).unwrap())[..2], ["a/ 100.0 0 100", "a/ 100.0 2 100"]);
}

#[test]
fn tables_in_a_folder_continue_one_another_or_are_nodes() {
    let part = |rows: std::ops::Range<u32>| table("time,up,down", rows, |row| format!("{:.1}", row / 10.0));
    assert_eq!(
        folder(&[("1.csv", part(0..50)), ("2.csv", part(50..80))]),
        ["down/ 10.0 0 80", "up/ 10.0 0 80"]
    );
    let nodes = folder(&[("pier.csv", part(0..50)), ("deck.csv", part(0..50))]);
    assert_eq!(
        nodes,
        ["deck/down 10.0 0 50", "deck/up 10.0 0 50", "pier/down 10.0 0 50", "pier/up 10.0 0 50"]
    );
}
