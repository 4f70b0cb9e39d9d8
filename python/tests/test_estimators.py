"""The estimators among scikit-learn's tools, and beside the command."""

import pickle
import re
import subprocess
import sys
import threading
import warnings
from dataclasses import fields

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn
from distributed import Client, LocalCluster
from numpy.testing import assert_array_equal
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import nntop

INPUTS = ["soil", "shaded", "water", "weeks"]


# As with scikit-learn's own forests: repeating a row changes which rows are drawn.
NOT_REPEATS = {"check_sample_weight_equivalence_on_dense_data": "a weight is not the same as repeated rows"}


@parametrize_with_checks([nntop.Regressor(), nntop.Classifier()], expected_failed_checks=lambda _: NOT_REPEATS)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("library", ["pandas", "nullable", "categorical", "polars", "arrow", "dict", "numpy"])
def test_any_kind_of_table_gives_the_bits_of_the_command(library, plants, command):
    summary = command.json("train plants.csv --group plot --test none --hidden 6 --seed 3 --out run")
    printed = command.frame("predict run plants.csv --interval 0.8")
    X = {
        "pandas": plants[INPUTS],
        "nullable": plants[INPUTS].convert_dtypes(),
        "categorical": plants[INPUTS].astype({"soil": "category"}),
        "polars": pl.read_csv("plants.csv").select(INPUTS),
        "arrow": pa.Table.from_pandas(plants[INPUTS]),
        "dict": {name: plants[name].tolist() for name in INPUTS},
        "numpy": plants[INPUTS].to_numpy(),
    }[library]

    net = nntop.Regressor(hidden=6, seed=3).fit(X, plants.height, groups=plants["plot"])
    assert net.model_.summary["metrics"] == summary["metrics"]
    assert net.model_.summary["split"]["by"] == "groups"
    assert_array_equal(net.predict(X), printed.height)
    assert_array_equal(net.predict_interval(X, 0.8), [printed.height_low, printed.height_high])


@pytest.mark.parametrize("classes", [("tall", "short"), (True, False), (10, 9), (1.0, -1.0), ("+1", ".5")])
def test_classes_keep_their_type_and_get_the_commands_probabilities(classes, plants, command):
    y = np.where(plants.height > 25, *classes)
    plants[INPUTS].assign(y=y).to_csv("classes.csv", index=False)
    command("train classes.csv --task classification --test none --hidden 4 --out run")
    printed = command.frame("predict run classes.csv").iloc[:, 1:].to_numpy()

    net = nntop.Classifier(hidden=4).fit(plants[INPUTS], y)
    probabilities = net.predict_proba(plants[INPUTS])
    assert_array_equal(net.classes_, np.unique(y))
    assert_array_equal(np.sort(probabilities), np.sort(printed))
    assert_array_equal(net.predict(plants[INPUTS]), net.classes_[probabilities.argmax(axis=1)])
    assert net.score(plants[INPUTS], y) > 0.9


def test_auto_gives_the_commands_blend_and_leaves_nothing_behind(plants, command, tmp_path):
    command("auto plants.csv --test none --effort 0.1 --recipes quadratic,small --out run")
    net = nntop.Regressor(auto=True, effort=0.1, recipes=["quadratic", "small"])
    net.fit(plants[INPUTS], plants.height, groups=plants["plot"])
    assert_array_equal(net.predict(plants[INPUTS]), command.frame("predict run plants.csv").height)
    assert len(list((tmp_path / "state/nntop/runs").iterdir())) == 1
    assert "quadratic" in net.model_.report().read_text()


def test_pipelines_searches_and_pickles(plants):
    known = plants.dropna()
    X = known[["water", "weeks", "shaded"]]
    pipeline = make_pipeline(StandardScaler(), nntop.Regressor())
    search = GridSearchCV(pipeline, {"regressor__hidden": [0, 6]}, cv=3, n_jobs=2).fit(X, known.height)
    assert search.best_params_ == {"regressor__hidden": 6}
    assert_array_equal(pickle.loads(pickle.dumps(search)).predict(X), search.predict(X))

    with sklearn.config_context(enable_metadata_routing=True):
        net = nntop.Regressor(hidden=6).set_fit_request(groups=True)
        groups = {"groups": plants["plot"]}
        assert cross_val_score(net, plants[INPUTS], plants.height, cv=GroupKFold(3), params=groups).min() > 0.5


