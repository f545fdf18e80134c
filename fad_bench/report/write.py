"""Writing a report's files."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fad_bench.core.cells import write_csv
from fad_bench.core.digest import digest, fingerprint
from fad_bench.core.folders import atomic, write_text
from fad_bench.core.source import PACKAGE
from fad_bench.report.blocks import Section
from fad_bench.report.boards import Report
from fad_bench.report.formats import to_latex, to_markdown
from fad_bench.report.page import to_html
from fad_bench.report.sections import all_sections
from fad_bench.runner.results import Results


def write_report(
    results: Results, folder: Path, *, figures: bool = False, **options: Any
) -> list[Section]:
    """Write the page, the Markdown and LaTeX tables and the CSV, and return what they show.

    `options` are the fields of `Report`. With `figures`, each is also written as its own files.
    """
    report = Report(results, **options)
    write_csv(results.table(), folder / "results.csv")
    sections = all_sections(report)
    heading = results.suite.get("title", "Leaderboard"), results.suite.get("description", "")
    write_text(folder / "leaderboard.md", markdown := to_markdown(*heading, sections))
    write_text(folder / "leaderboard.tex", to_latex(sections))
    # Drawing is most of a rerun's time, so a page that would come out the same is kept.
    page, stamp = folder / "index.html", _stamp(report, markdown)
    if not (page.is_file() and page.read_bytes().endswith(stamp.encode())):
        write_text(page, to_html(*heading, sections, report.families) + stamp)
    if figures:
        _write_figures(sections, folder / "figures")
    return sections


def _stamp(report: Report, markdown: str) -> str:
    code = sorted(p for p in PACKAGE.rglob("*.*") if "__pycache__" not in p.parts)
    runs = report.results.rows.to_csv()
    return f"<!-- {digest(markdown, runs, report.names, fingerprint(*code))} -->"


def _write_figures(sections: Sequence[Section], folder: Path) -> None:
    for first, section in enumerate(sections, 1):
        for second, figure in enumerate(section.figures(), 1):
            words = re.findall(r"[a-z0-9]+", f"{section.title[:40]} {figure.caption[:50]}".lower())
            for kind in figure.formats:
                with atomic(folder / f"{first}-{second}-{'-'.join(words)}.{kind}") as partial:
                    partial.write_bytes(figure.render(kind))
