"""The command `detect`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

Texts = list[str] | None
Files = list[Path] | None


def _column(role: str) -> Any:
    names = f"--{role}", f"--{role}-column"
    return Option(*names, metavar="COLUMN", rich_help_panel="Columns with unusual names")


def _reading(text: str, *names: str, **options: Any) -> Any:
    return Option(*names, help=text, rich_help_panel="Reading", show_default=False, **options)


def _model(text: str, *names: str) -> Any:
    return Option(*names, help=text, rich_help_panel="Models")


def detect(
    edges: Annotated[str, Argument(help="A file of edges, or a dataset folder.")],
    out: Annotated[
        Path, Option("--out", "-o", help="The CSV file to write. A review page goes beside it.")
    ],
    labels: Annotated[
        Files, Option(help="Labels, banned ids or a reviewed queue. May be repeated.")
    ] = None,
    features: Annotated[Path | None, Option(help="A table with a row per account.")] = None,
    method: Annotated[
        Texts, Option("--method", "-m", help="A spec or a family.", show_default="stack")
    ] = None,
    directed: Annotated[
        bool | None,
        Option("--directed/--undirected", help="Keep the edges' direction.", show_default=False),
    ] = None,
    top: Annotated[
        int | None,
        Option(min=1, metavar="K", help="Write a review queue of K unlabelled accounts."),
    ] = None,
    audit: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Queue N random accounts too, to measure precision."),
    ] = None,
    representative: Annotated[
        bool, Option("--representative", help="The labels are a random sample of all accounts.")
    ] = False,
    exclude: Annotated[Files, Option(help="Ids to leave off the list.")] = None,
    drop: Annotated[
        Texts, Option(metavar="COLUMN", help="Ignore a feature, or weight, time or direction.")
    ] = None,
    as_of: Annotated[
        str | None, Option(metavar="DATE", help="Hide later edges and labels.")
    ] = None,
    track: Annotated[
        Literal["accounts", "interactions"], Option(help="Rank accounts, or the rows of a log.")
    ] = "accounts",
    seed: Annotated[int, Option(min=0, help="For folds, samples and methods.")] = 0,
    header: Annotated[
        bool | None, _reading("Whether an unclear first row is a header.", "--header/--no-header")
    ] = None,
    fake_label: Annotated[Texts, _reading("A label that means fake.", metavar="VALUE")] = None,
    real_label: Annotated[Texts, _reading("A label that means real.", metavar="VALUE")] = None,
    all_fake: Annotated[
        bool | None, _reading("Every row of the labels is a ban.", "--all-fake")
    ] = None,
    dates: Annotated[
        Literal["day-first", "month-first"] | None, _reading("How to read 01/02/2024.")
    ] = None,
    decimal: Annotated[Literal["point", "comma"] | None, _reading("The decimal mark.")] = None,
    encoding: Annotated[str | None, _reading("Of text files that are not UTF-8.")] = None,
    text_model: Annotated[str | None, _reading("The encoder of free text, or none.")] = None,
    prior: Annotated[Path | None, _reading("Each account's P(real), as for SybilSCAR.")] = None,
    source: Annotated[str | None, _column("source")] = None,
    target: Annotated[str | None, _column("target")] = None,
    weight: Annotated[str | None, _column("weight")] = None,
    relation: Annotated[str | None, _column("relation")] = None,
    time: Annotated[str | None, _column("time")] = None,
    id: Annotated[str | None, _column("id")] = None,
    label: Annotated[str | None, _column("label")] = None,
    label_time: Annotated[str | None, _column("label-time")] = None,
    node_type: Annotated[str | None, _column("node-type")] = None,
    save_model: Annotated[Path | None, _model("Write the fitted method to this file.")] = None,
    model: Annotated[Path | None, _model("Score with a saved method.")] = None,
    plugins: Annotated[Texts, _model("A Python file of methods.", "--plugin")] = None,
    backend: Annotated[Literal["numba", "dgl", "torch"] | None, _model("For networks.")] = None,
    device: Annotated[Literal["cpu", "cuda"], _model("For networks.")] = "cpu",
) -> None:
    """Rank the accounts of your own graph, most suspect first."""
    given = {name: value for name, value in locals().items() if value is not None}
    from fad_bench.api.detect import detect

    detect(**given)
