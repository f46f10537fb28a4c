"""What `mvbench fit` and `mvbench predict` write."""

import contextlib
import os
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import joblib
import pandas as pd

from mvbench.cli.inspecting import parse_setting
from mvbench.cli.messages import tell
from mvbench.errors import InputError
from mvbench.evaluation.faults import Fault
from mvbench.model.fitted import Model
from mvbench.model.fitting import fit_model
from mvbench.model.saving import check_replaceable, is_saved_model
from mvbench.report.formats import csv_text
from mvbench.suite.binding import load_suite


def fit(suite: str, dataset: str | None, learner: str | None, out: Path, all_rows: bool) -> None:
    """Fit a model and save it. A bad `out` is refused before the fit."""
    out = out.expanduser()
    if out.is_dir() or not out.parent.is_dir() or not os.access(out.parent, os.W_OK):
        raise InputError(f"{out} cannot be written. Name a file in a folder that you can write to.")
    check_replaceable(out)
    with _telling():
        model = fit_model(load_suite(suite), dataset, learner, all_rows=all_rows)
        model.save(out)
    tell(f"Saved {model!r} as {out}.")


def predict(saved: Path, path: Path | None, settings: list[str]) -> None:
    """Write a line for each row of the file to standard output, in UTF-8."""
    params = dict(map(parse_setting, settings))
    if path and is_saved_model(path):
        raise InputError(f"{path} is a saved model. It comes first: mvbench predict MODEL FILE.")
    with _telling():
        model = _load(saved)
        rows = model.read(path, **params)
        columns = {**rows.index, **model.outputs(rows).columns()}
    sys.stdout.buffer.write(csv_text.render(pd.DataFrame(columns)).encode())


def _load(path: Path) -> Model:
    try:
        model = joblib.load(path)
    except ImportError as error:
        raise InputError(f"{path} needs code that is not installed here: {error}.") from None
    except Exception:
        model = None
    if not isinstance(model, Model):
        raise InputError(f"{path} is no saved model, or is damaged. Write one with 'mvbench fit'.")
    return model


@contextlib.contextmanager
def _telling() -> Iterator[None]:
    """Warnings, faults and whatever plugins print go to standard error."""
    with warnings.catch_warnings(), contextlib.redirect_stdout(sys.stderr):
        warnings.simplefilter("default", UserWarning)  # Some tell of rows that were left out.
        warnings.showwarning = lambda message, *_, **__: tell(str(message))
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            fault = Fault.of(error)
            tell(fault.reason if isinstance(error, OSError) else str(fault))
            raise SystemExit(1) from None
