//! Channels of classes, which have no mean and so are neither judged nor filled.

use std::borrow::Cow;

use super::{Checked, Flag, identity::Identity};
use crate::Block;

/// Hides the channels of classes from the agents.
pub struct ClassMask {
    channels: Vec<usize>,
    blank: Vec<f64>,
}

impl ClassMask {
    pub fn new(identities: &[Identity], block: &Block) -> Self {
        let channels: Vec<_> = (0..identities.len())
            .filter(|&channel| identities[channel].channel.classes().is_some())
            .collect();
        let blank = vec![f64::NAN; if channels.is_empty() { 0 } else { block.times.len() }];
        Self { channels, blank }
    }

    /// `block` with nothing in those channels.
    pub fn hide<'a>(&'a self, block: &'a Block<'a>) -> Cow<'a, Block<'a>> {
        let mut block = Cow::Borrowed(block);
        self.channels.iter().for_each(|&channel| block.to_mut().columns[channel] = &self.blank);
        block
    }

    /// Undoes [`Self::restore`].
    pub fn hide_flags(&self, checked: &mut Checked) {
        self.channels.iter().for_each(|&channel| checked.channels[channel].flags.fill(Flag::Missing));
    }

    /// Marks what was hidden as not judged, rather than missing.
    pub fn restore(&self, block: &Block, checked: &mut Checked) {
        for &channel in &self.channels {
            for (flag, class) in checked.channels[channel].flags.iter_mut().zip(block.columns[channel]) {
                *flag = if class.is_finite() { Flag::NotJudged } else { Flag::Missing };
            }
        }
    }
}
