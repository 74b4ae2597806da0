//! A learner whose revision has changed is rebuilt from the stable part.

use ciborium::Value;
use sensemble::{
    Block, Clock, Engine, Settings,
    control::{Actions, ControlOptions},
    events::{Deciding, Design, Features, Learner, Network},
    io::state::StateFile,
    learn::{
        Options, Random, Task,
        saved::{Committee, PendingAction, ReplayableController, Reply},
    },
};

use super::{hum, listeners, load, saved, walk};
use crate::support::{Desk, plant};

/// `state`, as if another revision of the `learner` had saved it, with weights that this one cannot read.
fn revised(mut state: Value, learner: &str) -> Value {
    let mut found = 0;
    walk(&mut state, "", &mut |_, value| {
        if let Some([(_, name), (_, revision), _, (_, bytes @ Value::Bytes(_))]) =
            value.as_map_mut().map(Vec::as_mut_slice)
            && name.as_text() == Some(learner)
        {
            (*revision, *bytes, found) = (999.into(), Value::Bytes(vec![0xff]), found + 1);
        }
    });
    assert!(found > 0, "no weights of the {learner}");
    state
}

fn revise_file(desk: &Desk, kind: &'static str, learner: &str) {
    let file = StateFile::open(&desk.path("model"), kind).unwrap();
    file.save(&revised(file.load().unwrap().unwrap(), learner)).unwrap();
}

#[test]
fn a_committee_that_remembers_all_its_rows_goes_on_exactly_with_its_pending_labels() {
    let graded = |rows| {
        let grade = |row: &str| {
            let (rest, label) = row.rsplit_once(',').unwrap();
            format!(
                "{rest},{}\n",
                label.parse().map_or(label, |label: f64| ["poor", "good"][usize::from(label > 15.0)])
            )
        };
        plant(rows, true).lines().map(grade).collect::<String>()
    };
    let tables = [
        ("regressor", plant(0..300, true), plant(0..600, true)),
        ("classifier", graded(0..300), graded(0..600)),
    ];
    for (learner, first, all) in tables {
        let (desk, options) = (Desk::new(), "--causal --target yield --label-delay 9");
        desk.write("first.csv", first);
        desk.write("all.csv", all);
        desk.call(&format!("run all.csv --out whole {options}"));
        desk.call(&format!("run first.csv --out out --state model {options}"));
        revise_file(&desk, "run", learner);
        desk.call("run all.csv --out out --state model --causal");
        assert!(desk.rows("out/predictions.csv") == desk.rows("whole/predictions.csv")[300..], "{learner}");
        assert_eq!(desk.summary("out")["targets"][0]["count"], desk.summary("whole")["targets"][0]["count"]);
    }
}

#[test]
fn a_committee_keeps_rare_and_late_labels_from_long_before_its_latest_rows() {
    for (every, delay) in [(40, 0), (1, 2000)] {
        let (mut random, mut inputs, mut waiting) =
            (Random::new(3), [0.0; 3], std::collections::VecDeque::new());
        let mut next = move || {
            inputs = inputs.map(|input| 0.95 * input + random.normal());
            (inputs, 2.0 * inputs[0] - inputs[1] + 0.3 * random.normal())
        };
        let options = Options { memory: Options::LEAST_MEMORY, ..Options::default() };
        let mut first = Committee::new(Task::Regression, &options).unwrap();
        for step in 0..8000 {
            let (inputs, label) = next();
            waiting.extend(Some((step, first.issue(&inputs).1, label)).filter(|_| step % every == 0));
            if let Some((_, ticket, label)) = waiting.pop_front_if(|oldest| oldest.0 + delay <= step) {
                first.settle(ticket, label);
            }
        }
        assert!(first.footprint() <= options.memory);
        let mut rebuilt: Committee = load(&revised(saved(&first), "regressor")).unwrap();
        let later = Vec::from_iter((0..30).map(|_| next()));
        let [then, now] = [&mut first, &mut rebuilt].map(|committee| {
            let errors = later.iter().map(|(inputs, label)| match committee.issue(inputs).0 {
                Reply::Number(said) => (said.value - label).abs(),
                Reply::Class(_) => f64::NAN,
            });
            errors.sum::<f64>() / later.len() as f64
        });
        // The noise alone gives 0.24, and knowing nothing 5.
        assert!(now < 0.8, "{now}, and was {then}, with a label in {every} steps, {delay} late");
    }
}

