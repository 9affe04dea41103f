"""A small made-up pair of files that shows the form: weather stations with failing sensors."""

import numpy as np

from gmdash.importing.files import File
from gmdash.seeding import stream

STATIONS = 300


def files() -> tuple[File, File]:
    rng = stream(0, "sample")
    place = rng.random((STATIONS, 2))
    height = 900 * np.sin(3 * place[:, 0]) * np.sin(4 * place[:, 1]) ** 2 + rng.normal(
        300, 60, STATIONS
    )
    temperature = 14 - height / 110 + rng.normal(0, 1.2, STATIONS)
    wind = rng.gamma(4, 1 + height / 900)
    humidity = np.clip(55 + 30 * place[:, 0] + rng.normal(0, 7, STATIONS), 0, 100)
    risk = humidity / 12 - temperature / 1.5 + wind / 5 + rng.normal(0, 0.6, STATIONS)
    icing = risk > np.quantile(risk, 0.6)

    def sensor(values: np.ndarray, failing: np.ndarray | float) -> list[str]:
        lost = rng.random(STATIONS) < failing
        return ["" if gone else f"{value:.1f}" for value, gone in zip(values, lost, strict=True)]

    names = [f"S{number:03}" for number in range(1, STATIONS + 1)]
    columns = {
        "station_id": names,
        "temperature": sensor(temperature, 0.15),
        "humidity": sensor(humidity, 0.2),
        "wind": sensor(wind, np.where(icing, 0.55, 0.1)),  # ice stops the anemometer
        "terrain": rng.choice(["field", "forest", "town", ""], STATIONS, p=[0.4, 0.3, 0.2, 0.1]),
        "label": np.where(rng.random(STATIONS) < 0.1, "", np.where(icing, "icing", "clear")),
    }
    nodes = [list(columns), *zip(*columns.values(), strict=True)]
    nearest = np.linalg.norm(place[:, None] - place, axis=2).argsort(axis=1)[:, 1:5]
    pairs = sorted({(min(a, b), max(a, b)) for a, row in enumerate(nearest.tolist()) for b in row})
    edges = [("source", "target"), *((names[a], names[b]) for a, b in pairs)]
    nodes_text, edges_text = (
        "".join(",".join(row) + "\n" for row in rows) for rows in (nodes, edges)
    )
    return File("stations.csv", nodes_text.encode()), File("links.csv", edges_text.encode())
