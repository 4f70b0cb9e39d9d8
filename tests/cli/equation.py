"""Answers rows as a reader would, from nothing but a report's equations and table of weights."""

import csv
import math
import re
import sys

FUNCTIONS = {"exp": math.exp, "ln": math.log, "tanh": math.tanh, "sin": math.sin, "atan": math.atan, "sqrt": math.sqrt}


def read(path: str) -> list[dict[str, str]]:
    with open(path, encoding="utf-8") as file:
        return list(csv.DictReader(file))


def value(formula: str, known: dict[str, float]) -> float:
    formula = re.sub(r"\^\{(.*?)\}", r"**\1", formula).replace("×", "*").replace("−", "-")
    return float(eval(re.sub(r"_\{(\w+)\}", r"\1", formula), FUNCTIONS | known))


def layer(names: list[str], formula: str, weights: dict[str, dict[str, str]], known: dict[str, float]) -> None:
    sums = {}
    for name in names:
        own = {head.split()[-1]: cell for head, cell in weights[name].items() if head.startswith("w from")}
        own |= {unit: row.get(f"v to {name}", "") for unit, row in weights.items() if row.get(f"v to {name}")}
        sums[name] = float(weights[name]["b"]) + sum(float(w) * value(of, known) for of, w in own.items() if w)
    activation = formula.split(", where")[0] if "where" in formula else "n"
    if "Σ" in activation:
        activation = activation.replace("Σ_{k} exp(n)", str(sum(math.exp(n) for n in sums.values())))
    known |= {re.sub("[_{}]", "", name): value(activation, {"n": n}) for name, n in sums.items()}


def answers(report: str, row: dict[str, str]) -> list[float]:
    weights = {unit["Unit"]: unit for unit in read(f"{report}/table-weights.csv")}
    known: dict[str, float] = {}
    for line in read(f"{report}/table-equation.csv"):
        symbol, formula = line["Equation"].split(" = ", 1)
        name = re.sub("[_{}]", "", symbol)
        if name == "hj":
            first, last = map(int, re.findall(r"\d+", line["Of"]))
            layer([f"h_{{{j}}}" for j in range(first, last + 1)], formula, weights, known)
        elif name == "yk":
            layer([unit for unit in weights if unit[0] == "y"], formula, weights, known)
        elif name == "Pk":
            odds = [odds for of, odds in known.items() if of[0] == "q"]
            return [value(formula.replace("Σ_{k} q_{k}", str(sum(odds))), {"qk": own}) for own in odds]
        elif "if so" in formula:
            column, label = line["Of"].split(" = ")
            known[name] = value(formula.split(" if so, and otherwise ")[row[column] != label], {})
        else:
            if given := re.match(r"X_\{(\d+)\}: (\w+),", line["Of"]):
                known[f"X{given[1]}"] = float(row[given[2]])
            known[name] = value(formula, known)
    return [answer for of, answer in known.items() if of[0] == "Y"]


for row in read(sys.argv[2]):
    print(*answers(sys.argv[1], row), sep=",")
