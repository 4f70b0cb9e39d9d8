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
    assert forecast["month"][0].startswith("2025-01")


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
