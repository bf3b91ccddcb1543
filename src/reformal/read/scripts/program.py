"""From what the user named to the code to run, and what it expects to be given."""

from __future__ import annotations

import json
import os
import re
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from reformal.deadline import Deadline
from reformal.errors import InputError
from reformal.read import read_text
from reformal.read.scripts.markdown import read_answer

_CHOICE = re.compile(r"(?is)(.*\.(?:py|md))(?::([^\W\d][\w.]*))?(?::([1-9][0-9]{0,8}))?")
PARAMETERS = "parameters.json"
_PARAMETERS_PATH = re.compile(r"""open\(\s*["']([^"'\n]*/parameters\.json)["']""")
GENERATED_ARGUMENTS = [PARAMETERS, "solution.json"]
_OPTIMUS = "optimus-code.py"
_GENERATED = re.compile(r"^def main\(params_path\b.*\bsolution_path\b", re.MULTILINE)


@dataclass
class Program:
    label: str
    path: str
    code: str
    name: str | None = None
    turn: int | None = None
    data: dict[str, Any] | None = None
    arguments: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def locate(source: str, deadline: Deadline) -> Program:
    """The code alone, without its data."""
    if os.path.isdir(source):
        program = _in_folder(source)
    elif match := _CHOICE.fullmatch(source):
        path, name, turn = match.groups()
        program = Program(path, path, "", name, int(turn) if turn else None)
        if path.lower().endswith(".md"):
            answer = read_answer(read_text(path, deadline), path, program.turn)
            program.code, program.turn, program.notes = answer
        else:
            program.code = _read_code(path)
    else:
        raise InputError("after the colon comes a name, a number from 1, or name:number", source)
    return program


def names_script(source: str) -> bool:
    return bool(_CHOICE.fullmatch(source))


def is_code(source: str) -> bool:
    """Whether reading it means running it."""
    return names_script(source) or os.path.isdir(source)


def file_of(source: str) -> str:
    """Without what `script.py:name` chooses."""
    match = _CHOICE.fullmatch(source)
    return match[1] if match else source


def is_generated(program: Program) -> bool:
    """Whether it is FormulationBench's solve.py."""
    return bool(_GENERATED.search(program.code)) and not program.name


def find_program(source: str, data: dict[str, Any] | None, deadline: Deadline) -> Program:
    program = locate(source, deadline)
    program.data = data
    if os.path.basename(program.path) == _OPTIMUS:
        _supply_own_parameters(program, deadline)
    elif is_generated(program):
        _supply_arguments(program, deadline)
    return program


def _read_code(path: str) -> str:
    try:
        return decode_source(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", path) from error
    except (SyntaxError, ValueError) as error:
        raise InputError("the text is not UTF-8; save the file as UTF-8", path) from error


def _in_folder(folder: str) -> Program:
    described = os.path.isfile(os.path.join(folder, "formulation.json"))
    if described and (code := _generate(folder)):
        note = "lines are those of the solve.py that formulation-bench generates"
        return Program(folder, os.path.join(folder, "solve.py"), code, notes=[note])
    for name in _OPTIMUS, "solve.py":
        if os.path.isfile(path := os.path.join(folder, name)):
            return Program(path, path, _read_code(path))
    if described:
        raise InputError("this folder needs a package: pip install formulation-bench", folder)
    raise InputError(f"the folder has no formulation.json, {_OPTIMUS} or solve.py", folder)


def _generate(folder: str) -> str | None:
    try:
        formulation = import_module("formulation_bench").Formulation
    except ImportError:
        return None
    try:
        # The problem plays no part in the code, so a folder can be read on its own.
        return str(formulation(folder, None).gen_solve_py())
    except Exception as error:
        cause = f"formulation.json cannot be used: {type(error).__name__}: {error}"
        raise InputError(cause, folder) from error


def _supply_own_parameters(program: Program, deadline: Deadline) -> None:
    """EquivaFormulation names its data from the data set's root, which may have moved."""
    folder = Path(program.path).resolve().parent
    for written in _PARAMETERS_PATH.findall(program.code):
        places = [above / written for above in (folder, *folder.parents[:2])]
        own = folder / PARAMETERS
        found = next((place for place in places if place.is_file()), own)
        if found.name == PARAMETERS and found.is_file():
            program.files[written] = read_text(str(found), deadline)
        if found is own and Path(written).parent.name != folder.name:
            program.notes.append(f"the folder's {PARAMETERS} was read in place of {written}")


def _supply_arguments(program: Program, deadline: Deadline) -> None:
    """FormulationBench's solve.py takes the paths of its parameters and its solution."""
    path = os.path.join(os.path.dirname(program.path), PARAMETERS)
    needed = set(re.findall(r'= data\["(\w+)"\]', program.code))
    if program.data is not None and needed <= program.data.keys():
        text = json.dumps(program.data)
    else:
        if program.data is not None:
            lacking = ", ".join(sorted(needed - program.data.keys()))
            program.notes.append(f"--data lacks {lacking}, so {PARAMETERS} was used")
        text = read_text(path, deadline)
    program.data, program.files = None, {PARAMETERS: text}
    program.arguments = GENERATED_ARGUMENTS