def test_columns_are_found_by_name_and_a_lone_row_may_lack_a_cell(plants):
    net = nntop.Regressor(hidden=4).fit(plants[INPUTS], plants.height)
    expected = net.predict(plants[INPUTS])
    assert_array_equal(net.predict(plants[["height", *reversed(INPUTS)]]), expected)
    assert np.isnan(plants.water[0])
    assert_array_equal(net.predict(plants[INPUTS][:1]), expected[:1])
    with pytest.raises(nntop.InputError, match="`weeks`, which the model needs, is missing"):
        net.predict(plants[INPUTS[:-1]])


def test_labels_that_are_numbers_are_names_too(plants):
    X = plants[INPUTS].set_axis(range(4), axis="columns")
    net = nntop.Regressor(hidden=4, ignore=[1]).fit(X, plants.height, groups=plants["plot"])
    assert net.model_.inputs == ["0", "2", "3"]
    for same in (X[[3, 1, 2, 0]], X.to_numpy(), plants[INPUTS]):
        assert_array_equal(net.predict(same), net.predict(X))


def test_truth_values_and_digits_stand_for_each_other(plants):
    truths = plants[INPUTS]
    digits = truths.astype({"shaded": float})
    for X in (truths, digits):
        net = nntop.Regressor(hidden=4).fit(X, plants.height)
        assert_array_equal(net.predict(truths), net.predict(digits))


def test_what_is_set_aside_gets_a_warning(plants):
    def warnings_of(estimator, X, y):
        with pytest.warns(nntop.DataWarning) as caught:
            estimator.fit(X, y)
        return " ".join(str(warning.message) for warning in caught)

    X = plants[INPUTS]
    net = nntop.Regressor(hidden=0)
    assert "missing target" in warnings_of(net, X, plants.height.where(plants.weeks > 5))
    assert "`y.loc[X.index]`" in warnings_of(net, X, plants.height[::-1])
    said = warnings_of(nntop.Classifier(hidden=0), X, pd.qcut(plants.height, 3, ["low", "High", "high"]))
    assert "It will never predict" in said


def test_a_class_is_one_whatever_it_is_called(plants):
    regions = pd.qcut(plants.height, 3, ["EU", "NA", "none"])
    assert set(nntop.Classifier(hidden=3).fit(plants[INPUTS], regions).predict(plants[INPUTS])) == set(regions)


def test_every_column_is_an_input_and_no_row_is_kept_for_a_test():
    rng = np.random.default_rng(2)
    rows = 300
    X = pd.DataFrame(
        {
            "id": np.arange(rows),
            "subject": rng.integers(0, 30, rows),
            "stamp": 20240101 + rng.integers(0, 28, rows),
            "seldom": np.where(rng.random(rows) < 0.3, rng.random(rows), np.nan),
            "same": 1.0,
        }
    )
    y = X.id / 100 + X.subject / 10 + (X.stamp - 20240101) / 9 + 3 * X.seldom.fillna(0.5)
    net = nntop.Regressor(hidden=2).fit(X, y)
    # Only a constant can tell nothing.
    assert net.model_.inputs == list(X.drop(columns="same"))
    assert net.score(X, y) > 0.99
    assert set(net.model_.summary["metrics"]) == {"train", "validation"}
    assert "test" in nntop.Regressor(hidden=2, split=(70, 15, 15)).fit(X, y).model_.summary["metrics"]


