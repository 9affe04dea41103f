"""The default sweep (11 rates, 5 seeds) on all cores: from a cold start, and on warm workers."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.common import timed
from gmdash.cli.output import print_table
from gmdash.experiments.engine import Engine, cores
from gmdash.experiments.grid import Grid
from gmdash.experiments.store import Store


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", "gmdash", "run", "--device", "cpu"]
        environment = os.environ | {"GMDASH_HOME": home}
        _, cold = timed(lambda: subprocess.check_output(command, env=environment))
        rows = [{"sweep": "gmdash run, from a cold start", "seconds": cold}]

        with Engine(Store(Path(home) / "warm.sqlite"), cores(), "cpu") as engine:

            def sweep(mechanism: str, methods: list[str], seeds: int = 5) -> None:
                runs = Grid(["synthetic"], [mechanism], methods, seeds=seeds).runs()
                engine.submit(runs, fresh=True).ended.wait()

            sweep("cd-mnar", ["gnnmim"], seeds=1)
            for mechanism, methods in (("u-mcar", ["gnnmim"]), ("cd-mnar", ["gnnmim", "fp"])):
                name = f"{' and '.join(methods)} under {mechanism}, warm"
                rows.append({"sweep": name, "seconds": timed(sweep, mechanism, methods)[1]})
    print(f"{cores()} workers")
    print_table(rows)


if __name__ == "__main__":
    main()
