use sensemble::events::{
    Deciding, Design, Features, Learner, Network, Recognition, Recording, Search, Trace,
};
use sensemble::learn::{Random, signal::View};
use sensemble::mesh::{Config, Method};

use super::simulated::{continuous, grid, lorry, machine, quake, rounds, truck};

type Events = Vec<(String, Recording)>;

fn taught(mut network: Network, examples: &Events) -> Network {
    network.learn(examples.iter().map(|(label, recording)| (label, recording))).unwrap();
    network
}

fn by(network: &mut Network, events: &Events, mesh: Config) -> Vec<Recognition> {
    let events = events.iter().map(|(name, recording)| (name, recording));
    network.classify(events, &Deciding { mesh, search: Search::Auto }).unwrap()
}

fn classified(network: &mut Network, events: &Events) -> Vec<Recognition> {
    by(network, events, Config::default())
}

/// Each event is named by its true label.
fn right(found: &[Recognition]) -> usize {
    found.iter().filter(|event| event.event == event.label).count()
}

fn quakes(count: usize, seed: u64) -> Events {
    rounds(count, 6, seed, |source, random| quake(&grid(3, 3), source, random))
}

fn seismic() -> Network {
    let mut network = Network::default();
    network.place(grid(3, 3));
    taught(network, &quakes(1, 1))
}

#[test]
fn one_example_of_each_source_is_enough_at_any_size_and_time() {
    let found = classified(&mut seismic(), &quakes(2, 2));
    assert_eq!(right(&found), 12);
    assert!(
        found.iter().all(|event| event.voters == 9 && !event.novel && event.confidence > 0.9),
        "{found:?}"
    );
}

#[test]
fn trust_goes_to_the_views_that_tell_the_classes_apart() {
    let mut bridge = taught(Network::default(), &rounds(3, 4, 1, truck));
    assert_eq!(right(&classified(&mut bridge, &rounds(3, 4, 2, truck))), 12);
    let first: Vec<View> = bridge.trust().iter().take(3).map(|view| view.0).collect();
    assert!(first.contains(&View::Share) && first.contains(&View::Duration), "{first:?}");

    let mut microphone = taught(Network::default(), &rounds(6, 3, 1, machine));
    assert_eq!(right(&classified(&mut microphone, &rounds(5, 3, 2, machine))), 15);
    assert_eq!(microphone.trust()[0].0, View::Rhythm);
}

#[test]
fn a_new_kind_is_novel_and_only_sure_events_are_fed_back() {
    let (mut network, events) = (taught(Network::default(), &rounds(4, 4, 1, truck)), rounds(1, 6, 2, truck));
    let feedback = Config { feedback: Some(0.6), ..Config::default() };
    let outcomes: Vec<_> =
        by(&mut network, &events, feedback.clone()).iter().map(|e| (e.novel, e.fed_back)).collect();
    assert_eq!(outcomes, [[(false, true); 4].as_slice(), &[(true, false); 2]].concat());
    assert!(by(&mut network, &events, feedback).iter().all(|event| !event.fed_back));
    let learned = network.learn(events).unwrap();
    assert_eq!((learned.repeated, learned.new), (4, 2));
}

#[test]
fn one_example_of_each_lane_and_speed_is_enough_in_either_direction() {
    let mut bridge = taught(Network::default(), &rounds(1, 6, 1, lorry));
    assert_eq!(right(&classified(&mut bridge, &rounds(4, 6, 2, lorry))), 24);
}

#[test]
fn a_mislabelled_example_does_not_mislead_its_nearest_event() {
    let (mut examples, events) = (rounds(4, 4, 1, truck), rounds(1, 4, 2, truck));
    let mut copy = events[1].1.clone();
    copy.traces[0].samples[0] += 0.01;
    examples.push(("0".into(), copy));
    assert_eq!(right(&classified(&mut taught(Network::default(), &examples), &events)), 4);
}

#[test]
fn learning_in_parts_or_twice_equals_learning_once() {
    let (examples, events) = (rounds(7, 4, 1, truck), rounds(1, 4, 2, truck));
    let first = taught(Network::default(), &examples[..20].to_vec());
    let expected = classified(&mut taught(Network::default(), &examples), &events);
    assert_eq!(classified(&mut taught(first, &examples[10..].to_vec()), &events), expected);
}

#[test]
fn a_label_can_be_corrected() {
    let (mut network, mut examples) = (seismic(), quakes(1, 1));
    examples[2].0 = "quarry".into();
    assert_eq!(network.learn(examples).unwrap().corrected, 1);
    assert_eq!(classified(&mut network, &quakes(1, 2))[2].label, "quarry");
}