@pytest.mark.parametrize("library", ["pandas", "text", "polars", "arrow"])
def test_codes_are_categories_where_their_type_says_so(library):
    rng = np.random.default_rng(3)
    codes = rng.integers(0, 9, 300)
    y = rng.normal(size=9)[codes]
    X = {
        "pandas": pd.DataFrame({"code": pd.Categorical(codes)}),
        "text": pd.DataFrame({"code": codes.astype(str)}),
        "polars": pl.DataFrame({"code": pl.Series(codes.astype(str), dtype=pl.Categorical)}),
        "arrow": pa.table({"code": pa.array(codes).dictionary_encode()}),
    }[library]
    assert nntop.Regressor(hidden=0).fit(X, y).score(X, y) > 0.999
    assert nntop.Regressor(hidden=0).fit(pd.DataFrame({"code": codes}), y).score(X, y) < 0.8


def test_an_arrow_table_goes_by_name(plants):
    table = pa.Table.from_pandas(plants[INPUTS])
    net = nntop.Regressor(hidden=4).fit(table, plants.height)
    assert_array_equal(net.feature_names_in_, INPUTS)
    for same in (table.select(INPUTS[::-1]), table.select(INPUTS[::-1]).to_batches()[0], plants[INPUTS[::-1]]):
        assert_array_equal(net.predict(same), net.predict(table))


def test_sample_weights_say_which_rows_to_believe():
    x = np.linspace(0, 1, 200)
    is_good = np.arange(200) % 2 == 0
    y = np.where(is_good, 2 * x, 5 - x)
    net = nntop.Regressor(hidden=0).fit(x[:, None], y, is_good.astype(float))
    assert net.predict([[0.25], [0.75]]) == pytest.approx([0.5, 1.5], abs=0.01)


def test_scikit_learns_names_mean_what_the_flags_do(plants):
    X, y = plants[INPUTS], plants.height > 30

    def risks(**arguments):
        return nntop.Classifier(hidden=3, **arguments).fit(X, y).predict_proba(X)

    usual = risks(class_weight={True: 5}, random_state=4, n_jobs=-1)
    assert_array_equal(usual, risks(class_weights={True: 5}, seed=4, threads=1))
    assert not np.array_equal(usual, risks(random_state=4))
    assert not np.array_equal(usual, risks(class_weight={True: 5}, random_state=np.random.RandomState(0)))
    with pytest.raises(nntop.InputError, match="`random_state` and `seed`"):
        risks(seed=1, random_state=2)


def test_an_ordinary_cross_validation_draws_no_warning(plants):
    X = plants[[*INPUTS, "plot"]].sort_values("weeks")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        cross_val_score(nntop.Regressor(hidden=4), X, plants.height[X.index], error_score="raise")
        cross_val_score(nntop.Classifier(hidden=4), X, plants.height[X.index] > 35, error_score="raise")


