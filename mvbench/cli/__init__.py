"""The `mvbench` command. Tables go to standard output, and all else to standard error."""

import codecs
import gc
import io
import signal
import sys
from typing import Any

from mvbench.errors import InputError, StoreError

_MARKS_IN_ASCII = {"≈": "~", "†": "^", "‡": "#", "§": "$", "°": "'", "±": "+", "↑": ">", "↓": "<"}
_MARKS_IN_ASCII["✓"] = "x"


def _in_ascii(error: Any) -> tuple[str, int]:
    """One character for each that the encoding lacks, so that columns stay in line."""
    lacking = error.object[error.start : error.end]
    return "".join(_MARKS_IN_ASCII.get(each, "?") for each in lacking), error.end


def main() -> None:
    """Run the command line, and turn what is not a bug into a message and an exit status."""
    codecs.register_error("mvbench", _in_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="mvbench")  # A narrow encoding must not lose a whole table.
    gc.set_threshold(50_000)  # At the default, the collector takes a sixth of start-up.
    # Batch systems and `timeout` stop a job with SIGTERM, which is handled as Ctrl-C is.
    on_terminate = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        from mvbench.cli.commands import app

        app(prog_name="mvbench")
    except KeyboardInterrupt:
        sys.exit(130)
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except (StoreError, OSError) as error:
        print(
            f"Stopped: {error}\nFinished cells are kept. Fix the cause, and the same command "
            "goes on from there.",
            file=sys.stderr,
        )
        sys.exit(1)
    finally:
        signal.signal(signal.SIGTERM, on_terminate)
