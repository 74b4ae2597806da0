//! A learner's weights as an opaque byte string, under the learner's name and revision.

use std::fmt::{Debug, Display};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// How the parts of a saved state fail to fit together.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Unsound(pub String);

impl Unsound {
    /// With the message of `cause`.
    pub fn from_cause(cause: impl Display) -> Self {
        Self(cause.to_string())
    }
}

impl<E: Debug> From<ciborium::de::Error<E>> for Unsound {
    fn from(cause: ciborium::de::Error<E>) -> Self {
        Self(match cause {
            ciborium::de::Error::Semantic(_, message) => message,
            _ => "its CBOR is malformed".into(),
        })
    }
}

impl From<ciborium::value::Error> for Unsound {
    fn from(ciborium::value::Error::Custom(message): ciborium::value::Error) -> Self {
        Self(message)
    }
}

/// Refuses a state with this `complaint`, unless something `holds`.
pub fn require(holds: bool, complaint: impl Display) -> Result<(), Unsound> {
    if holds { Ok(()) } else { Err(Unsound::from_cause(complaint)) }
}

/// One form of one learner's weights.
#[derive(Clone, Copy, Debug)]
pub struct Revision {
    /// What the learner is called in a state.
    pub learner: &'static str,
    /// Raise it when a released field or its meaning changes. Other weights are then dropped, and the learner rebuilt.
    pub number: u32,
}

/// What a learner has worked out for itself, in a form that any release may change.
#[derive(Serialize, Deserialize)]
pub struct Sealed {
    learner: String,
    revision: u32,
    /// The CRC-32 of the bytes.
    digest: u32,
    /// The weights in CBOR.
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
}

impl Sealed {
    /// `weights`, which are of this `revision`.
    pub fn new(revision: Revision, weights: &impl Serialize) -> Self {
        let mut bytes = Vec::new();
        ciborium::into_writer(weights, &mut bytes).expect("memory takes any write");
        let digest = crc32fast::hash(&bytes);
        Self { learner: revision.learner.into(), revision: revision.number, digest, bytes }
    }

    /// The weights, or `None` if they are of another learner or revision.
    pub fn open<T: DeserializeOwned>(&self, revision: Revision) -> Result<Option<T>, Unsound> {
        if self.learner != revision.learner || self.revision != revision.number {
            return Ok(None);
        }
        let fault = |fault: &str| Unsound(format!("the weights of its {} {fault}", self.learner));
        if crc32fast::hash(&self.bytes) != self.digest {
            return Err(fault("do not match their digest"));
        }
        ciborium::from_reader(&self.bytes[..])
            .map(Some)
            .map_err(|cause| fault(&format!("cannot be read: {}", Unsound::from(cause))))
    }
}