def test_a_grid_of_settings_gives_the_same_on_a_dask_cluster(plants):
    net = nntop.Regressor(algorithm="adam", hidden=4, epochs=30, n_jobs=1)
    grid = {"settings__batch": [8, 200], "lr": [0.001, 0.02]}

    def scores():
        search = GridSearchCV(net, grid, cv=3, n_jobs=2, error_score="raise").fit(plants[INPUTS], plants.height)
        assert search.best_estimator_.settings == {"batch": 8}
        return search.cv_results_["mean_test_score"]

    expected = scores()
    assert len(set(expected)) == 4
    cluster = LocalCluster(n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client, joblib.parallel_config(backend="dask"):
        assert_array_equal(scores(), expected)
        assert sum(client.run(lambda: "nntop._core" in sys.modules).values()) > 0
        fitted = client.submit(net.fit, plants[INPUTS], plants.height).result()
    assert_array_equal(fitted.predict(plants[INPUTS]), net.fit(plants[INPUTS], plants.height).predict(plants[INPUTS]))


def test_a_fit_with_no_folder_has_its_curve_its_figures_and_its_report(plants, tmp_path):
    epochs = []

    def log(epoch):
        epochs.append(epoch | {"thread": threading.get_ident()})

    net = nntop.Regressor(hidden=4, progress=log).fit(plants[INPUTS], plants.height.rename("<b>height"))
    told = pd.DataFrame(epochs)
    assert set(told.pop("thread")) == {threading.get_ident()}
    pd.testing.assert_frame_equal(told, net.model_.history)
    assert list(told.epoch) == list(range(1, len(told) + 1))
    assert net.loss_curve_ == list(told.train)

    shown = net._repr_mimebundle_()["text/html"]
    assert shown.count("<img") == len(net.model_.figures()) > 2
    assert "&lt;b&gt;height" in shown
    assert list(tmp_path.iterdir()) == [tmp_path / "plants.csv"]
    assert "Height (cm)" in net.model_.report(labels={"<b>height": "Height (cm)"}).read_text()

    copy = pickle.loads(pickle.dumps(net.set_params(progress=None)))
    assert copy.loss_curve_ == net.loss_curve_
    with pytest.raises(nntop.InputError, match="needs the training data"):
        copy.model_.report()


def test_an_exception_from_progress_ends_the_fit(plants):
    def prune(epoch):
        if epoch["epoch"] == 3:
            raise TimeoutError

    endless = nntop.Regressor(algorithm="sgd", epochs=10**12, patience=0, min_grad=0, progress=prune)
    with pytest.raises(TimeoutError):
        endless.fit(plants[INPUTS], plants.height)


def test_a_fit_starts_from_a_model(plants):
    X, y = plants[INPUTS], plants.height
    first = nntop.Regressor(hidden=5).fit(X, y)
    second = sklearn.clone(nntop.Regressor(init=first.model_, algorithm="gd", lr=1e-9, epochs=1)).fit(X, y)
    assert second.predict(X) == pytest.approx(first.predict(X), abs=1e-3)


def test_errors_name_an_estimators_own_arguments(plants):
    with pytest.raises(nntop.InputError, match="use `nntop.Classifier`, or another `y`"):
        nntop.Regressor().fit(plants[["weeks"]], plants.soil)
    with pytest.raises(nntop.InputError, match="`effort` is only for `auto=True`"):
        nntop.Regressor(effort=2).fit(plants[["weeks"]], plants.height)
    with pytest.raises(nntop.InputError, match="`X` is a list; give a DataFrame"):
        nntop.Regressor().fit(plants.to_dict("records"), plants.height)


def test_several_targets_and_names_that_clash(plants):
    X = pd.DataFrame({"y": plants.water, "1": plants.weeks})
    y = pd.DataFrame({"1": 2 * plants.weeks, "Y": -plants.weeks})
    net = nntop.Regressor(hidden=0, inputs=["y", "1"]).fit(X, y)
    assert np.abs(net.predict(X) - y.to_numpy()).max() < 0.5


def test_they_fit_and_score_alike_without_scikit_learn():
    program = (
        "import nntop; X = [[0, 0], [0, 1], [1, 0], [1, 1]];"
        "print(nntop.Classifier(hidden=6).fit(X, list('abba')).score(X, list('abbb')));"
        "print(nntop.Regressor(hidden=0).fit(X, [0, 1, 1, 2]).score(X, [0, 1, 1, 4]))"
    )
    for preamble in ("", "import sys; sys.modules['sklearn'] = None;"):
        printed = subprocess.check_output([sys.executable, "-c", preamble + program], text=True)
        assert [float(score) for score in printed.split()] == pytest.approx([3 / 4, 1 - 4 / 9], abs=1e-4)


def test_every_flag_that_suits_an_estimator_is_an_argument(command):
    flags = set(re.findall(r"^ +--([a-z-]+)", command("train --help") + command("auto --help"), re.MULTILINE))
    arguments = {field.name for estimator in (nntop.Regressor, nntop.Classifier) for field in fields(estimator)}
    of_files = {"sheet", "encoding", "delimiter", "skip", "header", "variables", "transpose", "test", "unknowns"}
    of_series = {"horizon", "season", "simulate", "lags", "input-lags", "bridge", "refit", "states"}
    of_terminals = {"pace", "paused", "headless", "json", "detach", "shard", "show", "ascii", "low-bandwidth", "theme"}
    expected = flags - of_files - of_series - of_terminals - {"target", "task", "autoencode", "set", "as"}
    of_python = {"auto", "progress", "settings", "as_", "random_state", "n_jobs", "class_weight"}
    assert arguments - of_python == {flag.replace("-", "_") for flag in expected}
