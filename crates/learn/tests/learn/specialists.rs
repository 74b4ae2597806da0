//! Overmind, on whole tables and on streams.

use sensemble_learn::overmind::{
    Boosting, Method, Overmind, OvermindError, Plan, Rows, Rule, SimilarityGraph,
};
use sensemble_learn::{Options, Random, Regressor};

use crate::streams::*;

/// The paper's Table 2: the single model's importances, then those of its three specialists.
const IMPORTANCES: [[f64; 15]; 4] = [
    [0.762, 0.114, 0.075, 0.017, 0.009, 0.007, 0.006, 0.005, 0.005, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
    [0.689, 0.004, 0.139, 0.003, 0.095, 0.0, 0.020, 0.018, 0.011, 0.001, 0.011, 0.001, 0.006, 0.002, 0.0],
    [0.123, 0.683, 0.069, 0.041, 0.035, 0.013, 0.019, 0.007, 0.0, 0.003, 0.001, 0.001, 0.005, 0.0, 0.0],
    [0.282, 0.202, 0.112, 0.018, 0.002, 0.0, 0.008, 0.008, 0.357, 0.004, 0.001, 0.003, 0.003, 0.0, 0.0],
];

#[test]
fn the_papers_table_3_follows_from_its_table_2() {
    let web = SimilarityGraph::new(&IMPORTANCES.map(Vec::from), SimilarityGraph::THRESHOLD);
    let pairs = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)];
    assert_eq!(
        pairs.map(|(a, b)| (100.0 * web.similarity[a][b]).round()),
        [83.0, 14.0, 40.0, 11.0, 42.0, 38.0]
    );
    assert_eq!((&web.links[..], web.centre), (&[(0, 1), (0, 3), (1, 3), (2, 3)][..], 3));
    assert_eq!(web.outwards(), [(3, None), (1, Some(3)), (0, Some(3)), (2, Some(3))]);
}

/// Input 0 tells three states apart. The first two follow input 1, and the third follows inputs 2 and 3.
fn machine(rows: usize, seed: u64) -> Stream {
    let mut random = Random::new(seed);
    let row = |_| {
        let (state, [a, b, c, noise]) = (random.below(3), [(); 4].map(|()| random.normal()));
        let label = [a, 20.0 + 2.0 * a, 40.0 + b + 2.0 * c][state] + 0.1 * noise;
        (vec![10.0 * state as f64 + 0.3 * random.normal(), a, b, c], label)
    };
    (0..rows).map(row).collect()
}

fn table(stream: &Stream, width: usize) -> Rows {
    stream.iter().map(|(inputs, label)| (&inputs[..width], *label)).collect()
}

fn error(model: &Overmind, stream: &Stream) -> f64 {
    (stream.iter().map(|(inputs, label)| (model.predict(inputs) - label).powi(2)).sum::<f64>()
        / stream.len() as f64)
        .sqrt()
}

fn of_state(model: &Overmind, state: f64) -> usize {
    model.route(&[10.0 * state, 0.0, 0.0, 0.0])
}

#[test]
fn each_kind_of_specialist_finds_the_states_and_what_matters_in_them() {
    for method in [Plan::default().method, Method::Neural, Method::Linear] {
        let model = Overmind::fit(table(&machine(3000, 1), 4), Plan { method, ..Plan::default() }).unwrap();
        let (regimes, [idle, warm, hot]) =
            (model.regimes(), [0.0, 1.0, 2.0].map(|state| of_state(&model, state)));
        assert_eq!(regimes.len(), 3);
        assert!((regimes[warm].label - 20.0).abs() < 0.3 && (regimes[warm].centre[0] - 10.0).abs() < 0.1);
        assert!(
            regimes[idle].importances[1] > 0.9 && (regimes[hot].importances[3] - 0.8).abs() < 0.08,
            "{regimes:?}"
        );
        assert_eq!(model.web().links, [(idle.min(warm), idle.max(warm))]);
        assert!(error(&model, &machine(1000, 2)) < 0.3, "{method:?}");
    }
}

#[test]
fn the_most_similar_specialist_stands_in_for_one_that_is_away() {
    let mut model = Overmind::fit(table(&machine(1500, 3), 4), Plan::default()).unwrap();
    let (row, [idle, warm, hot]) =
        ([0.0, 1.0, 0.0, 0.0], [0.0, 1.0, 2.0].map(|state| of_state(&model, state)));
    for (leaving, answerer) in [(idle, Some(warm)), (warm, Some(hot)), (hot, None)] {
        assert!(model.set_present(leaving, false));
        assert_eq!((model.answerer(&row), model.predict(&row).is_finite()), (answerer, answerer.is_some()));
    }
    model.set_present(idle, true);
    assert!((model.predict(&row) - 1.0).abs() < 0.2);
}

#[test]
fn new_rows_go_to_their_own_regimes() {
    let mut model = Overmind::fit(table(&machine(200, 4), 4), Plan::default()).unwrap();
    let (before, rows) = (error(&model, &machine(1000, 5)), model.regimes()[of_state(&model, 2.0)].rows);
    let hot: Stream = machine(3000, 6).into_iter().filter(|(_, label)| *label > 30.0).collect();
    assert_eq!(model.learn(&table(&hot, 4)), []);
    assert_eq!(model.regimes()[of_state(&model, 2.0)].rows, rows + hot.len());
    assert!(error(&model, &machine(1000, 5)) < 0.8 * before);
}

