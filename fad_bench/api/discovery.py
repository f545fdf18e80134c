"""Searching a real network through the user's own lookup."""

import re
import sys
from collections.abc import Callable, Iterable
from numbers import Integral
from pathlib import Path
from typing import Any

import pandas as pd

from fad_bench.api.answers import Account, Answer, AnswerLog, accounts, answer_log
from fad_bench.core.errors import InputError
from fad_bench.core.methods import create
from fad_bench.core.strategy import DiscoveryTask, Strategy
from fad_bench.core.task import UNKNOWN
from fad_bench.tracks.discovery.crawl import Crawl


def explore(
    query: Callable[[Any], Any],
    start: Iterable[Account] | Account,
    budget: int,
    *,
    strategy: str | Strategy = "scout",
    log: str | Path | None = None,
    initial: int = 20,
    round_size: int | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Find as many targets as `budget` lookups allow, and return a row per account looked up.

    >>> explore(query=my_function, start=["alice", "bob"], budget=2000)

    Each answer is saved before the next is asked for. An error in `query` ends the call, and the
    same call then carries on from there. The result has the columns `id`, `label` and `neighbours`,
    in the order of the lookups. It is shorter than `budget` if no account is left within reach.

    Parameters
    ----------
    query : from an id to `(is_target, neighbour_ids)`, or to None if the account is deleted or
        private. Either part may be None. Ids are text or whole numbers.
    start : the accounts to look up first.
    budget : the most answers that the log may hold, counting those of earlier calls.
    strategy : the spec of a strategy of the discovery track.
    log : the file of answers. By default, `explore-NAME.jsonl` after the query function.
    initial : the lookups before the strategy takes over: `start`, then a random walk.
    round_size : the lookups between refits. By default, 5% of those so far, and at least 10.
    """
    if not callable(query):
        raise InputError("query must be a function from an id to (label, neighbours).")
    start, method = accounts(start), _strategy(strategy)
    _check_counts(1, budget=budget, round_size=1 if round_size is None else round_size)
    _check_counts(0, initial=initial, seed=seed)
    path = _default_log(query) if log is None else Path(log).expanduser()
    with answer_log(path) as saved:
        if log is None and saved.answers and not any(str(a) in saved.answers for a in start):
            raise InputError(
                f"{path} holds a search from other accounts. To use its answers, pass "
                f'log="{path}". For a new search, pass another name as log.'
            )
        if saved.answers:
            print(f"Reusing {len(saved.answers):,} answers from {path}", file=sys.stderr)
        lookup, task = _Lookup(query, saved), DiscoveryTask(seed=seed)
        crawl = Crawl(lookup, lambda _: len(saved.answers) >= budget)
        try:
            crawl.begin(lookup.keys(start), initial, task.rng("opening walk"))
            method.fit(task)
            while not crawl.is_over:
                crawl.play_round(method, round_size or max(10, len(crawl.asked) // 20))
        except BaseException as error:
            error.add_note(f"{len(saved.answers):,} answers are saved in {path}. Call again.")
            raise
        table = pd.DataFrame([answer.model_dump() for answer in saved.answers.values()])
    return table.astype({"label": "Int8"})


class _Lookup:
    """Answers from the log where it can. The crawl knows each account by its id as text."""

    def __init__(self, query: Callable[[Any], Any], saved: AnswerLog) -> None:
        self._query, self._saved = query, saved
        self._spellings: dict[str, Account] = {}

    def keys(self, ids: list[Account]) -> list[str]:
        for account in ids:
            self._spellings.setdefault(str(account), account)
        return list(map(str, ids))

    def __call__(self, key: str) -> tuple[int, list[str]]:
        if key not in self._saved.answers:
            account = self._spellings[key]
            self._saved.add(Answer.of(account, self._query(account)))
        answer = self._saved.answers[key]
        return UNKNOWN if answer.label is None else answer.label, self.keys(answer.neighbours)


def _strategy(strategy: str | Strategy) -> Strategy:
    method = create(strategy) if isinstance(strategy, str) else strategy
    if not isinstance(method, Strategy):
        raise InputError(f"{strategy} is not a strategy. Try scout, bandit, explore or tn.")
    if method.sees_topology:
        raise InputError(f"{strategy} needs the whole graph, so it runs only in a benchmark.")
    return method


def _check_counts(least: int, **counts: Any) -> None:
    for name, value in counts.items():
        if not isinstance(value, Integral) or int(value) < least:
            raise InputError(f"{name} must be a whole number, {least} or more, got {value!r}.")


def _default_log(query: Callable[[Any], Any]) -> Path:
    name = getattr(query, "__name__", type(query).__name__)
    return Path("explore-" + re.sub(r"\W", "", name) + ".jsonl")
