"""hit@5 and MRR@20 through `import`, `train` and `recommend --batch`, beside the peers that are quick to fit.

Each argument is a folder with train.csv.gz, questions.jsonl and answers.txt.
"""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import polars as pl

from benchmarks import peers
from benchmarks.importing import measured
from recommender.evaluation import DEPTH, reciprocal_rank
from tests.rigs.product import FOOTPATH

PEERS = ("popularity", "Markov", "sequential rules")


def scores(answers, lists):
    """MRR@20, by which the peers are tuned, and hit@5."""
    ranks = np.array([reciprocal_rank(list(map(unquote, urls)), one) for urls, one in zip(lists, answers, strict=True)])
    return ranks.mean(), (ranks >= 1 / 5).mean()


def footpath_lists(folder):
    """Return the rankings, and the processor time that training took."""
    with tempfile.TemporaryDirectory() as data:
        measured(FOOTPATH, "import", folder / "train.csv.gz", "--site", "example.org", "--data", data)
        _, processor, _ = measured(FOOTPATH, "train", "--data", data)
        lines = subprocess.check_output([FOOTPATH, "recommend", "--batch", folder / "questions.jsonl", "--data", data])
    return [[item["url"] for item in json.loads(line)["items"]] for line in lines.splitlines()], processor


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for folder in map(Path, sys.argv[1:]):
        measure = partial(scores, list(map(unquote, (folder / "answers.txt").read_text().splitlines())))
        lists, processor = footpath_lists(folder)
        results = {"Footpath": (measure(lists), f"trained in {processor:.0f} s of processor")}
        visits = pl.read_csv(folder / "train.csv.gz").group_by("visitor", "visit", maintain_order=True).agg("url")
        data = peers.TrainingData(visits["url"].to_list())
        trails = [json.loads(line)["trail"] for line in (folder / "questions.jsonl").read_text().splitlines()]
        for name in PEERS:
            results[name] = peers.tuned(name, data, {"click": (trails, measure)}, DEPTH)["click"]
        for name, ((mrr, hits), remark) in results.items():
            print(f"{folder.name:14}{name:18}hit@5 {hits:.4f}  MRR@20 {mrr:.4f}  {remark}", flush=True)


if __name__ == "__main__":
    main()
