//! Fixed-point quantisation of shares and scores, which keeps datagrams small.

/// A number from 0 to 1 in two bytes.
pub mod share {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn pack(share: f32) -> [u8; 2] {
        ((share * f32::from(u16::MAX)).round() as u16).to_le_bytes()
    }

    pub fn unpack(bytes: [u8; 2]) -> f32 {
        f32::from(u16::from_le_bytes(bytes)) / f32::from(u16::MAX)
    }

    pub fn serialize<S: Serializer>(share: &f32, to: S) -> Result<S::Ok, S::Error> {
        pack(*share).serialize(to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<f32, D::Error> {
        Deserialize::deserialize(from).map(unpack)
    }
}

/// The highest score, then each label's step from the one before and its share of that score.
pub mod scores {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::share;
    use crate::Label;

    pub fn serialize<S: Serializer>(scores: &[(Label, f32)], to: S) -> Result<S::Ok, S::Error> {
        let top = scores.iter().map(|score| score.1).fold(0.0, f32::max);
        let mut last = 0;
        let step = |&(label, score): &(Label, f32)| {
            (label.wrapping_sub(std::mem::replace(&mut last, label)), share::pack(score / top))
        };
        (top, scores.iter().map(step).collect::<Vec<_>>()).serialize(to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Vec<(Label, f32)>, D::Error> {
        let (top, steps): (f32, Vec<(Label, [u8; 2])>) = Deserialize::deserialize(from)?;
        let mut label: Label = 0;
        let score = |(step, packed)| {
            label = label.wrapping_add(step);
            (label, top * share::unpack(packed))
        };
        Ok(steps.into_iter().map(score).collect())
    }
}
