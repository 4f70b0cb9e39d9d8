"""Runs the exports of one format on cases.json, and prints a line of JSON for each."""

import importlib
import json
import pathlib
import subprocess
import sys
import warnings

CASES = json.loads(pathlib.Path("cases.json").read_bytes())


def python():
    import numpy as np

    warnings.simplefilter("error")
    warnings.filterwarnings("ignore", ".*counts as missing")
    for case in CASES:
        net, coded = importlib.import_module(case["name"]), np.array(case["coded"], dtype=float)
        outputs = net.outputs(coded)
        named = [dict(zip(net.INPUTS, row)) for row in case["typed"]]
        np.testing.assert_allclose(net.outputs(case["typed"]), outputs[:-1], rtol=1e-12)
        np.testing.assert_allclose(net.outputs(named), outputs[:-1], rtol=1e-12)
        np.testing.assert_allclose(net.outputs(net.SAMPLE_INPUTS), [net.SAMPLE_OUTPUTS], atol=1e-12)
        assert len(net.predict([])) == 0
        answers = net.predict(coded).tolist()
        if hasattr(net, "LABELS"):
            parts = zip(answers, net.probabilities(coded), outputs[:, 1 + len(net.LABELS) :])
            answers = [[label, *shares, *rest] for label, shares, rest in parts]
        yield answers


def onnx():
    import numpy as np
    import onnx
    import onnxruntime

    for case in CASES:
        path, coded = case["name"] + ".onnx", np.array(case["coded"], dtype=float)
        onnx.checker.check_model(path, full_check=True)
        session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
        assert len(session.run(None, {"inputs": coded[:1]})[0]) == 1
        yield session.run(["outputs"], {"inputs": coded})[0].tolist()


def xlsx():
    """Types each row into a copy. The workbook as it was exported answers for the sample."""
    import openpyxl

    files = {}
    for case in CASES:
        own = case["name"] + ".xlsx"
        files[own], book = [], openpyxl.load_workbook(own)
        for at, row in enumerate(case["typed"]):
            for line, value in enumerate(row, 5):
                cell = book["Predict"].cell(line, 2)
                cell.value = value
                if isinstance(value, str):
                    cell.data_type = "s"
            files[own].append(f"{at}_{own}")
            book.save(files[own][-1])
        files[own].append(own)
    profile = "-env:UserInstallation=" + pathlib.Path("profile").absolute().as_uri()
    convert = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "done"]
    subprocess.run(convert + [file for own in files.values() for file in own], check=True, stdout=subprocess.DEVNULL)

    def answer(name):
        rows = list(openpyxl.load_workbook("done/" + name, data_only=True)["Predict"].values)
        return [row[1] for row in rows[[row[0] for row in rows].index("Output") + 1 :]]

    return ([answer(name) for name in names] for names in files.values())


for answers in globals()[sys.argv[1]]():
    print(json.dumps(answers))
