//! The words that occur within stamps.

/// A word's part in a stamp.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Word {
    Month(u8),
    Afternoon(bool),
    /// Seconds east of UTC.
    Zone(i32),
    /// An abbreviation that several zones share.
    SharedZone,
    Filler,
    Unknown,
}

/// `word` is in lower case, without dots.
pub fn meaning(word: &str) -> Word {
    let hours = |hours: f64| Word::Zone((hours * 3600.0) as i32);
    match word {
        "am" | "dop" | "vorm" | "vm" | "fm" | "ap" | "öö" | "πμ" | "дп" | "上午" | "午前" | "오전" | "ص" => {
            Word::Afternoon(false)
        }
        "pm" | "odp" | "nachm" | "nm" | "em" | "ip" | "ös" | "μμ" | "пп" | "下午" | "午後" | "오후" | "م" => {
            Word::Afternoon(true)
        }
        "t" | "h" | "m" | "s" | "at" | "de" | "of" | "um" | "à" | "uhr" | "st" | "nd" | "rd" | "th" | "г"
        | "年" | "月" | "日" | "時" | "时" | "分" | "秒" | "년" | "월" | "일" | "시" | "분" | "초" => {
            Word::Filler
        }
        "z" | "utc" | "gmt" | "wet" => hours(0.0),
        "cet" | "mez" | "bst" | "west" => hours(1.0),
        "cest" | "mesz" | "eet" | "sast" => hours(2.0),
        "eest" | "msk" => hours(3.0),
        "awst" | "hkt" | "sgt" => hours(8.0),
        "jst" | "kst" => hours(9.0),
        "acst" => hours(9.5),
        "aest" => hours(10.0),
        "acdt" => hours(10.5),
        "aedt" => hours(11.0),
        "nzst" => hours(12.0),
        "nzdt" => hours(13.0),
        "edt" => hours(-4.0),
        "est" | "cdt" => hours(-5.0),
        "mdt" => hours(-6.0),
        "mst" | "pdt" => hours(-7.0),
        "pst" | "akdt" => hours(-8.0),
        "akst" => hours(-9.0),
        "hst" => hours(-10.0),
        "cst" | "ist" | "ast" => Word::SharedZone,
        _ => month(word).map_or(Word::Unknown, Word::Month),
    }
}

/// In English, German, French, Spanish, Italian, Portuguese, Dutch and Swedish, in full or cut short.
fn month(word: &str) -> Option<u8> {
    const MONTHS: [&[&str]; 12] = [
        &["january", "januari", "jänner", "janvier", "enero", "gennaio", "janeiro"],
        &["february", "februari", "février", "febrero", "febbraio", "fevereiro", "fevrier"],
        &["march", "märz", "mrz", "mars", "marzo", "março", "maart", "mrt"],
        &["april", "avril", "abril", "aprile"],
        &["may", "mayo", "maggio", "maio", "mei", "maj"],
        &["june", "juin", "junio", "giugno", "junho"],
        &["july", "juillet", "julio", "luglio", "julho"],
        &["august", "août", "aout", "agosto", "augustus", "augusti"],
        &["september", "septembre", "septiembre", "settembre", "setembro"],
        &["october", "oktober", "octobre", "octubre", "ottobre", "outubro"],
        &["november", "novembre", "noviembre", "novembro"],
        &["december", "dezember", "décembre", "diciembre", "dicembre", "dezembro", "decembre"],
    ];
    let begins = |names: &&[&str]| word.len() >= 3 && names.iter().any(|name| name.starts_with(word));
    MONTHS.iter().position(begins).map(|index| index as u8 + 1)
}

/// The meaning of a word in capitals, such as `MST`, if it is a zone. `LST` is local standard time.
pub fn zone_in_capitals(word: &str) -> Option<Word> {
    let is_capitals = word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_uppercase());
    let meaning = if word == "LST" { Word::SharedZone } else { meaning(&word.to_lowercase()) };
    Some(meaning).filter(|meaning| is_capitals && matches!(meaning, Word::Zone(_) | Word::SharedZone))
}
