use sensemble_io::read::{ReadOptions, Stream, read};
use sensemble_learn::Random;

use crate::support::*;

/// Checks that streaming gives what `read` does, and returns the length of the longest block.
#[track_caller]
fn longest_block(text: &str, options: &ReadOptions) -> (usize, usize) {
    let (_folder, paths) = write(&[("export.csv", text)]);
    let (whole, mut stream) = (read(&paths, options).unwrap(), Stream::open(&paths, options).unwrap());
    let (mut streamed, mut longest) = (stream.table().clone(), 0);
    while let Some(block) = stream.next_block().unwrap() {
        longest = longest.max(block.times.len());
        streamed.times.extend(block.times);
        streamed
            .channels
            .iter_mut()
            .zip(block.columns)
            .for_each(|(channel, values)| channel.values.extend(values));
    }
    assert!(csv(&streamed) == csv(&whole));
    assert_eq!(format!("{:?}", stream.table().account), format!("{:?}", whole.account));
    assert_eq!(format!("{:?}", stream.table().decisions), format!("{:?}", whole.decisions));
    (longest, whole.times.len())
}

/// Irregular rows of three sensors, one of which comes late, with outages and sentinels.
fn long_table(header: &str) -> String {
    let (mut random, mut time) = (Random::new(3), 1_704_067_200);
    let rows = (0..300_000).map(|row| {
        time += random.below(20) + if row % 70_000 == 1 { 200_000 } else { 0 };
        let value = if random.below(50) == 0 { -9999 } else { random.below(360) as i64 };
        format!(
            "{time},{},{value}\n",
            ["a", "wind_dir", "late"][random.below(if row < 200_000 { 2 } else { 3 })]
        )
    });
    format!("{header}\n{}", rows.collect::<String>())
}

#[test]
fn a_sorted_file_comes_in_blocks_that_equal_the_table() {
    let minute = ReadOptions { step: Some(60_000_000), ..ReadOptions::default() };
    let untimed: String = (0..600_000)
        .map(|row| if row % 1000 == 7 { ",\n".into() } else { format!("{},k{}\n", row % 13, row % 3) })
        .collect();
    let cases = [
        (long_table("ts,sensor,value"), ReadOptions::default()),
        (long_table("ts,sensor,value"), minute.clone()),
        (long_table("last_changed,entity_id,state"), minute),
        (format!("x,y\n{untimed}"), keep(&["y"])),
    ];
    for (text, options) in cases {
        let (longest, all) = longest_block(&text, &options);
        assert!(longest < all, "{}", &text[..20]);
    }
}

#[test]
fn an_unsorted_file_comes_whole() {
    assert_eq!(longest_block(&format!("{CLEAN}2024-01-31T09:00:00,1,1\n"), &ReadOptions::default()), (4, 4));
}
