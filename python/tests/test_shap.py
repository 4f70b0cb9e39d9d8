"""SHAP values, beside those of the `shap` package."""

import re

import numpy as np
import pandas as pd
import pytest
import shap
from numpy.testing import assert_allclose

import nntop


def explained(inputs, **options):
    """A table, a net of it, and that net's SHAP values for the first rows."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(-1, 1, (400, inputs)), columns=[f"x{at}" for at in range(inputs)])
    y = np.sin(2 * X.x0) + X.x1 * X.x2 + X.x0 * X.x1 * X.x3 + 0.05 * rng.normal(size=len(X))
    model = nntop.train(X.assign(y=y), target="y", hidden=8, split="none", **options)
    return X, model, model.answer(X[:8], shap=True)


def reference(model, background, rows):
    masker = shap.maskers.Independent(background, max_samples=len(background))
    return shap.ExactExplainer(model.predict, masker)(rows.to_numpy())


@pytest.mark.parametrize(("inputs", "tolerance"), [(4, 1e-9), (9, 0.02)])
def test_on_the_models_own_background_they_are_the_same(inputs, tolerance, tmp_path):
    X, model, ours = explained(inputs, scale="none")
    model.save(tmp_path / "model.ron")
    stored = re.search(r"background: (\[.*?\]\s*,?\s*\])", (tmp_path / "model.ron").read_text(), re.DOTALL)[1]
    background = np.array(re.findall(r"[-+.e\d]+", stored), float).reshape(-1, inputs)
    theirs = reference(model, background, X[:8])
    assert_allclose(ours.filter(like="shap("), theirs.values, atol=tolerance)
    assert_allclose(ours.base_value, theirs.base_values, atol=1e-9)


def test_that_background_stands_for_the_training_rows():
    X, model, ours = explained(4)
    theirs = reference(model, X.to_numpy(), X[:8]).values
    assert np.abs(ours.filter(like="shap(").to_numpy() - theirs).mean() < 0.1 * np.abs(theirs).mean()
