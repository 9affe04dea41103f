"""Methods' CPU time for one run with half hidden, beside another checkout's."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.common import Row
from gmdash.cli.output import print_table
from gmdash.engine.local_worker import ENVIRONMENT

# Grid has moved since version 0.1, so it comes from the benchmarks. The first run is for imports.
_RUN = """
import json, sys, time
from benchmarks.common import Grid
from gmdash.training.trainer import ignore
dataset, mechanism, method, *settings = sys.argv[1:]
def run(dataset, settings):
    (task,) = Grid([dataset], [mechanism], [method], [0.5], seeds=1, settings=settings).runs()
    task.graph()
    started = time.process_time()
    (row,) = task.compute([task], "cpu", ignore)
    return {"s": time.process_time() - started, "f1": row["f1"], "epochs": row["epochs"]}
run("synthetic", ["nodes=60", "epochs=2", *["imputer_epochs=1"] * (method in ("fairac", "tdar"))])
print(json.dumps(run(dataset, settings)))
"""
# Version 0.1's, so that both sides train one network.
HELD = {
    "gcnmf": ["hidden=16", "dropout=0.5", "lr=0.005", "weight_decay=0.01"],
    "goodie": ["contrast=1", "lr=0.005"],
}


def run_in(checkout: Path, *arguments: str) -> Row:
    command = [sys.executable, "-c", _RUN, *arguments]
    row: Row = json.loads(
        subprocess.check_output(command, cwd=checkout, env=os.environ | ENVIRONMENT)
    )
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("methods", nargs="*", default=["gcnmf", "goodie", "fairac"])
    parser.add_argument("--dataset", default="cora")
    parser.add_argument("--mechanisms", nargs="+", default=["s-mcar", "u-mcar"])
    parser.add_argument("--set", nargs="+", default=[], metavar="NAME=VALUE")
    given, rows = parser.parse_args(), []
    for method in given.methods:
        for mechanism in given.mechanisms:
            then, now = (
                run_in(
                    checkout, given.dataset, mechanism, method, *HELD.get(method, ()), *given.set
                )
                for checkout in (given.checkout, Path(__file__).parent.parent)
            )
            rows.append(
                {"method": method, "mechanism": mechanism, "share": now["s"] / then["s"]}
                | {
                    f"{name} {when}": row[name]
                    for name in now
                    for when, row in (("then", then), ("now", now))
                }
            )
    print_table(rows)


if __name__ == "__main__":
    main()
