"""hit@5 and MRR@20 through `import`, `train` and `recommend --batch`.

Each argument is a folder with train.csv.gz, questions.jsonl and answers.txt.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from benchmarks.importing import measured
from recommender.backtest.measures import reciprocal_rank
from tests.rigs.product import FOOTPATH


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for folder in map(Path, sys.argv[1:]):
        with tempfile.TemporaryDirectory() as data:
            measured(FOOTPATH, "import", folder / "train.csv.gz", "--site", "example.org", "--data", data)
            _, processor, _ = measured(FOOTPATH, "train", "--data", data)
            lines = subprocess.check_output(
                [FOOTPATH, "recommend", "--batch", folder / "questions.jsonl", "--data", data]
            )
        lists = [[unquote(item["url"]) for item in json.loads(line)["items"]] for line in lines.splitlines()]
        answers = map(unquote, (folder / "answers.txt").read_text().splitlines())
        ranks = np.array([reciprocal_rank(*pair) for pair in zip(lists, answers, strict=True)])
        print(
            f"{folder.name:14}hit@5 {(ranks >= 0.2).mean():.4f}  MRR@20 {ranks.mean():.4f}",
            f" trained in {processor:.0f} s of processor",
        )


if __name__ == "__main__":
    main()