#[test]
fn units_do_not_matter() {
    let outcome = |gain: f64| {
        let [examples, events] = [rounds(3, 4, 1, truck), rounds(1, 4, 2, truck)].map(|mut events| {
            let samples =
                events.iter_mut().flat_map(|event| &mut event.1.traces).flat_map(|t| &mut t.samples);
            samples.for_each(|sample| *sample = gain * (*sample + 5.0));
            events
        });
        classified(&mut taught(Network::default(), &examples), &events)
    };
    let usual = outcome(1.0);
    for (a, b) in [1e-9, 1e9].into_iter().flat_map(outcome).zip(usual.iter().cycle()) {
        assert!(a.label == b.label && (a.confidence - b.confidence).abs() < 0.01, "{a:?} {b:?}");
    }
}

#[test]
fn an_auction_needs_few_voters() {
    let found = by(&mut seismic(), &quakes(1, 2), Config { method: Method::Auction, ..Config::default() });
    assert_eq!(right(&found), 6);
    assert!(found.iter().all(|event| event.voters == 3));
}

#[test]
fn lost_dead_broken_and_respelled_stations_change_nothing() {
    let (mut events, mut random) = (quakes(1, 2), Random::new(3));
    for traces in events.iter_mut().map(|event| &mut event.1.traces) {
        traces.remove(0);
        traces[0].samples.fill(7.0);
        traces[5].node.make_ascii_uppercase();
        traces[1].samples.fill_with(|| 1e6 * random.normal());
        traces[2].samples[300..340].fill(f64::NAN);
        traces[3] = Trace::new(&traces[3].node, 25.0, traces[3].samples.iter().step_by(2).copied().collect());
    }
    let found = classified(&mut seismic(), &events);
    assert_eq!(right(&found), 6);
    assert!(found.iter().all(|event| event.voters == 6 && event.absent == [0, 1]), "{found:?}");
}

#[test]
fn events_are_found_in_a_continuous_recording_and_a_glitch_is_not() {
    let mut day = continuous(&quakes(1, 2));
    day.traces[4].samples[1500..1550].fill(500.0);
    let mut network = seismic();
    let found = classified(&mut network, &vec![("day".into(), day.clone())]);
    assert_eq!(found.len(), 6);
    for (at, event) in found.iter().enumerate() {
        let ([from, to], quake) = (event.window.unwrap(), 40.0 * at as f64 + 8.0);
        assert_eq!((&event.event, &event.label), (&format!("day#{}", at + 1), &at.to_string()));
        assert!(from < quake && quake < to && to - from < 25.0, "{event:?}");
    }
    let quiet = Deciding { search: Search::Always, ..Deciding::default() };
    assert_eq!(network.classify([("night", day.cut(20.0, 40.0))], &quiet).unwrap(), []);
}

#[test]
fn an_event_on_180_stations_with_180_labels_stays_within_400_kb() {
    let (layout, mut random, mut network) = (grid(15, 12), Random::new(1), Network::default());
    network.place(layout.clone());
    // Labels that only one node has met get an even share on all the others, so every ballot is full.
    let mut examples = rounds(1, 2, 1, |source, random| quake(&layout, source, random));
    examples.extend((2..180).map(|label| (label.to_string(), quake(&grid(1, 1), label, &mut random))));
    let found =
        classified(&mut taught(network, &examples), &rounds(1, 1, 2, |_, random| quake(&layout, 0, random)));
    assert_eq!((right(&found), found[0].voters), (1, 180));
    assert!(found[0].bytes < 400_000, "{}", found[0].bytes);
}

#[test]
fn the_papers_features_and_learners_work_too() {
    let (examples, events) = (quakes(4, 1), quakes(1, 2));
    for learner in [Learner::I2nn, Learner::Inn, Learner::Id3, Learner::C45, Learner::Gp] {
        for features in [Features::Code, Features::Bands] {
            let found =
                classified(&mut taught(Network::new(Design::Paper(features, learner)), &examples), &events);
            assert!(right(&found) >= 4, "{learner:?} on {features:?}: {}", right(&found));
        }
    }
}

#[test]
fn any_samples_give_a_finite_answer() {
    let mut random = Random::new(5);
    let mut odd = || -> Recording {
        let (length, size) = (1 << random.below(11), 10f64.powi(random.below(600) as i32 - 300));
        let (kind, rate) = (random.below(5), [50.0, 50.0, 7.0, 400.0][random.below(4)]);
        let sample = |at: usize| match kind {
            0 => f64::from(at == 2),
            1 => at as f64,
            2 => (at % 2) as f64,
            3 => [f64::NAN, f64::INFINITY, f64::MAX, -f64::MAX, 0.0][random.below(5)],
            _ => random.normal(),
        };
        vec![Trace::new("a", rate, (0..length).map(sample).map(|x| x * size).collect())].into()
    };
    for _ in 0..30 {
        let events: Events = (0..12).map(|at| ((at % 3).to_string(), odd())).collect();
        let found = classified(&mut taught(Network::default(), &events[..8].to_vec()), &events);
        assert!(found.iter().all(|event| (0.0..=1.0).contains(&event.confidence)), "{found:?}");
        assert!(found[..8].iter().all(|event| event.voters + event.absent.len() == 1), "{found:?}");
    }
}
