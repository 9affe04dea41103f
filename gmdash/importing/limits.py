"""The most that a user's graph may hold."""

from gmdash.errors import InputError

MOST = {
    "bytes": 200 * 2**20,
    "nodes": 1_000_000,
    "edges": 10_000_000,
    "feature cells": 10**8,
    "classes": 200,
}


def check(what: str, count: float, where: str) -> None:
    if count > MOST[what]:
        most = f"{MOST[what] >> 20} MB" if what == "bytes" else f"{MOST[what]:,} {what}"
        raise InputError(f"{where} has more than {most}, which is the limit.")
