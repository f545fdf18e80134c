"""From a user's own data to a ranked list of suspects."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fad_bench.api.data import read_own
from fad_bench.api.detection import saved_model
from fad_bench.api.detection.choice import choose_and_score
from fad_bench.api.detection.ranked_list import check_list_path, check_outputs, ranked_list
from fad_bench.api.detection.scoring import detector, presumed_real
from fad_bench.core.arrays import Array
from fad_bench.core.cells import write_large_csv
from fad_bench.core.errors import InputError, unknown
from fad_bench.core.graph import Graph
from fad_bench.core.methods import expand, parameter_names
from fad_bench.core.plugins import load_plugin
from fad_bench.core.spec import Spec
from fad_bench.core.task import Backend, Device, Labels, Task, backend_for
from fad_bench.datasets.load import parse
from fad_bench.datasets.own.accounts import PRIOR
from fad_bench.datasets.own.folder import SETTINGS, table_files
from fad_bench.datasets.own.ids import find
from fad_bench.datasets.own.labels import read_ids
from fad_bench.datasets.own.options import Options
from fad_bench.datasets.own.sources import is_list_of_tables
from fad_bench.tracks.accounts.giveaways import giveaways

TRACKS = ("accounts", "interactions")
Say = Callable[[str], None]


def detect(
    edges: Any,
    labels: Any = None,
    features: Any = None,
    *,
    method: str | Sequence[str] | None = None,
    out: str | Path | None = None,
    top: int | None = None,
    exclude: Any = None,
    prior: Any = None,
    model: str | Path | None = None,
    save_model: str | Path | None = None,
    track: str = "accounts",
    plugins: Sequence[str | Path] = (),
    seed: int = 0,
    backend: Backend | None = None,
    device: Device = "cpu",
    quiet: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """Rank accounts, most suspect first, as a table of `id`, `score`, `rank` and `known_label`.

    >>> detect("edges.csv", labels="bans.csv", features="accounts.csv", top=100)

    What was read and chosen is printed unless `quiet`, and kept in the table's `attrs["notes"]`.

    Parameters
    ----------
    edges, labels, features, prior, options : the data, as `read_dataset` takes it.
    method : a spec. With several, a family or none, the best by cross-validation is used; or a
        blend, where the labels are nearly all of one class.
    out : a CSV file to write.
    top : give a review queue of this many accounts, without the labelled ones.
    exclude : ids to leave off the list, in any form that a list of bans may take.
    model, save_model : a file to read a fitted inductive method from, or to write it to.
    track : `interactions` ranks the rows of a log with times, and takes no labels.
    """
    notes: list[str] = []

    def say(note: str) -> None:
        notes.extend(note.splitlines())
        if not quiet:
            print(note, file=sys.stderr, flush=True)

    out, save_model = (
        None if path is None else Path(path).expanduser() for path in (out, save_model)
    )
    inputs = _paths([edges, labels, features, exclude, prior, model, *plugins])
    check_outputs(filter(None, (out, save_model)), inputs)
    if out is not None:
        check_list_path(out)
    if track not in TRACKS:
        raise unknown("track for detect", track, TRACKS)
    if (top is not None and top < 1) or seed < 0:
        raise InputError("top must be at least 1, and seed at least 0.")
    if model is not None and (method or save_model):
        raise InputError("A saved model is used as it is. Leave out -m and --save-model.")
    for file in plugins:
        load_plugin(file)
    asked = [method] if isinstance(method, str) else method or ()
    specs = list(dict.fromkeys(spec for text in asked for spec in expand(text, track)))
    compute: dict[str, Any] = {
        "seed": seed,
        "backend": backend_for(backend, device),
        "device": device,
    }

    if track == "interactions":
        if (
            any(value is not None for value in (labels, exclude, prior, model, save_model))
            or specs[1:]
        ):
            raise InputError("The interactions track takes one method, and no labels or models.")
        from fad_bench.api.interactions import rank_interactions

        log = read_own(edges, None, features, say=say, **{"directed": True} | _set(options))
        table = rank_interactions(log, *specs, **compute)[:top]
    else:
        specs = [_prepared(spec, prior is not None, save_model is not None) for spec in specs]
        saved = None if model is None else saved_model.SavedModel(model)
        options = _set(options) if saved is None else _reading_for(saved, _set(options), say)
        dataset = read_own(edges, labels, features, prior=prior, say=say, **options)
        if dataset.n_classes > 2:
            raise InputError(
                f"detect tells fake from real, but there are {dataset.n_classes} classes."
            )
        graph = _columns_sorted(dataset.graph) if saved is None else dataset.graph
        task = Task(graph=graph, train=dataset.known(), **compute)
        del dataset  # its log of events can be as large as the graph
        listed = _listed(task, top, exclude, Options.of(options), say)
        _check_labels(task, say)
        if saved is not None:
            scored = saved.score(task)
        else:
            scored = choose_and_score(specs, task, say, to_save=save_model is not None)
        say(f"Scored with {scored.name}.")
        if save_model is not None:
            saved_model.save(scored, task, Options.of(options).text_model, save_model)
            say(f"Saved the model to {save_model}.")
        table = ranked_list(task.graph, scored.scores, task.train, listed, top)

    if out is not None:
        write_large_csv(table, out)
        say(f"Wrote {len(table):,} {track} to {out}, most suspect first.")
    table.attrs["notes"] = notes
    return table


def _set(options: dict[str, Any]) -> dict[str, Any]:
    return {
        key: value for key, value in options.items() if value is not None or key == "text_model"
    }


def _paths(sources: Sequence[Any]) -> Iterator[Path]:
    """Every file that will be read."""
    for source in sources:
        if is_list_of_tables(source):
            yield from _paths(source)
        elif isinstance(source, str | Path):
            path = Path(parse(source).name).expanduser()
            yield from [*table_files(path).values(), path / SETTINGS] if path.is_dir() else [path]


def _prepared(spec: str, has_prior: bool, to_save: bool) -> str:
    detector(spec)  # a mistake should show before a large file is read
    parsed = Spec.parse(spec)
    if has_prior and "prior" in parameter_names(spec) and "prior" not in parsed.options:
        spec = str(parsed.updated({"prior": PRIOR}))
    return saved_model.portable(spec) if to_save else spec


def _reading_for(
    saved: saved_model.SavedModel, options: dict[str, Any], say: Say
) -> dict[str, Any]:
    if options.get("directed", saved.reading["directed"]) != saved.reading["directed"]:
        kind = "a directed" if saved.reading["directed"] else "an undirected"
        raise InputError(f"{saved.path} was fitted on {kind} graph, and needs one.")
    if changed := saved.changed_libraries():
        say(f"Warning: the model was saved with {', '.join(changed)}. Its scores may differ now.")
    return options | dict(saved.reading)


def _columns_sorted(graph: Graph) -> Graph:
    """Learners draw columns at random, and the order in which a file has them must not matter."""
    if graph.features is None:
        return graph
    order = np.argsort([name.casefold() for name in graph.feature_names])
    return graph.with_features(graph.features[:, order], np.take(graph.feature_names, order))


def _listed(task: Task, top: int | None, exclude: Any, options: Options, say: Say) -> Array:
    """Which accounts go on the list."""
    listed = np.full(task.graph.n_nodes, top is None)
    listed[task.candidates()] = True
    if others := top and len(listed) - len(task.train) - np.count_nonzero(listed):
        say(f"The queue omits {others:,} nodes of types that have no label.")
    if exclude is None:
        return listed
    for source in exclude if is_list_of_tables(exclude) else [exclude]:
        nodes = find(task.graph.node_ids(), read_ids(source, options))
        listed[nodes[nodes >= 0]] = False
        say(f"Excluded {np.sum(nodes >= 0):,} accounts; {np.sum(nodes < 0):,} ids matched none.")
    return listed


def _check_labels(task: Task, say: Say) -> None:
    n_real, n_fake = task.train.counts()
    if len(task.train):
        say(f"Known labels: {n_fake:,} fake, {n_real:,} real.")
    if task.train.has_few_reals():
        task = replace(task, train=task.train + Labels.of(real=presumed_real(task)[0]))
    for warning in giveaways(task.graph, task.train):
        say(warning)
