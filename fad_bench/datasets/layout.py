"""Checking that a publisher's file has the layout that its loader expects."""

import lzma
import pickle
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from fad_bench.core.errors import InputError

# How parsers fail on a file that is cut short, or that is something else.
_MALFORMED: tuple[type[Exception], ...] = (
    AttributeError,
    EOFError,
    LookupError,
    OSError,
    TypeError,
    ValueError,
    lzma.LZMAError,
    pickle.UnpicklingError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)


@contextmanager
def reading(path: Path, expected: str, *errors: type[Exception]) -> Iterator[None]:
    """Turn a failure to parse `path`, or one of `errors`, into a message that names the file."""
    caught = _MALFORMED + errors
    try:
        yield
    except InputError:
        raise
    except caught as error:
        reason = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        if type(error) is KeyError:
            reason = f"{reason} is missing"
        raise InputError(f"Cannot read {path} as {expected}: {reason}") from error


def require_names(present: Iterable[str], wanted: Iterable[str]) -> None:
    """Raise, for `reading` to report, if a column or an array is absent."""
    present = list(present)
    if missing := [name for name in wanted if name not in present]:
        raise ValueError(f"it lacks {', '.join(missing)}. It has: {', '.join(present)}")
