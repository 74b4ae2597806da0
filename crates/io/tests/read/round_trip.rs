//! Any table, written in any mix of dialects, reads back as it was.

use jiff::Timestamp;
use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use sensemble_io::read::{DateOrder, ReadOptions};

use crate::{containers::gzip, support::*};

#[derive(Clone, Debug)]
struct Dialect {
    separator: &'static str,
    line_end: &'static str,
    stamp: &'static str,
    missing: &'static str,
    preamble: &'static str,
    footer: &'static str,
    decimal_comma: bool,
    quote_all: bool,
    long: bool,
    reversed: bool,
    packed: bool,
}

fn dialects() -> impl Strategy<Value = Dialect> {
    let stamps = vec![
        "%FT%T",
        "%F %T%.3f",
        "%FT%T%:z",
        "%d/%m/%Y %T",
        "%d.%m.%y %I:%M:%S %p",
        "%b %-d, %Y %T",
        "%Y%m%d%H%M%S",
        "%s",
    ];
    let words = (
        select(vec![",", ";", "\t", "|", " , "]),
        select(vec!["\n", "\r\n", "\r"]),
        select(stamps),
        select(vec!["", "NA", "nan", "Bad Data", "-999999"]),
        select(vec!["", "Weekly report\n\n", "# logger 7; firmware 1.2\n", "\u{feff}"]),
        select(vec!["", "\n\n", "EOF\n"]),
    );
    (words, any::<[bool; 5]>()).prop_map(
        |((separator, line_end, stamp, missing, preamble, footer), flags)| {
            let [decimal_comma, quote_all, long, reversed, packed] = flags;
            Dialect {
                separator,
                line_end,
                stamp,
                missing,
                preamble,
                footer,
                decimal_comma,
                quote_all,
                long,
                reversed,
                packed,
            }
        },
    )
}

impl Dialect {
    fn write(&self, times: &[i64], columns: &[Vec<Option<f64>>]) -> Vec<u8> {
        let stamp = |row: usize| {
            Timestamp::from_second(times[row]).unwrap().in_tz("UTC").unwrap().strftime(self.stamp).to_string()
        };
        let number =
            |value: f64| format!("{value:.2}").replace('.', if self.decimal_comma { "," } else { "." });
        let cell = |row: usize, column: usize| columns[column][row].map_or(self.missing.into(), number);
        let (names, all) = ((0..columns.len()).map(|column| format!("s{column}")), 0..columns.len());
        let mut rows: Vec<Vec<String>> = Vec::new();
        for row in 0..times.len() {
            if self.long {
                rows.extend(
                    names
                        .clone()
                        .zip(all.clone())
                        .map(|(name, column)| vec![stamp(row), name, cell(row, column)]),
                );
            } else {
                rows.push(
                    [stamp(row)].into_iter().chain(all.clone().map(|column| cell(row, column))).collect(),
                );
            }
        }
        if self.reversed {
            rows.reverse();
        }
        let names = if self.long { vec!["sensor".into(), "value".into()] } else { names.collect() };
        rows.insert(0, [vec!["time".into()], names].concat());
        let quoted = |cell: &String| {
            if self.quote_all || cell.contains(self.separator.trim_matches(' ')) {
                format!("\"{cell}\"")
            } else {
                cell.clone()
            }
        };
        let lines =
            rows.iter().map(|row| row.iter().map(quoted).collect::<Vec<_>>().join(self.separator) + "\n");
        let text =
            [self.preamble, &lines.collect::<String>(), self.footer].concat().replace('\n', self.line_end);
        if self.packed { gzip(text.as_bytes()) } else { text.into() }
    }
}

fn columns() -> impl Strategy<Value = Vec<Vec<Option<f64>>>> {
    let value =
        prop::option::weighted(0.9, (-9_000..90_000).prop_map(|hundredths| f64::from(hundredths) / 100.0));
    (6..60usize)
        .prop_flat_map(move |rows| prop::collection::vec(prop::collection::vec(value.clone(), rows), 1..6))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1500, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn tables_survive_every_dialect(
        dialect in dialects(),
        columns in columns(),
        start in 1_000_000_000..2_000_000_000i64,
        step in select(vec![1, 7, 60, 900, 3600, 86_400]),
    ) {
        prop_assume!(columns.iter().all(|column| column.iter().any(Option::is_some)));
let times: Vec<i64> = (0..columns[0].len() as i64).map(|row| start + row * step).collect();
        let options = ReadOptions { date_order: Some(DateOrder::Dmy), ..ReadOptions::default() };
        let table = try_files(&[("export", dialect.write(&times, &columns))], &options).map_err(|error| TestCaseError::fail(error.to_string()))?;
        prop_assert_eq!(&table.times, &times.iter().map(|time| time * 1_000_000).collect::<Vec<_>>());
        let mut read: Vec<_> = table.channels.iter().map(|channel| (channel.name.clone(), channel.values.iter().map(|value| Some(*value).filter(|value| !value.is_nan())).collect::<Vec<_>>())).collect();
        read.sort_by(|a, b| a.0.cmp(&b.0));
        prop_assert_eq!(read, columns.into_iter().enumerate().map(|(at, values)| (format!("s{at}"), values)).collect::<Vec<_>>());
    }
}
