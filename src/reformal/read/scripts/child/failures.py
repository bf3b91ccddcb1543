"""An exception of the script's, in words."""

from __future__ import annotations

import re
import sys
from traceback import walk_tb

from . import mirror
from .job import Job

_LONGEST = 400
_STRICT = re.compile(r"(?<![<>-])[<>](?![<>=])|!=")
_OLD_PULP = re.compile(r"LpVariable|LpStatus|PULP_CBC_CMD|instance of 'Variable'")


def explain(error: BaseException, job: Job) -> tuple[str, int]:
    """The cause, and the innermost line of the script itself."""
    places = [(frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__)]
    line = next((line for path, line in reversed(places) if path == job.path), 0)
    text = " ".join(str(error).split())
    text = mirror.active.real(text) if mirror.active else text
    cause = ": ".join(filter(None, [type(error).__name__, text[:_LONGEST]]))
    if isinstance(error, SyntaxError) and error.filename == job.path:
        return f"SyntaxError: {error.msg}", error.lineno or 0
    if isinstance(error, ModuleNotFoundError):
        hint = "install it there, or name another interpreter with --python"
        cause = f"the module `{error.name}` is missing from {sys.executable}; {hint}"
    elif isinstance(error, MemoryError):
        hint = "REFORMAL_SCRIPT_MEMORY sets it, in GiB"
        cause = f"the script passed its memory limit of {job.memory / 2**30:g} GiB; {hint}"
    elif isinstance(error, SystemExit):
        how = f"status {error.code or 0}" if isinstance(error.code or 0, int) else repr(text)
        cause = f"the script exited with {how} before it solved a model"
        if error.code == 2 and any(path.endswith("argparse.py") for path, _ in places):
            cause += f"; it needs arguments, so choose a function ({job.label}:NAME) with --data"
    elif isinstance(error, FileNotFoundError) and mirror.active:
        cause += f" (relative paths start at {mirror.active.start})"
    elif isinstance(error, NotImplementedError) and not text and line:
        written = job.code.split("\n")[line - 1].strip()
        cause += f" in `{written[:_LONGEST]}`"
        if _STRICT.search(written):
            cause += " (a constraint takes <=, >= or ==, and not <, > or !=)"
    elif isinstance(error, EOFError):
        cause += " (a script gets no input)"
    elif "pulp._rustcore" in sys.modules and _OLD_PULP.search(text):
        cause += " (this is PuLP 4; a script for an earlier version needs `pip install 'pulp<4'`,"
        cause += " here or in an environment named with --python)"
    elif job.confined and ("Permission denied" in text or "name resolution" in text):
        cause += " (a script has no network, and reads the home folder only near itself;"
        cause += " REFORMAL_SCRIPT_READS lists more paths)"
    return cause, line
