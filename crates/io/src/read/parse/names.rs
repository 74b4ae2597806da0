//! What a column's name suggests. Its values always have to agree before anything is set aside.

use std::collections::{HashMap, HashSet};

use sensemble_core::Words;
use unicode_normalization::UnicodeNormalization;

pub struct Name(Words);

impl std::ops::Deref for Name {
    type Target = Words;

    fn deref(&self) -> &Words {
        &self.0
    }
}

const TIME: &str = "time date datetime timestamp stamp ts epoch unix unixtime utc gmt yyyymmdd yyyymmddhh datum zeit uhrzeit zeitstempel \
    fecha hora heure horodatage tijd data ora czas čas dt created changed updated received observed recorded \
    时间 日期 時間 日時 время дата";

impl Name {
    pub fn new(name: &str) -> Self {
        Self(Words::new(name))
    }

    pub fn mentions_time(&self) -> bool {
        self.has(TIME) || self.is(TIME)
    }

    /// A name for the time itself, unlike `residence time` or `date_insert`.
    pub fn is_time(&self) -> bool {
        self.is("time date datetime timestamp")
            || (self.mentions_time() && self.has_only(&[TIME, "at local last of"]))
    }

    /// Whether a time is that at which a sample was taken (1), or that of the paperwork after it (-1).
    pub fn nearness_to_reading(&self) -> i8 {
        let is_later =
            self.has("reported report analysed analyzed analysis received entered approved uploaded");
        if is_later {
            -1
        } else {
            self.has("sampled sample sampling collected collection measured taken").into()
        }
    }

    /// What pandas calls an index that has no name, in Parquet and once it has been through CSV.
    pub fn is_index(&self) -> bool {
        self.is("indexlevel0 unnamed0")
    }

    pub fn is_counter(&self) -> bool {
        self.words.is_empty()
            || self.is(
                "no nr n num number index idx id row rowid rownumber line record recordnumber recno rec entry entryid \
                 sample scan seq sequence unnamed0 indexlevel0 column1 fcnt framecounter",
            )
    }

    pub fn is_id(&self) -> bool {
        self.ends_with("id uuid serial sn mac eui aqs")
            || self.is(
                "sensorid deviceid stationid siteid nodeid moteid loggerid serialnumber serialno sensorindex",
            )
    }

    /// Whether it names a place or device so clearly that even numbers under it are labels.
    pub fn is_surely_station(&self) -> bool {
        const PLACE: &str = "station stations sta stn site location device logger node mote host sensor";
        const LABEL: &str = "id no nr num numer number numero code name index serial sn";
        self.is("station stn site sensorid deviceid stationid siteid nodeid moteid loggerid locationid")
            || (self.words.len() > 1 && self.has(PLACE) && self.has_only(&[PLACE, LABEL]))
    }

    pub fn is_station(&self) -> bool {
        self.is_surely_station()
            || self.is_id()
            || self.is("location device logger node mote host sensor room city building tagname")
    }

    /// Whether it could say what the `value` beside it is of.
    pub fn is_label(&self) -> bool {
        self.is("name source topic channel tag key type signal point item series")
    }

    pub fn is_quantity(&self) -> bool {
        self.is(
            "parameter param parametername variable field measurement metric quantity pollutant entity entityid \
             measurand element sensortype",
        )
    }

    pub fn is_value(&self) -> bool {
        self.is("value values val state reading result wert messwert valeur valor samplemeasurement concentration")
    }

    pub fn is_unit(&self) -> bool {
        self.is("unit units uom unitofmeasurement unitsofmeasure einheit unité")
    }

    pub fn is_coordinate(&self) -> bool {
        self.ends_with("latitude longitude lat lon lng") || self.is("long")
    }

    pub fn is_uptime(&self) -> bool {
        self.has("uptime") || self.is("uptime millis minutesinyear")
    }

    pub fn is_quality_code(&self) -> bool {
        self.ends_with("qual qualifier qualifiers flag flags qc qa") || self.is("qccode qacode qualitycode")
    }

    /// Whether it names a quality code if its values agree. `Qc_out` may as well be a flow of heat.
    pub fn suggests_quality_code(&self) -> bool {
        self.words
            .first()
            .is_some_and(|first| ["qc", "qa", "qf", "qn", "qual", "flag"].contains(&first.as_str()))
            || self.has("qartod")
            || self.is("quality dataquality qualitylevel qualitydetail opcquality valid isvalid validity")
    }

    /// Whether it says that a time is the end of an interval, as `Hour ending` and `TIMESTAMP_END` do.
    pub fn marks_interval_end(&self) -> bool {
        self.has("end ending ended ende fin") || self.is("he endtime enddate")
    }

    pub fn is_calendar(&self) -> bool {
        self.is("year month day hour minute second doy dayofyear weekday dayofweek week")
    }
}

/// The names and globs that the user gave, with or without a source before the column.
#[derive(Clone, Copy)]
pub struct Kept<'a>(pub &'a [String]);

impl Kept<'_> {
    /// Whether `column` was named in full.
    pub fn names(self, column: &str) -> bool {
        self.0
            .iter()
            .any(|name| name.strip_suffix(column).is_some_and(|rest| rest.is_empty() || rest.ends_with('.')))
    }

    /// Whether it was named or matches a glob. A bare `*` singles out nothing.
    pub fn covers(self, column: &str) -> bool {
        let matches = |glob: &str| glob != "*" && wildmatch::WildMatch::new(glob).matches(column);
        self.names(column)
            || self.0.iter().any(|glob| matches(glob) || glob.strip_prefix("*.").is_some_and(matches))
    }
}

/// The parts that are not empty, joined by dots.
pub fn dotted(parts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    parts.into_iter().fold(String::new(), |joined, part| match (joined.is_empty(), part.as_ref()) {
        (_, "") => joined,
        (true, part) => part.into(),
        (false, part) => joined + "." + part,
    })
}

/// A label without its differences of case, spacing and dots.
pub fn folded(label: &str) -> String {
    label
        .nfkc()
        .flat_map(char::to_lowercase)
        .filter(|letter| !letter.is_whitespace())
        .collect::<String>()
        .replace("..", ".")
        .trim_end_matches('.')
        .into()
}

/// Numbers the second and later bearers of a name.
pub fn make_unique(names: &mut [String]) {
    let mut taken: HashSet<String> = names.iter().cloned().collect();
    let mut bearers: HashMap<String, usize> = HashMap::new();
    for name in names {
        let count = bearers.entry(name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            while !taken.insert(format!("{name} ({count})")) {
                *count += 1;
            }
            *name = format!("{name} ({count})");
        }
    }
}

/// A name as it was before [`make_unique`].
pub fn unnumbered(name: &str) -> &str {
    let parts = name.strip_suffix(')').and_then(|rest| rest.rsplit_once(" ("));
    parts.filter(|pair| pair.1.parse::<usize>().is_ok()).map_or(name, |pair| pair.0)
}