#[test]
fn a_new_input_is_taken_by_the_specialist_that_it_helps() {
    let (history, recent, future) = (machine(3000, 7), machine(300, 8), machine(1000, 9));
    let mut model = Overmind::fit(table(&history, 3), Plan::default()).unwrap();
    let before = error(&model, &future);
    let [adoption] = &model.learn(&table(&recent, 4))[..] else { panic!("one input is new") };
    assert!(
        adoption.helps && adoption.input == 3 && adoption.verdicts[0].0 != of_state(&model, 2.0),
        "{adoption:?}"
    );
    assert!(adoption.verdicts.contains(&(of_state(&model, 2.0), true)), "{adoption:?}");
    assert!(error(&model, &future) < 0.6 * before, "{} against {before}", error(&model, &future));
    assert!(model.history().iter().all(|(inputs, _)| inputs[3].is_finite()));
}

#[test]
fn noise_is_refused_by_default_and_often_taken_by_the_papers_rule() {
    let refusals = |rule| {
        let method = Method::Trees(Boosting { trees: 30, rate: 0.3, depth: 4 });
        let model =
            Overmind::fit(table(&easy(1000, 10), 3), Plan { rule, method, ..Plan::default() }).unwrap();
        let is_refused = |&seed: &u64| {
            let (mut recent, mut random) = (easy(200, 100 + seed), Random::new(seed));
            recent.iter_mut().for_each(|(inputs, _)| inputs.push(random.normal()));
            !model.clone().learn(&table(&recent, 4))[0].helps
        };
        (0..20).filter(is_refused).count()
    };
    assert!(refusals(Rule::Default) >= 19 && refusals(Rule::Paper) < 19);
}

#[test]
fn tables_and_plans_that_cannot_work_are_refused() {
    let refusal = |rows, plan| Overmind::fit(rows, plan).unwrap_err();
    assert_eq!(refusal(table(&machine(5, 1), 4), Plan::default()), OvermindError::Rows(5));
    assert_eq!(refusal(table(&machine(50, 1), 0), Plan::default()), OvermindError::Inputs(0));
    let deep = Boosting { trees: 1, rate: 0.1, depth: 40 };
    assert_eq!(
        refusal(table(&machine(50, 1), 4), Plan { method: Method::Trees(deep), ..Plan::default() }),
        OvermindError::Boosting(deep)
    );
    let constant = Overmind::fit((0..99).map(|_| ([1.0, f64::NAN], 7.0)).collect(), Plan::default()).unwrap();
    assert_eq!((constant.predict(&[]), constant.regimes().len()), (7.0, 1));
}

#[test]
fn on_a_stream_a_new_input_wakes_the_specialists_and_noise_does_not() {
    let mut stream = stream(4400, 4, 0.0, 0.1, 11, |x| x[0] + x[1].abs() + 2.0 * x[3]);
    for (row, (inputs, _)) in stream.iter_mut().enumerate() {
        inputs.truncate(if row < 3000 {
            2
        } else if row < 4000 {
            3
        } else {
            4
        });
    }
    let mut model = Regressor::default();
    run(&mut model, &stream[..4000], 0);
    assert!(!model.regimes().unwrap().awake);
    run(&mut model, &stream[4000..], 0);
    let regimes = model.regimes().unwrap();
    assert!(regimes.awake);
    assert_eq!(
        regimes.adoptions.iter().map(|one| (one.input, one.helps)).collect::<Vec<_>>(),
        [(2, false), (3, true)]
    );
    assert!(regimes.adoptions[1].verdicts.iter().any(|(_, took)| *took));
    assert!((regimes.adoptions[1].error_without - 2.0).abs() < 0.4, "in the label's unit");
}

#[test]
fn after_an_audition_specialists_stay_awake_only_if_they_earn_it() {
    let stays = |label: fn(&[f64]) -> f64| {
        let mut model = Regressor::new(&Options {
            learners: vec!["linear".into(), "specialists".into()],
            ..Options::default()
        })
        .unwrap();
        run(&mut model, &stream(18_000, 2, 0.0, 0.1, 12, label), 0);
        model.regimes().unwrap().awake
    };
    assert!(stays(|x| f64::from(x[0] > 0.5 && x[1] < 0.0)));
    assert!(!stays(|x| x[0] - x[1]));
}

#[test]
fn the_verdict_on_a_new_input_does_not_depend_on_the_labels_unit() {
    for unit in [1e-6, 1e6] {
        let scaled = |seed, rows, width| {
            table(&machine(rows, seed), width).iter().map(|(row, label)| (row, unit * label)).collect()
        };
        let mut model = Overmind::fit(scaled(7, 1000, 3), Plan::default()).unwrap();
        assert!(model.learn(&scaled(8, 300, 4))[0].helps, "in units of {unit}");
    }
}
