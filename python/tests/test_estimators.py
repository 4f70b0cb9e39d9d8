"""The estimators among scikit-learn's tools, and beside the command."""

import pickle
import re
import subprocess
import sys
from dataclasses import fields

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from numpy.testing import assert_array_equal
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import nntop

INPUTS = ["soil", "shaded", "water", "weeks"]


@parametrize_with_checks([nntop.Regressor(), nntop.Classifier()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("library", ["pandas", "nullable", "categorical", "polars", "dict", "numpy"])
def test_any_kind_of_table_gives_the_bits_of_the_command(library, plants, command):
    summary = command.json("train plants.csv --group plot --hidden 6 --seed 3 --out run")
    printed = command.frame("predict run plants.csv --interval 0.8")
    X = {
        "pandas": plants[INPUTS],
        "nullable": plants[INPUTS].convert_dtypes(),
        "categorical": plants[INPUTS].astype({"soil": "category", "weeks": "category"}),
        "polars": pl.read_csv("plants.csv").select(INPUTS),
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
    command("train classes.csv --task classification --hidden 4 --out run")
    printed = command.frame("predict run classes.csv").iloc[:, 1:].to_numpy()

    net = nntop.Classifier(hidden=4).fit(plants[INPUTS], y)
    probabilities = net.predict_proba(plants[INPUTS])
    assert_array_equal(net.classes_, np.unique(y))
    assert_array_equal(np.sort(probabilities), np.sort(printed))
    assert_array_equal(net.predict(plants[INPUTS]), net.classes_[probabilities.argmax(axis=1)])
    assert net.score(plants[INPUTS], y) > 0.9


def test_auto_gives_the_commands_blend_and_leaves_nothing_behind(plants, command, tmp_path):
    command("auto plants.csv --effort 0.1 --recipes quadratic,small --out run")
    net = nntop.Regressor(auto=True, effort=0.1, recipes=["quadratic", "small"])
    net.fit(plants[INPUTS], plants.height, groups=plants["plot"])
    assert_array_equal(net.predict(plants[INPUTS]), command.frame("predict run plants.csv").height)
    assert len(list((tmp_path / "state/nntop/runs").iterdir())) == 1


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
    assert "Left out `weeks`: mostly empty" in warnings_of(net, X.assign(weeks=X.weeks[::3]), plants.height)
    assert "`y.loc[X.index]`" in warnings_of(net, X, plants.height[::-1])
    said = warnings_of(nntop.Classifier(hidden=0), X, pd.qcut(plants.height, 3, ["EU", "NA", "US"]))
    assert "It will never predict ['NA']" in said
    assert "`not_missing`" in said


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
    expected = flags - of_files - of_series - of_terminals - {"target", "task", "autoencode", "set"}
    assert arguments - {"auto", "progress", "settings"} == {flag.replace("-", "_") for flag in expected}
