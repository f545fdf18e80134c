"""Published training settings of networks, by name: `gcn:preset=kipf`."""

from collections.abc import Collection, Mapping

from fad_bench.core.errors import InputError, unknown
from fad_bench.core.spec import Spec

_PLAIN = {"dropout": "0.5", "balanced": "false", "standardise": "false"}
_NARROW = {"hidden": "16", **_PLAIN, "epochs": "200", "patience": "200"}
PRESETS: Mapping[str, Mapping[str, str]] = {
    # Kipf and Welling's GCN, whose dropout also falls on the inputs.
    "kipf": {**_NARROW, "input_dropout": "0.5"},
    # The baselines of the Pro-GNN paper.
    "prognn": _NARROW,
    # What Li et al. give every network in the SparseGNN paper.
    "li": {"hidden": "128", **_PLAIN},
}


def with_preset(spec: Spec, valid: Collection[str] | None = None) -> Spec:
    """The spec with its preset written out. Its own keys win. `valid` are the method's keys."""
    options = dict(spec.options)
    if (name := options.pop("preset", None)) is None:
        return spec
    if name not in PRESETS:
        raise unknown("preset", name, PRESETS)
    if valid is not None and (missing := PRESETS[name].keys() - valid):
        raise InputError(
            f"The preset {name} does not fit {spec.name}, which has no {min(missing)}."
        )
    return Spec(spec.name, {**PRESETS[name], **options})
