"""The engine writes `--name`, and Python must have an argument for each such name."""

import inspect
import re
from pathlib import Path

import pytest

import nntop
from nntop._messages import reworded

SOURCE = Path(__file__).parents[2] / "src"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("give --folds 4 or fewer", "give `folds=4` or fewer"),
        ("or give --group none to score", "or give `group='none'` to score"),
        ("leave out --target-transform", "leave out `target_transform`"),
        ("leave out --float32", "leave out `float32=True`"),
        ("replace it with --force", "replace it with `force=True`"),
        ("`nntop auto --init` continues it", "`nntop.auto(init=...)` continues it"),
        ("there is no column `--target 5`", "there is no column `--target 5`"),
        ("runs/--out/a--b.csv", "runs/--out/a--b.csv"),
    ],
)
def test_flags_are_reworded_and_the_users_own_words_are_not(text, expected):
    assert reworded(text) == expected


def test_every_flag_in_the_engines_messages_is_an_argument(command):
    flags = set()
    for path in SOURCE.rglob("*.rs"):
        if not path.relative_to(SOURCE).as_posix().startswith(("cli/", "api/runs/", "show/tui/")):
            flags.update(re.findall(r"""(?<=[ "(])--[a-z][a-z0-9]*(?:-[a-z]+)*(?![\w`-])""", path.read_text()))
    assert len(flags) > 50
    named = {re.match(r"`(\w+)", reworded(flag))[1] for flag in flags}

    of_training = re.findall(r"^ +--([a-z-]+)", command("train --help") + command("auto --help"), re.MULTILINE)
    methods = [method for _, method in inspect.getmembers(nntop.Model, inspect.isfunction)]
    arguments = {name for method in methods for name in inspect.signature(method).parameters}
    arguments |= {flag.replace("-", "_") for flag in of_training} | {"settings", "as_"}
    of_compare_alone = {"restarts", "vary"}
    assert named - arguments <= of_compare_alone
