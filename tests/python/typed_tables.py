"""Made-up graphs for links, types and times."""

import csv
import json

import numpy as np
from tables import read_table

SMALL = ("--dim", 16, "--epochs", 4, "--threads", 1)
SCHEMA = {
    "nodes": {"film": {"file": "films.csv", "id": "filmId"}, "user": {}},
    "edges": {"rates": {"file": "ratings.csv", "source": ["user", "userId"], "target": ["film", "filmId"]}},
}


def write(path, table, delimiter=","):
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([list(table), *zip(*table.values(), strict=True)])
    return path


def write_films(folder, films, ratings, schema=SCHEMA):
    write(folder / "films.csv", films)
    write(folder / "ratings.csv", ratings)
    (folder / "schema.json").write_text(json.dumps(schema))
    return folder


def films_and_ratings(seed=0, users=60, films=80, each=12):
    """A user mostly watches one of four kinds of film, and gives those more stars. Their ids overlap."""
    random = np.random.default_rng(seed)
    user, film = np.repeat(np.arange(1, users + 1), each), []
    for one in range(1, users + 1):
        chances = np.where(np.arange(1, films + 1) % 4 == one % 4, 20.0, 1.0)
        film += list(1 + random.choice(films, each, replace=False, p=chances / chances.sum()))
    film = np.array(film)
    stars = np.round(
        2 + 1.5 * (film % 2) + 0.5 * (film % 4 == user % 4) + random.normal(0, 0.2, len(film)), 1
    )
    when = 1_600_000_000 + 3600 * random.permutation(len(film))
    ids = np.arange(1, films + 1)
    return (
        {"filmId": ids, "year": 1990 + 10 * (ids % 4) + random.integers(5, size=films)},
        {"userId": user, "filmId": film, "stars": stars, "when": when},
    )


def communities(seed=0, nodes=150, links=700, inside=0.95):
    """Distinct pairs with a split. `inside` of them keep to one of ten groups."""
    random = np.random.default_rng(seed)
    source = random.integers(nodes, size=2 * links)
    anywhere = random.integers(nodes, size=2 * links)
    target = np.where(random.random(2 * links) < inside, anywhere // 10 * 10 + source % 10, anywhere)
    pairs = np.unique(np.sort(np.stack([source, target], 1)[source != target], 1), axis=0)
    pairs = random.permutation(pairs)[:links]
    split = random.choice(["train", "val", "test"], len(pairs), p=[0.8, 0.1, 0.1])
    return {"source": pairs[:, 0], "target": pairs[:, 1], "split": split}


def losses(run):
    return read_table(run / "metrics.csv")["loss"].tolist()


def weights(run, name="model.safetensors"):
    """The bytes after the header."""
    data = (run / name).read_bytes()
    return data[8 + int.from_bytes(data[:8], "little") :]
