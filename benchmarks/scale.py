"""Time and peak memory against the size of `synthetic`, at 50 epochs, beside the smallest graph."""

from benchmarks.common import whole_run
from gmdash.cli.output import print_table

SIZES = (1000, 10_000, 100_000, 1_000_000)


def main() -> None:
    rows = []
    for method in ("gnnmim", "fp", "egs"):
        for nodes in SIZES:
            row = whole_run("synthetic", method, 0.5, f"nodes={nodes}", "epochs=50")
            rows.append(
                {"method": method, "nodes": nodes, "seconds": row["seconds"]}
                | {"µs a node": 1e6 * row["seconds"] / nodes}
                | {name: row[name] for name in ("peak GB", "estimate GB", "loading s")}
            )
    print_table(rows)


if __name__ == "__main__":
    main()