#[test]
fn a_network_keeps_its_groups_and_reports_its_open_fault_once() {
    let (mut random, mut heat, mut columns) = (Random::new(5), 0.0, vec![Vec::new(); 5]);
    for _ in 0..4000 {
        heat = 0.97 * heat + random.normal();
        columns.iter_mut().for_each(|column| column.push(20.0 + heat + 0.1 * random.normal()));
    }
    columns[2][3650..3800].iter_mut().for_each(|reading| *reading += 6.0);
    let times = Vec::from_iter(0..4000);
    let block = Block { times: &times, columns: columns.iter().map(Vec::as_slice).collect() };
    let mut first = Engine::new(Settings::new(Clock::Rows)).unwrap();
    (0..5).for_each(|number| _ = first.add_channel(&format!("t{number}"), None, true));
    first.advance(&block.rows(0..3700)).unwrap();

    let rebuilt: Engine = load(&revised(saved(&first), "network")).unwrap();
    let mut rebuilt: Engine = load(&saved(&rebuilt)).unwrap();
    let open = |engine: &Engine| {
        engine.network().open_episodes().iter().find(|fault| fault.channel == 2).map(|fault| fault.start)
    };
    assert_eq!(open(&rebuilt), Some(open(&first).unwrap()));
    assert_eq!(rebuilt.network().groups()[0].members.len(), first.network().groups()[0].members.len());
    let checked = rebuilt.advance(&block.rows(3700..4000)).unwrap().checked;
    let mut faults = checked.episodes.iter().filter(|fault| fault.channel == 2 && fault.start < 3790);
    let fault = faults.next().unwrap();
    assert!(
        Some(fault.start) == open(&first) && fault.end >= Some(3790) && faults.next().is_none(),
        "{fault:?}"
    );
    assert_eq!(open(&rebuilt), None);
}

#[test]
fn a_calibration_corrects_as_it_did() {
    let desk = Desk::new();
    desk.call("calibrate plant.csv --reference north --sensor east --state model --out fitted");
    desk.call("calibrate plant.csv --state model --out before");
    revise_file(&desk, "calibrate", "regressor");
    desk.call("calibrate plant.csv --state model --out after");
    assert!(desk.read("before/calibrated.csv") == desk.read("after/calibrated.csv"));
}

#[test]
fn nodes_still_know_their_events() {
    let paper = |learner| (Design::Paper(Features::Bands, learner), "paper node");
    for (design, learner) in [(Design::Views, "matcher"), paper(Learner::I2nn), paper(Learner::Gp)] {
        let first = listeners(design);
        let rebuilt: Network = load(&revised(saved(&first), learner)).unwrap();
        let [then, now] = [first, rebuilt].map(|mut network| {
            let events = network.classify([("a", hum(8)), ("b", hum(9))], &Deciding::default()).unwrap();
            Vec::from_iter(events.into_iter().map(|event| (event.label, event.confidence)))
        });
        assert!(now == then && now[0].0 != now[1].0, "{design}: {now:?}, and was {then:?}");
    }
}

#[test]
fn a_controller_still_follows_the_demand_and_takes_its_pending_reward() {
    let demand = |step: u32| 50.0 + 30.0 * (0.37 * f64::from(step)).sin();
    let play = |valve: &mut ReplayableController, steps: std::ops::Range<u32>| {
        let misses = steps.clone().map(|step| {
            let (proposal, ticket) = valve.propose(&[demand(step)]);
            let miss = (proposal.action.settings[0] - demand(step)).abs();
            valve.settle(ticket, -miss);
            miss
        });
        misses.sum::<f64>() / steps.len() as f64
    };
    let mut first =
        ReplayableController::new(Actions::within([0.0..=100.0]), &ControlOptions::default()).unwrap();
    let untaught = play(&mut first, 0..100);
    play(&mut first, 100..1500);
    let ticket = first.propose(&[50.0]).1;
    let (mut rebuilt, ticket): (ReplayableController, PendingAction) =
        load(&revised(saved(&(first, ticket)), "controller")).unwrap();
    let before = saved(&rebuilt);
    rebuilt.settle(ticket, -1.0);
    assert!(saved(&rebuilt) != before);
    let miss = play(&mut rebuilt, 1500..1600);
    assert!(miss < untaught / 2.0, "{miss}, and at first {untaught}");
}
