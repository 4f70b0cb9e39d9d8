"""All that a model does, beside the command that does the same."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

import nntop

FIXTURES = Path(__file__).parents[2] / "tests/fixtures"


@pytest.fixture
def model(plants):
    return nntop.train(plants, group="plot", hidden=6, out="run")


def test_a_fit_with_a_folder_is_an_ordinary_run(model, plants, command):
    assert command.json("replay run")["metrics"] == model.summary["metrics"]
    assert command.json("evaluate run plants.csv")["rmse"] == model.evaluate(plants)["rmse"]
    for name in ["run", "run/model.ron"]:
        loaded = nntop.load(name)
        assert (loaded.summary, loaded.verdict, loaded.run) == (model.summary, model.verdict, Path("run").resolve())
    assert Path("run/input.dat").stat().st_mode & 0o077 == 0
    page = model.report(labels={"height": "Height (cm)"}, width=89)
    assert "Height (cm)" in page.read_text()


def test_answers_come_in_the_frame_that_was_given(model, plants, command):
    printed = command.frame("predict run plants.csv --interval 0.8")
    assert_frame_equal(model.answer(plants[::-1], interval=0.8), printed[::-1], check_dtype=False)
    assert model.answer(pl.read_csv("plants.csv"))["height"].to_list() == printed.height.to_list()
    assert_array_equal(model.predict("plants.csv"), printed.height)
    assert_array_equal(model.predict(plants.to_numpy()), printed.height)


def test_derivatives_are_the_limit_of_differences(model, plants):
    slopes = model.answer(plants, derivatives=True)["d(height)/d(water)"]
    above, below = (model.predict(plants.assign(water=plants.water + step)) for step in [1e-6, -1e-6])
    known = plants.water.notna()
    assert_allclose(slopes[known], ((above - below) / 2e-6)[known], rtol=1e-5, atol=1e-5)
    assert b"d(height)/d(water)" in model.export(to="c", derivatives=True, float32=True)


def test_optimise_export_and_evaluate(model, plants, command):
    best = model.optimise(maximise="height", fix={"weeks": 20}, bound={"water": (None, 0.8), "soil": ["clay", "loam"]})
    flags = "--maximise height --fix weeks=20 --bound water=..0.8 --bound soil=clay,loam"
    assert_array_equal(best.height, command.frame(f"optimise run {flags}").height)
    assert best.soil[0] == "loam"

    model.export("exported.py")
    assert model.export(to="python").decode() == command("export run --to python")
    assert_allclose(np.ravel(runpy.run_path("exported.py")["predict"](plants)), model.predict(plants), rtol=1e-12)

    linear = nntop.train(plants, group="plot", hidden=0)
    assert model.evaluate(plants, limits={"r2": 0.8}, against=linear)["passed"]
    assert not linear.evaluate(plants, against=model)["passed"]


@pytest.mark.parametrize("dates", ["datetime", "zoned", "period", "polars"])
def test_a_forecast_takes_its_season_from_the_dates(dates, command):
    months = np.arange(72)
    noise = np.random.default_rng(1).normal(0, 1, 72)
    month = pd.Series(pd.date_range("2019-01-01", periods=72, freq="MS"))
    sales = pd.DataFrame({"month": month, "sales": 100 + months + 20 * np.sin(months * np.pi / 6) + noise})
    sales.to_csv("sales.csv", index=False)
    command("train sales.csv --horizon 6 --out run")
    printed = command.frame("forecast run sales.csv --interval 0.8")
    data = {
        "datetime": sales,
        "zoned": sales.assign(month=month.dt.tz_localize("Asia/Tokyo")),
        "period": sales.assign(month=month.dt.to_period("M")),
        "polars": pl.read_csv("sales.csv", try_parse_dates=True),
    }[dates]

    forecast = nntop.train(data, horizon=6).forecast(data, interval=0.8)
    assert_array_equal(forecast["sales_high"], printed.sales_high)
    assert str(forecast["month"][0]).startswith("2025-01")


@pytest.mark.parametrize("step", ["D", "h", "250ms", "W", "MS", "ME", "QS", "YS"])
def test_an_index_of_dates_tells_the_time_and_dates_come_back(step):
    dates = pd.date_range("1990-01-01", periods=62, freq=step)
    values = np.arange(60) + np.random.default_rng(1).normal(0, 1, 60)
    series = pd.Series(values, dates[:60], name="sales").drop(dates[50])
    columns = series.rename_axis("date").reset_index()
    expected = nntop.train(columns, horizon=2).forecast(columns)
    assert list(expected.date) == list(dates[60:])
    for data in (series, series.to_frame()[::-1]):
        assert_frame_equal(nntop.train(data, horizon=2).forecast(data), expected)


def test_a_named_index_orders_a_series():
    years = pd.DataFrame({"year": range(1950, 2000), "sales": np.arange(50) + np.sin(np.arange(50))})
    newest_first = years.set_index("year")[::-1]
    forecast = nntop.train(newest_first, horizon=2).forecast(newest_first)
    assert_frame_equal(forecast, nntop.train(years, horizon=2).forecast(years))


def test_a_whole_number_is_a_columns_label_and_never_its_place():
    matrix = np.random.default_rng(1).normal(size=(60, 3))
    matrix[:, 1] = 2 * matrix[:, 0]
    frame = pd.DataFrame(matrix)
    model = nntop.train(frame, target=1, hidden=0)
    for data in (frame, frame[[2, 0]], matrix, matrix[:, [0, 2]]):
        assert_allclose(model.predict(data), matrix[:, 1], atol=1e-3)
    with pytest.raises(nntop.InputError, match="no column has the label 1, which `target` gives"):
        nntop.train(matrix, target=1)

    unnamed = nntop.train(matrix, target="2", hidden=0)
    named = pd.DataFrame(matrix[:, [0, 2]], columns=["a", "b"]).rename_axis("row")
    assert_allclose(unnamed.predict(named), matrix[:, 1], atol=1e-3)


@pytest.mark.parametrize("classes", [(True, False), (1, 0), (0.5, 2.0), ("07", "7"), ("tall", "short")])
def test_a_models_labels_are_of_the_targets_kind(classes, plants):
    table = plants.assign(height=np.where(plants.height > 25, *classes))
    model = nntop.train(table, target="height", task="classification", hidden=4)
    assert set(model.labels) == set(classes)
    assert (model.predict(table) == table.height).mean() > 0.9


def test_a_model_is_saved_over_nothing_but_a_model(model):
    for _ in range(2):
        model.save("model.ron")
    with pytest.raises(nntop.InputError, match="plants.csv exists, and is no model"):
        model.save("plants.csv")
    assert nntop.load("model.ron").inputs == model.inputs


def test_a_system_is_simulated(command):
    model = nntop.train("tanks", epochs=5, out="run")
    Path("pump.csv").write_text("pump\n0.8\n0.8\n0.2\n")
    target = model.targets[0]
    assert_array_equal(
        model.simulate({"pump": [0.8, 0.8, 0.2]})[target], command.frame("forecast run pump.csv")[target]
    )


@pytest.mark.parametrize(
    "path", sorted(FIXTURES.glob("v*/*/*/model.ron")), ids=lambda path: "/".join(path.parts[-4:-1])
)
def test_every_stored_model_loads(path):
    assert nntop.load(path.parent).inputs


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"hidden": "many"}, "invalid value `many` for `hidden`: give sizes such as 20 or 24x16"),
        ({"hiden": 3}, "there is no option `hiden`; did you mean `hidden`?"),
        ({"repeats": 2}, "`repeats` repeats a cross-validation; add `folds=K`"),
        ({"effort": 2}, "`effort` is only for `nntop.auto()`"),
        ({"algorithm": "lm", "lr": 0.1}, "name an `algorithm` that has"),
        ({"target": "--folds"}, "`--folds`"),
        ({"target_transform": "sqrt"}, "`target_transform` cannot be `sqrt`"),
        ({"target": "soil", "task": "regression"}, "`task='classification'`"),
        ({"inputs": []}, "`inputs` is empty"),
        ({"threads": 0}, "`threads` cannot be `0`"),
    ],
)
def test_errors_name_pythons_arguments(arguments, words, plants):
    with pytest.raises(nntop.InputError) as refusal:
        nntop.train(plants, **arguments)
    assert words in str(refusal.value)


def test_other_mistakes_and_doubts(model, plants):
    with pytest.raises(nntop.FileError, match="absent.csv"):
        model.predict("absent.csv")
    with pytest.raises(nntop.InputError, match="name a new folder with `out`"):
        nntop.train(plants, out="run")
    with pytest.raises(TypeError, match="`interval` cannot be `wide`"):
        model.answer(plants, interval="wide")
    with pytest.raises(nntop.InputError, match="line 2: `inf` in column `weeks` is not a number"):
        model.predict(plants[:2].assign(weeks=[5, np.inf]))
    with pytest.warns(nntop.DataWarning) as caught:
        model.predict(plants[1:2].assign(weeks=300))
    assert "1 of 1 row (line 1) is unfamiliar" in str(caught[-1].message)
    assert caught[-1].filename == __file__
