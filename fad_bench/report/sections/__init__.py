"""The parts of a report. Each module has `sections(report)`, and an `ORDER` that places them."""

from importlib import import_module

from fad_bench.core.registry import submodules
from fad_bench.report.blocks import Section
from fad_bench.report.boards import Report


def all_sections(report: Report) -> list[Section]:
    modules = [import_module(f"{__name__}.{name}") for name in submodules(__name__)]
    modules.sort(key=lambda module: module.ORDER)
    return [section for module in modules for section in module.sections(report)]
