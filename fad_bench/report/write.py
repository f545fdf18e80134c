"""Writing a report's files."""

from pathlib import Path

from fad_bench.core.cells import write_csv
from fad_bench.core.folders import write_text
from fad_bench.report.blocks import Section
from fad_bench.report.boards import Report
from fad_bench.report.formats import to_latex, to_markdown
from fad_bench.report.page import to_html
from fad_bench.report.sections import all_sections
from fad_bench.runner.results import Results


def write_report(results: Results, folder: Path) -> list[Section]:
    """Write the page, the Markdown and LaTeX tables and the CSV, and return what they show."""
    write_csv(results.table(), folder / "results.csv")
    report = Report(results)
    sections = all_sections(report)
    heading = results.suite.get("title", "Leaderboard"), results.suite.get("description", "")
    write_text(folder / "index.html", to_html(*heading, sections, report.families))
    write_text(folder / "leaderboard.md", to_markdown(*heading, sections))
    write_text(folder / "leaderboard.tex", to_latex(sections))
    return sections
