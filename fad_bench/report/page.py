"""One self-contained HTML page."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from fad_bench.report.blocks import Figure, Section


def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("fad_bench.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"by_kind": _by_kind, "image": _image}
    return environment


def to_html(
    title: str, description: str, sections: Sequence[Section], families: Mapping[str, str]
) -> str:
    """`families` gives each method's family, for the filter."""
    page = templates().get_template("page.html")
    return page.render(title=title, description=description, sections=sections, families=families)


def _by_kind(blocks: Sequence[object]) -> list[tuple[str, list[object]]]:
    return [(kind, list(run)) for kind, run in groupby(blocks, lambda block: type(block).__name__)]


def _image(figure: Figure) -> str:
    """As an image, an SVG can run no script and its ids cannot clash with another's."""
    svg = figure.render("svg").decode()
    svg = " ".join(svg[svg.index("<svg") :].split())
    svg = re.sub(r' d="[^"]*"', lambda path: re.sub(r"(\.\d\d)\d+", r"\1", path[0]), svg)
    return "data:image/svg+xml," + quote(svg, safe=" =:/;,()-._")
