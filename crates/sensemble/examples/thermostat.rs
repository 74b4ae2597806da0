//! Learns to heat a simulated room: `cargo run --release --example thermostat`.
//!
//! Every hour the controller sees the room's temperature and the weather, and sets a heater of up to 4 kW. The
//! reward comes an hour later: comfort, less the cost of the energy. It is told nothing of how rooms behave.
//! After six weeks a window starts to leak.

use sensemble::control::{Actions, ControlError, ControlOptions, Controller};
use sensemble::learn::Random;

const WANTED: f64 = 20.0;
/// In degrees of discomfort for each kWh.
const PRICE: f64 = 0.1;
const WEEK: usize = 7 * 24;

fn main() -> Result<(), ControlError> {
    let mut thermostat = Controller::new(Actions::within([0.0..=4.0]), &ControlOptions::default())?;
    let mut random = Random::new(1);
    let (mut room, mut weather, mut discomfort, mut energy) = (15.0, 0.0, 0.0, 0.0);

    for hour in 0..12 * WEEK {
        weather = 0.98 * weather + 0.5 * random.normal();
        let outside = 6.0 + weather + 4.0 * (hour as f64 * std::f64::consts::TAU / 24.0).sin();

        let (proposal, ticket) = thermostat.propose(&[room, outside]);
        let power = proposal.action.settings[0];

        let leak = if hour < 6 * WEEK { 0.2 } else { 0.27 };
        room += leak * (outside - room) + 1.6 * power + 0.05 * random.normal();
        let miss = (room - WANTED).abs();
        thermostat.settle(ticket, -miss - PRICE * power);

        (discomfort, energy) = (discomfort + miss / WEEK as f64, energy + power);
        if (hour + 1) % WEEK == 0 {
            println!(
                "week {:2}: {discomfort:.2} °C from {WANTED} °C on average, {energy:.0} kWh",
                hour / WEEK + 1
            );
            (discomfort, energy) = (0.0, 0.0);
        }
    }
    Ok(())
}
