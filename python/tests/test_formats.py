"""Files that pandas, polars and NumPy write, beside the frames and arrays that they came from."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nntop

pytestmark = pytest.mark.filterwarnings("ignore::nntop.DataWarning")


def typed_frame() -> pd.DataFrame:
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "single": rng.normal(size=200).astype(np.float32),
            "count": pd.array([None if row % 50 == 0 else row % 17 for row in range(200)], dtype="Int64"),
            "code": pd.Categorical(rng.choice([10, 20, 70], 200)),
            "wood": pd.Categorical(rng.choice(["oak", "ash"], 200)),
            "is_dry": rng.random(200) < 0.5,
            "wait": pd.to_timedelta(rng.integers(1, 9000, 200), unit="s"),
        }
    )
    return frame.assign(y=frame["single"].astype(float) ** 2 + frame["is_dry"]).sample(frac=1, random_state=1)


def test_parquet_gives_the_model_that_its_frame_gives(tmp_path: Path) -> None:
    frame = typed_frame()
    frame.to_parquet(tmp_path / "typed.parquet", row_group_size=64)
    of_frame, of_file = (nntop.train(data, hidden=2, epochs=3) for data in (frame, tmp_path / "typed.parquet"))
    assert of_file.inputs == of_frame.inputs
    assert_array_equal(of_file.predict(tmp_path / "typed.parquet"), of_frame.predict(frame))


def test_the_same_numbers_give_the_same_model_in_every_format(tmp_path: Path) -> None:
    x = np.random.default_rng(1).normal(size=(100, 3))
    y = np.sin(x).sum(axis=1)
    table = np.column_stack([x, y])
    np.savetxt(tmp_path / "a.csv", table, delimiter=",")
    np.save(tmp_path / "b.npy", np.asfortranarray(table))
    np.savez_compressed(tmp_path / "c.npz", y=y, X=x)
    pl.DataFrame(table).write_parquet(tmp_path / "d.parquet")
    first, *others = (nntop.train(path, hidden=2, epochs=3).predict(x) for path in sorted(tmp_path.glob("?.*")))
    assert len(others) == 3
    for answers in others:
        assert_array_equal(answers, first)


def test_a_few_rows_get_the_answers_and_the_warnings_that_many_do() -> None:
    x = np.random.default_rng(1).normal(size=(200, 2))
    model = nntop.train({"a": x[:, 0], "b": x[:, 1], "y": np.sin(x).sum(axis=1)}, hidden=2, epochs=3)
    one_by_one = np.concatenate([model.predict(row[None]) for row in x])
    assert_allclose(one_by_one, model.predict(x), rtol=1e-12)
    with pytest.warns(nntop.DataWarning, match="outside"):
        model.predict(np.array([[50.0, 0.0]]))
