use sensemble_mesh::{Ballot, Config, Expert, Finding, Label, Radio, Sample, Simulator, Topology};

use crate::support::{all, grid, sample};

/// Shares 100 bytes, and gives a score to each of 48 labels.
struct Talker;

impl Expert for Talker {
    type Features = ();

    fn digest(&self, _: &()) -> Vec<u8> {
        vec![0; 100]
    }

    fn learn(&mut self, _: &(), _: &[Finding], _: Label) {}

    fn judge(&self, _: &(), _: &[Finding]) -> Option<Ballot> {
        Some(Ballot {
            scores: (0..48).map(|label| (label, 1.0 + label as f32)).collect(),
            weight: 1.0,
            novelty: 0.0,
        })
    }
}

#[test]
fn an_event_at_all_of_180_stations_costs_under_400_kb() {
    let mut mesh = Simulator::new(Topology::grid(15, 12), Config::default(), (0..180).map(|_| Talker), 0);
    let samples = || (0..180).map(|node| (node, Sample { strength: 2.0, features: () }));
    let (lesson, election) = (mesh.learn(0, samples()), mesh.classify(samples()));
    assert_eq!((lesson.learned.len(), election.label()), (180, Some(47)));
    assert!(lesson.bytes.max(election.bytes) <= 400_000, "{} and {}", lesson.bytes, election.bytes);
}

#[test]
fn a_local_event_costs_much_the_same_in_a_mesh_ten_times_as_large() {
    let cost = |width: u32, height: u32| {
        let mut mesh = grid(width as usize, height as usize, Config::default());
        let mut total = [0, 0];
        for step in 0..10 {
            let corner = (height - 5) * step / 10 * width + (width - 5) * step / 10;
            let run =
                mesh.classify((0..25).map(|cell| (corner + cell / 5 * width + cell % 5, sample(2.0, 1))));
            assert_eq!(run.decision.unwrap().tally.voters.len(), 25);
            total = [total[0] + run.messages, total[1] + run.bytes];
        }
        total
    };
    let (small, large) = (cost(40, 25), cost(100, 100));
    assert!(large[0] * 4 <= small[0] * 5 && large[1] * 4 <= small[1] * 5, "{small:?} and {large:?}");
}

#[test]
fn links_that_are_forty_times_too_slow_and_lossy_cause_no_storm() {
    let cost = |radio| {
        let mut mesh = grid(8, 8, Config::default());
        mesh.radio = radio;
        let run = mesh.classify(all(64, |_| 1));
        assert_eq!(run.decision.unwrap().tally.voters.len(), 64);
        run.messages
    };
    let (sound, poor) =
        (cost(Radio::default()), cost(Radio { delay: [0, 400], loss: 0.3, duplication: 0.1 }));
    assert!(poor <= 6 * sound, "{poor} against {sound}");
}
