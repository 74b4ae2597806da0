"""`Regressor` and `Classifier`, as River and scikit-learn use them. All the data is simulated."""

import pickle
from datetime import timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from river import checks, evaluate, metrics, preprocessing, stream
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import sensemble
from sensemble import Classifier, Regressor

BOTH = pytest.mark.parametrize("kind", [Regressor, Classifier])
IN_ORDER = "Rows are consecutive steps, so an answer depends on the rows before it."
EXEMPT = {
    "check_methods_sample_order_invariance": IN_ORDER,
    "check_methods_subset_invariance": IN_ORDER,
    "check_estimator_tags_renamed": "River's base class has a `_more_tags` of its own, which is not scikit-learn's.",
}


def plant(kind, rows=600):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(rows, 3)), columns=["flow", "heat", "load"])
    y = 2 * X.flow - X.heat + 0.1 * random.normal(size=rows)
    return X, y if kind is Regressor else pd.cut(y, [-99, -1, 1, 99], labels=["low", "fair", "high"]).astype(str)


def answers(model, X):
    return model.predict(X) if isinstance(model, Regressor) else model.predict_proba(X)


@BOTH
def test_rivers_checks(kind):
    checks.check_estimator(kind())


@BOTH
def test_scikit_learns_checks(kind):
    check_estimator(kind(), expected_failed_checks=EXEMPT, on_skip=None)


@pytest.mark.parametrize(("kind", "metric"), [(Regressor, metrics.R2), (Classifier, metrics.Accuracy)])
def test_inside_rivers_evaluation_and_pipeline(kind, metric):
    rows = stream.iter_frame(*plant(kind))
    assert evaluate.progressive_val_score(rows, preprocessing.StandardScaler() | kind(), metric()).get() > 0.85


@BOTH
def test_inside_scikit_learns_search_and_pipeline(kind):
    grid = {f"{kind.__name__.lower()}__learners": ["last-label", None]}
    search = GridSearchCV(make_pipeline(StandardScaler(), kind()), grid, cv=TimeSeriesSplit(2)).fit(*plant(kind))
    assert search.best_index_ == 1 and search.best_score_ > 0.85


@pytest.mark.parametrize("learner", sensemble.learners(), ids=lambda learner: learner.name)
def test_every_registered_learner(learner):
    for kind in [{"regression": Regressor, "classification": Classifier}[task] for task in learner.tasks]:
        X, y = plant(kind, 150)
        assert np.isfinite(answers(kind(learner.name).fit(X, y), X)).all()


@BOTH
def test_rows_batches_and_every_library_agree(kind):
    X, y = plant(kind)
    X.iloc[1::7, 1] = np.nan
    expected, by_row = answers(kind().fit(X, y), X), kind()
    for x, label in zip(X.to_dict("records"), y, strict=True):
        by_row.learn_one({name: value for name, value in reversed(x.items()) if pd.notna(value)}, label)
    in_parts = kind().partial_fit(X[:250], y[:250]).partial_fit(X[250:][["load", "flow", "heat"]], y[250:])
    polars = kind().fit(pl.DataFrame(X.to_dict("list"), nan_to_null=True), pl.Series(y.tolist()))
    for model in [by_row, in_parts, polars, kind().fit(X.convert_dtypes(), y), kind().fit(X.to_numpy(), y.tolist())]:
        np.testing.assert_array_equal(answers(model, X), expected)
    np.testing.assert_array_equal(answers(by_row, X[:1]), expected[:1])


def test_tickets_equal_a_batch_with_late_labels():
    X, y = plant(Regressor)
    model, pending, said = Regressor(), [], []
    for x, label in zip(X.to_numpy(), y, strict=True):
        value, ticket = model.issue(x)
        said.append(value)
        pending.append((ticket, label))
        if len(pending) > 5:
            model.settle(*pending.pop(0))
        if len(said) == 300:
            model, pending = pickle.loads(pickle.dumps((model, pending)))
    np.testing.assert_array_equal(said, Regressor().progressive_predict(X, y, label_delay=5))
    assert np.isnan(said[:6]).all() and np.isfinite(said[6:]).all()
    model.settle(*pending[0])
    with pytest.raises(ValueError, match="settled already"):
        model.settle(*pending[0])


def test_intervals_hold_the_truth_and_are_narrow():
    X, y = plant(Regressor, 3000)
    low, high = Regressor().fit(X[:2000], y[:2000]).predict_interval(X[2000:]).T
    assert y[2000:].between(low, high).mean() > 0.85 and np.mean(high - low) < 0.8


def test_classes_are_any_values_and_a_missing_label_is_none_of_them():
    X, y = plant(Classifier)
    model = Classifier().partial_fit(X, y.mask(y.index % 3 == 0).tolist(), classes=["broken", "low"])
    assert model.classes_.tolist() == ["broken", "fair", "high", "low"]
    assert not model.predict_proba(X)[:, 0].any()
    assert model.is_novel_one({"flow": 90, "heat": -70, "load": 50}) and model.is_novel(X).mean() < 0.05
    model.learn_one({"flow": 0}, ("valve", 2))
    assert set(model.predict_proba_one({})) == {"fair", "high", "low", ("valve", 2)}


