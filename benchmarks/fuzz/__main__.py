"""Fuzz one target for a given processor time. It goes on after a failure, and keeps one input for each kind."""

import argparse
import importlib
import os
import random
import re
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path

TARGETS = ("rewriter", "reports", "logs")
FIELD = re.compile(rb"""[^\s"',;:=&?/<>\[\]{}]+""")
VALUE = re.compile(rb"""[^\s",\[\]{}]+""")


class Campaign:
    def __init__(self, check, seconds, folder):
        self.inputs = 0
        self.failures = set()
        self._check = check
        self._folder = folder
        self._deadline = time.process_time() + seconds

    def __call__(self, data):
        self.inputs += 1
        try:
            self._check(data)
        except Exception as error:
            self._keep(data, error)
        if time.process_time() > self._deadline:
            print(f"{self.inputs:,} inputs, {len(self.failures)} kinds of failure", flush=True)
            os._exit(bool(self.failures))  # libFuzzer never returns, and takes any other exit for a crash

    def _keep(self, data, error):
        ours = [frame for frame in traceback.extract_tb(error.__traceback__) if "site-packages" not in frame.filename]
        kind = f"{type(error).__name__} at {Path(ours[-1].filename).name}:{ours[-1].lineno}"
        if kind not in self.failures:
            self.failures.add(kind)
            path = self._folder / f"failure-{len(self.failures)}"
            path.write_bytes(data)
            print(f"{kind}: {str(error)[:200]!r}\n  input: {path}", flush=True)


def fuzz(name, seconds, folder):
    import atheris

    with atheris.instrument_imports(include=["proxy", "recommender"]):
        target = importlib.import_module(f"benchmarks.fuzz.{name}")

    def mutate(data, most, seed):
        """Changing one field at a time keeps the rest readable, and so gets past the outer parser."""
        chance = random.Random(seed)
        fields = list(chance.choice([FIELD, VALUE]).finditer(data))
        if not fields or chance.random() < 0.3:
            return atheris.Mutate(data, most)
        field, word = chance.choice(fields), chance.choice(target.WORDS)
        new = chance.choice([word, word, field[0] + word, word + field[0], atheris.Mutate(field[0], 64)])
        return (data[: field.start()] + new + data[field.end() :])[:most]

    corpus = folder / "corpus"
    corpus.mkdir()
    for number, seed in enumerate(target.SEEDS):
        (corpus / str(number)).write_bytes(seed)
    campaign = Campaign(target.checker(os.environ["FUZZ_REDIS"]), seconds, folder)
    flags = ["-max_len=2048", "-timeout=60", "-verbosity=0", f"-artifact_prefix={folder}/", str(corpus)]
    atheris.Setup([sys.argv[0], *flags], campaign, custom_mutator=mutate)
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.inside:
        fuzz(arguments.target, arguments.seconds, arguments.inside)

    # The fuzzer's process cannot tidy up after itself, so this one holds what it needs.
    from recommender.store.redis.local_server import PrivateRedis

    folder = tempfile.mkdtemp(prefix=f"fuzz-{arguments.target}-")
    with tempfile.TemporaryDirectory() as scratch, PrivateRedis(Path(scratch)).attached() as url:
        command = [sys.executable, "-m", "benchmarks.fuzz", *sys.argv[1:], "--inside", folder]
        environment = os.environ | {"FUZZ_REDIS": url, "TMPDIR": scratch, "POLARS_MAX_THREADS": "1"}
        sys.exit(subprocess.run(command, env=environment, check=False).returncode)


if __name__ == "__main__":
    main()
