//! What goes wrong in the simulated network.

use std::ops::Range;

use sensemble_engine::network::Fault;
use sensemble_learn::Random;

use super::weather::PER_DAY;

/// The start of the names that fall silent, and the days when they do.
pub const OUTAGES: [(&str, Range<f64>); 3] =
    [("park.", 24.0..26.5), ("harbour.ozone", 33.0..38.0), ("centre.temperature", 8.3..9.6)];

pub struct Planted {
    pub channel: &'static str,
    pub kind: Fault,
    days: Range<f64>,
    /// In the channel's unit; for a gain, the factor.
    size: f64,
    pub story: &'static str,
}

#[rustfmt::skip]
pub const PLANTED: [Planted; 8] = [
    Planted { channel: "school.humidity (%)", kind: Fault::Stuck, days: 12.4..14.9, size: 0.0,
        story: "Frozen for two and a half days" },
    Planted { channel: "hill.temperature (°C)", kind: Fault::Offset, days: 18.2..22.0, size: 3.0,
        story: "Reads 3 °C high for four days" },
    Planted { channel: "harbour.wind (km/h)", kind: Fault::Gain, days: 28.5..32.0, size: 0.621_37,
        story: "Switches to mph, and back" },
    Planted { channel: "airport.ozone (µg/m³)", kind: Fault::Drift, days: 44.0..54.0, size: 35.0,
        story: "Creeps up by 35 µg/m³ over ten days" },
    Planted { channel: "school.PM2.5 (µg/m³)", kind: Fault::Noise, days: 34.0..36.5, size: 6.0,
        story: "A loose wire adds noise" },
    Planted { channel: "centre.pressure (hPa)", kind: Fault::Spike, days: 15.5..15.51, size: -40.0,
        story: "One reading is 40 hPa low" },
    Planted { channel: "park.PM2.5 (µg/m³)", kind: Fault::Spike, days: 50.25..50.27, size: 180.0,
        story: "An insect crosses the beam" },
    Planted { channel: "hill.pressure (inHg)", kind: Fault::Stuck, days: 57.5..60.0, size: 0.0,
        story: "Frozen, and still so at the end" },
];

pub fn steps_of(days: &Range<f64>) -> Range<usize> {
    let step = |day: f64| (day * PER_DAY as f64).round() as usize;
    step(days.start)..step(days.end)
}

impl Planted {
    pub fn steps(&self) -> Range<usize> {
        steps_of(&self.days)
    }

    pub fn plant(&self, values: &mut [f64], random: &mut Random) {
        let steps = self.steps();
        let last_sound =
            values[..steps.start].iter().copied().rfind(|value| value.is_finite()).unwrap_or(0.0);
        for (done, value) in values[steps.clone()].iter_mut().enumerate() {
            *value = match self.kind {
                Fault::Stuck => last_sound,
                Fault::Spike => last_sound + self.size,
                Fault::Gain => *value * self.size,
                Fault::Drift => *value + self.size * done as f64 / steps.len() as f64,
                Fault::Noise => *value + self.size * random.normal(),
                _ => *value + self.size,
            };
        }
    }
}
