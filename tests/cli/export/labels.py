"""Gives the same four rows to net.py in every form that it takes, and prints a line for each."""

import warnings

import net
import numpy as np
import pandas as pd

warnings.simplefilter("error")
ROWS = [[1, 1, True], [1, 2.0, False], [1, "3", 0], [1, "4+", "TRUE"]]
FRAME = pd.DataFrame(ROWS, columns=net.INPUTS)[["heated", "rooms", "x"]]

for rows in (
    ROWS,
    np.array([[1, 1, 1], [1, 2, 0], [1, 3, 0], [1, -1001, 1]]),
    FRAME,
    FRAME.to_dict("list"),
    FRAME.to_dict("records"),
    FRAME.to_records(),
    FRAME.itertuples(),
    [row for _, row in FRAME.iterrows()],
):
    print(*(round(y) for y in net.predict(rows)[:, 0]))
for one_by_one in (ROWS, [pd.Series(row) for row in ROWS], FRAME.iloc, FRAME.to_records(), list(FRAME.itertuples())):
    print(*(round(net.predict(one_by_one[at]).item()) for at in range(4)))

for wrong, refusal in ((FRAME.iloc[0].rename({"x": "z"}), KeyError), ([1, 0, 1], UserWarning)):
    try:
        print(net.predict(wrong))
    except refusal:
        pass
