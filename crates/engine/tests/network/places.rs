//! Stations whose places are known.

use sensemble_core::{Channel, Place, Random};
use sensemble_engine::network::Network;

use crate::support::*;

const ROWS: usize = 600;

/// Stations 10 km apart in a line, each half a degree colder than the last. The middle one has yet to report.
fn line(is_placed: bool) -> (Vec<f64>, Vec<Vec<f64>>, Network) {
    let (mut random, mut network) = (Random::new(4), Network::new(CLOCK, 0));
    let weather = weather(ROWS, &mut random);
    let mut columns = Vec::from_iter((0..7).map(|station| {
        let place = Place { latitude: 48.0 + 0.09 * f64::from(station), longitude: -3.0, elevation: None };
        let named = Channel::named(&format!("s{station}.temp"), None);
        network.add_channel(&Channel { place: is_placed.then_some(place), ..named }, true);
        noisy(&Vec::from_iter(weather.iter().map(|value| value - 0.5 * f64::from(station))), 0.2, &mut random)
    }));
    (std::mem::replace(&mut columns[3], vec![NAN; ROWS]), columns, network)
}

#[test]
fn a_station_with_no_history_is_estimated_from_the_nearest() {
    let (truth, columns, network) = line(true);
    for checked in run_on(network, &hours(ROWS), &columns).both() {
        let new = &checked.channels[3];
        let errors = || (0..ROWS).map(|row| (new.estimates[row] - truth[row]).abs());
        assert!(errors().sum::<f64>() < 0.25 * ROWS as f64);
        assert!(errors().zip(&new.above).filter(|(error, reach)| *error <= f64::from(**reach)).count() > 540);
    }
    let (_, columns, network) = line(false);
    for checked in run_on(network, &hours(ROWS), &columns).both() {
        assert!(checked.channels[3].estimates.iter().all(|estimate| estimate.is_nan()));
    }
}