@BOTH
def test_a_saved_or_pickled_model_goes_on_as_if_unbroken(kind, tmp_path):
    X, y = plant(kind)
    X.columns = ["flow", 7, ("tank", 1)]
    model = kind(memory="16MB", seed=np.int64(3)).fit(X[:300], y[:300])
    model.save(tmp_path / "model")
    assert (tmp_path / "model").read_bytes().startswith(b"sensemble-state") and b"sensemble-state" in pickle.dumps(
        model
    )
    copies = [kind.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))]
    expected = answers(model.partial_fit(X[300:], y[300:]), X)
    for copy in copies:
        np.testing.assert_array_equal(answers(copy.partial_fit(X[300:], y[300:]), X), expected)
        assert copy.get_params() == model.get_params()


def test_wrong_files_are_refused_and_kept(tmp_path):
    model, path = Regressor().fit(*plant(Regressor, 20)), tmp_path / "file"
    with pytest.raises(FileNotFoundError):
        Regressor.load(path)
    model.save(path)
    with pytest.raises(ValueError, match="belongs to Python's `sensemble.Regressor`"):
        Classifier.load(path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match="damaged"):
        Regressor.load(path)
    path.write_text("my notes")
    with pytest.raises(ValueError, match="not written by Sensemble"):
        model.save(path)
    assert path.read_text() == "my notes"


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda X, y: Regressor("forest").fit(X, y), ValueError, "no learner called 'forest'"),
        (lambda X, y: Regressor(memory="lots").fit(X, y), ValueError, "a size such as 64MB"),
        (lambda X, y: Regressor().learn_one({"mode": "eco"}, 1), TypeError, "'mode' is 'eco'"),
        (lambda X, y: Regressor().fit(X, y).predict(X[["flow"]]), ValueError, "lacks .'heat', 'load'"),
        (lambda X, y: Regressor().fit(X.assign(at=pd.Timestamp(0)), y), ValueError, "'at' holds datetime"),
        (lambda X, y: Regressor().fit(X.assign(mode="eco"), y), ValueError, "'mode'"),
        (lambda X, y: Classifier().fit(X, range(600)), ValueError, "more than 256 classes"),
    ],
)
def test_misuse_is_named(misuse, error, message):
    with pytest.raises(error, match=message):
        misuse(*plant(Regressor))


@BOTH
def test_a_fit_that_fails_leaves_the_model_as_it_was(kind):
    X, y = plant(kind, 50)
    before = pickle.dumps(model := kind().fit(X, y))
    with pytest.raises(ValueError, match="50 labels"):
        model.fit(X, y[1:])
    assert pickle.dumps(model) == before


@pytest.mark.parametrize("kind", [int, np.int64, np.uint8, np.float32, Decimal, lambda number: ("zone", number)])
def test_classes_and_features_of_any_type_are_in_numerical_order(kind):
    model, classes = sensemble.Classifier(), [kind(number) for number in (2, 10, 100)]
    for row in range(90):
        model.learn_one({name: float(row % 3) for name in reversed(classes)}, classes[::-1][row % 3])
    assert list(model.classes_) == classes == list(model._places)
    assert model.predict_proba([[0.0] * 3]).argmax() == 2


def test_announced_classes_suit_scikit_learns_metrics():
    y = np.random.default_rng(0).choice([10, 2, 1], 600)
    X = y[:, None].astype(float)
    model = sensemble.Classifier().partial_fit(X[:500], y[:500], classes=[*np.unique([*y, 3]), np.nan])
    assert model.classes_.tolist() == [1, 2, 3, 10]
    assert log_loss(y[500:], model.predict_proba(X[500:]), labels=model.classes_) < 0.5


@pytest.mark.parametrize(
    "delay", ["2h", "90min", pd.offsets.Hour(2), timedelta(hours=2), np.timedelta64(2, "h"), "2", 2.0, np.int8(2)]
)
def test_a_label_delay_may_be_a_duration(stations, delay):
    X, y = stations[["a"]][:60], stations.c[:60]
    ours, expected = (sensemble.Regressor().progressive_predict(X, y, each) for each in (delay, 2))
    np.testing.assert_array_equal(ours, expected)
    ours, expected = (sensemble.Classifier().progressive_predict_proba(X, y > 0, each) for each in (delay, 2))
    np.testing.assert_array_equal(ours, expected)


@pytest.mark.parametrize(
    ("delay", "message"), [("2h", "evenly spaced"), ("soon", "such as 24"), (-1, "zero or more"), (1.5, "whole")]
)
def test_a_label_delay_that_is_no_number_of_rows_is_refused(stations, delay, message):
    uneven = stations.iloc[[0, 1, 3]]
    for X in (uneven, uneven.to_numpy()):
        with pytest.raises(ValueError, match=message):
            sensemble.Regressor().progressive_predict(X, uneven.c, delay)
