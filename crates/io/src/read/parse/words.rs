//! The words that stand in a column of numbers: for no reading, for a switch, for a compass point.

use std::sync::LazyLock;

use foldhash::HashSet;

/// Whether `text` is a well-known way to say "no reading".
pub fn is_marker(text: &str) -> bool {
    const MARKERS: &str = "na,nan,-nan,null,n/a,mq,none,nil,nat,<na>,n.a.,nd,n/d,\\n,unavailable,unknown,\
        undefined,missing,no data,nodata,inf,-inf,+inf,infinity,-infinity,error,err,invalid,bad,bad data,\
        bad input,i/o timeout,comm fail,shutdown,scan off,calc failed,pt created,not connect,intf shut,#n/a,\
        #div/0!,#value!,#ref!,#num!,#name?,#null!";
    static KNOWN: LazyLock<HashSet<&str>> = LazyLock::new(|| MARKERS.split(',').collect());
    let Ok(mut word) = arrayvec::ArrayString::<12>::from(text) else { return false };
    word.make_ascii_lowercase();
    let is_filler = |letter| matches!(letter, '-' | '–' | '—' | '?' | '*' | '.' | '#');
    KNOWN.contains(word.as_str()) || (text != "#" && text.chars().all(is_filler))
}

/// The value of a switch's state.
pub fn switch(text: &str) -> Option<f64> {
    const STATES: [[&str; 2]; 4] = [["false", "true"], ["off", "on"], ["no", "yes"], ["closed", "open"]];
    STATES
        .iter()
        .find_map(|pair| pair.iter().position(|word| word.eq_ignore_ascii_case(text)))
        .map(|on| on as f64)
}

/// The degrees of a compass point.
pub fn compass(text: &str) -> Option<f64> {
    /// Clockwise from north, padded to one length so that they are quick to compare.
    const POINTS: [[u8; 3]; 16] = [
        *b"n  ", *b"nne", *b"ne ", *b"ene", *b"e  ", *b"ese", *b"se ", *b"sse", *b"s  ", *b"ssw", *b"sw ",
        *b"wsw", *b"w  ", *b"wnw", *b"nw ", *b"nnw",
    ];
    const WORDS: [&str; 4] = ["north", "east", "south", "west"];
    if text.len() > 3 {
        return WORDS
            .iter()
            .position(|word| word.eq_ignore_ascii_case(text))
            .map(|index| index as f64 * 90.0);
    }
    let letters = std::array::from_fn(|at| text.as_bytes().get(at).map_or(b' ', u8::to_ascii_lowercase));
    POINTS.iter().position(|point| *point == letters).map(|index| index as f64 * 22.5)
}
