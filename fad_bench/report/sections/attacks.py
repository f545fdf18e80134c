"""Clean score, attacked score and drop, for each attack."""

from collections import defaultdict
from collections.abc import Iterator

from fad_bench.report.attacked import clean_board, drops, marked
from fad_bench.report.blocks import Cell, Fold, Note, Section, Table, number
from fad_bench.report.boards import Board, Report
from fad_bench.report.paired import by_seed
from fad_bench.report.statistics import margins

ORDER = 12
GUIDE = (
    "Poisoning changes the graph before training, and evasion after it. A transferred attack was "
    "crafted once against the attacker's own model; an adaptive one against each method itself. "
    "Drops are paired by seed, with 95% intervals."
)


def sections(report: Report) -> Iterator[Section]:
    tables: dict[str, list[Table]] = defaultdict(list)
    points: list[Fold] = []
    for board in report.boards:
        clean = clean_board(report, board)
        if clean is None or not len(board.ok) or not (table := _table(clean, board)).rows:
            continue
        if board.is_sweep:
            points.append(Fold(board.title, [table]))
        else:
            tables[clean.title].append(table)
    for title, found in tables.items():
        yield Section(f"Under attack: {title}", [Note(GUIDE), *found])
    if points:
        yield Section("Drops at each point of the sweep", [Note(GUIDE), *points])


def _table(clean: Board, attacked: Board) -> Table:
    metric, rows = attacked.metrics[attacked.metric], []
    for label in attacked.methods.index:
        if not len(drop := drops(clean, attacked, label)):
            continue
        before, after = (by_seed(b, label, attacked.metric)[drop.index] for b in (clean, attacked))
        partial = f"{len(drop)} of {attacked.n_seeds} seeds" if len(drop) < attacked.n_seeds else ""
        figures = (number(v.mean(), metric.digits, margins(v)) for v in (before, after, drop))
        rows.append([Cell(label, aside=partial), *figures])
    title = f"{metric.label} under {marked(attacked)}"
    return Table(title, ["Method", "Clean", "Attacked", "Drop"], rows, in_terminal=True)
