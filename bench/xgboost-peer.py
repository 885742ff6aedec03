"""Trains and scores with the installed xgboost, for bench/xgboost-peers.R.

Reads a list of jobs from the JSON file in the first argument, and writes their results to the second. A job with
"params" trains, and saves to each of its "files"; any other loads them.
"""
import json
import sys
import warnings

import numpy as np
import pandas as pd
import xgboost as xgb

KNOWS_LEVELS = tuple(int(part) for part in xgb.__version__.split(".")[:2]) >= (3, 1)


def frame(columns, turned):
    def series(column):
        if "levels" not in column:
            return np.array(column["values"], dtype=float)
        levels = pd.Index(column["levels"])
        values = pd.Categorical.from_codes(column["values"], levels)
        return values.reorder_categories(column["levels"][::-1]) if turned else values

    return pd.DataFrame({name: series(column) for name, column in columns.items()})


def answers(file, columns):
    booster = xgb.Booster({"nthread": 1}, model_file=file)
    rows = xgb.DMatrix(frame(columns, KNOWS_LEVELS), enable_categorical=True)
    found = {"response": booster.predict(rows), "margin": booster.predict(rows, output_margin=True)}
    try:
        found["shap"] = booster.predict(rows, pred_contribs=True)
    except xgb.core.XGBoostError as error:
        # Before 3.4, trees with several outputs have no SHAP values.
        if not any(words in str(error) for words in ("not yet implemented", "IsMultiTarget")):
            raise
    return {name: values.ravel().tolist() for name, values in found.items()}


def train(job):
    fields = {name: np.array(values) for name, values in job["fields"].items()}
    rows = xgb.DMatrix(frame(job["columns"], False), enable_categorical=True, **fields)
    booster = xgb.train(job["params"], rows, job["rounds"])
    for file in job["files"]:
        booster.save_model(file)


def attempt(action, *arguments):
    try:
        return action(*arguments)
    except ValueError as error:
        return {"refused": str(error).split("Stack trace")[0]}


def run(job):
    refusal = attempt(train, job) if "params" in job else None
    return [refusal or attempt(answers, file, job["columns"]) for file in job["files"]]


warnings.simplefilter("ignore")
xgb.set_config(verbosity=0)
with open(sys.argv[1], encoding="utf-8") as jobs, open(sys.argv[2], "w", encoding="utf-8") as results:
    json.dump([run(job) for job in json.load(jobs)], results)
