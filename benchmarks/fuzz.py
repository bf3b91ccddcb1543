"""Fuzz a parser with atheris. Only a clear refusal may come of any input.

A traceback, an input that takes too long or too much memory, or a model that large files would
read differently, stops the run and is saved in the current folder. Pass it back to replay it.
"""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

ROOT = Path(__file__).parents[1]
STORED = ROOT / "tests/core/version1"
_SECONDS_AN_INPUT, _MEGABYTES, _LONGEST_INPUT = 20, 1500, 3000
_SECONDS_A_ROUND = 30  # under atheris, memory grows with every input, so processes are renewed
_WORDS = {
    "lp": "<=,>=,=,->,::,S2::,[,] / 2,^ 2,*,\\*,*\\,```,free,-inf,1e999999999,1e-400,3e1,≤,\xa0,"
    "Bounds,Generals,Binaries,Semi,SOS,Lazy Constraints,End,\\ File written by HiGHS",
    "mps": "'MARKER','INTORG','SOSORG',RANGES,BOUNDS,OBJSENSE,OBJNAME,QMATRIX,QSECTION,QCMATRIX,"
    "INDICATORS,LAZYCONS,SOS, S2 , FR , MI , BV , SC , $ ,1D2,1e999999999,*SENSE:Maximize,\xa0",
    "map": "^,**,`,``,exp(,sqrt(,min(,(((,1e999,/0,\\ud800,\\u0000,[1]",
    "certificate": 'null,true,-1,1e999,"1/0",99999999999999999999,"semi","sos","integer"',
}


def _reading(kind: str, text: str) -> object:
    from reformal.certificate.format import fingerprint
    from reformal.deadline import Deadline
    from reformal.errors import InputError

    read = getattr(import_module(f"reformal.read.{kind}"), f"read_{kind}")
    try:
        return fingerprint(read(text, "model", Deadline()))
    except InputError:
        return None


def _model(kind: str, data: bytes) -> None:
    from reformal.read import lp, words

    text = data.decode(errors="ignore").replace("\r", "\n")
    usual = _reading(kind, text)
    with patch.object(words, "MANY", 0), patch.object(lp, "SHORTEST_IN_BULK", 0):
        assert _reading(kind, text) == usual


@cache
def _stored(folder: Path) -> tuple[Any, Any, dict[str, Any]]:
    import reformal

    a, b = (reformal.load(folder / name) for name in ("a.lp", "b.lp"))
    return a, b, json.loads((folder / "proof.json").read_text())


def _map(data: bytes) -> None:
    from reformal.deadline import Deadline
    from reformal.errors import InputError
    from reformal.maps.given import given_map, parse_map_text

    text, (a, b, _) = data.decode(errors="ignore"), _stored(STORED / "mapped")
    with suppress(InputError):
        given_map(parse_map_text(text, "map"), a, b, "map", Deadline(), text)


def _certificate(data: bytes) -> None:
    """The first byte chooses the models. Their header is put back, or little would get past it."""
    from reformal.certificate import Rejected
    from reformal.deadline import Deadline
    from reformal.pipeline import files, linear
    from reformal.pipeline.options import Options
    from reformal.pipeline.run import question_of

    a, b, stored = _stored(_FOLDERS[sum(data[:1]) % len(_FOLDERS)])
    with suppress(Rejected):
        document = files.parsed(data[1:].decode(errors="ignore"))
        if isinstance(document, dict):
            document = {**{key: stored[key] for key in _HEADER}, **document}
        question = question_of(a, b, Options(stored["claim"]), Deadline())
        linear.recheck(question, document, Deadline())


_FOLDERS = sorted(path.parent for path in STORED.glob("*/a.lp"))
_HEADER = ("format", "version", "claim", "a", "b")
TARGETS: dict[str, Callable[[bytes], None]] = {
    "lp": partial(_model, "lp"),
    "mps": partial(_model, "mps"),
    "map": _map,
    "certificate": _certificate,
}


def seeds(target: str, scratch: Path) -> list[bytes]:
    from benchmarks.campaign.linear.models import Style, random_model
    from benchmarks.write import write

    if target == "map":
        entries = {"x": "2 x - (y + 1) / 3", "`y`": "exp(z)^-2 * min(s, 1.5e2)", "z + x": "sqrt(t)"}
        return [json.dumps(one).encode() for one in (entries, {"x": "y", "y": "x"})]
    if target == "certificate":
        documents = (_stored(folder)[2].items() for folder in _FOLDERS)
        bodies = ({key: value for key, value in one if key not in _HEADER} for one in documents)
        return [bytes([place]) + json.dumps(body).encode() for place, body in enumerate(bodies)]
    found = [path.read_bytes() for path in ROOT.glob(f"examples/*.{target}")]
    for seed in range(30):
        model = random_model(Random(seed), Style(0.5, special=True, products=True))
        found.append(write(model, scratch / f"seed.{target}").read_bytes())
    return found


def _restructured(data: bytes, most: int, seed: int) -> bytes:
    """Changes to bytes seldom leave valid JSON, so half the changes are made to its values."""
    import atheris

    from benchmarks.campaign._mutation import mutate

    if seed % 2:
        with suppress(ValueError, RecursionError):
            if isinstance(document := json.loads(data[1:]), dict):
                return (data[:1] + json.dumps(mutate(document, Random(seed))[0]).encode())[:most]
    return atheris.Mutate(data, most)


def _round(target: str, arguments: list[str]) -> None:
    import atheris

    with atheris.instrument_imports(include=["reformal"]):
        for module in ("read.lp.bulk", "maps.given", "pipeline.run"):
            import_module(f"reformal.{module}")
    mutator = {"custom_mutator": _restructured} if target == "certificate" else {}
    atheris.Setup([sys.argv[0], *arguments], TARGETS[target], **mutator)
    atheris.Fuzz()


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("replay", nargs="*", help="saved inputs to run instead")
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        corpus, dictionary = Path(name, "corpus"), Path(name, "words")
        corpus.mkdir()
        for number, data in enumerate(seeds(options.target, Path(name))):
            (corpus / str(number)).write_bytes(data)
        spelt = (word.encode().hex("|").split("|") for word in _WORDS[options.target].split(","))
        dictionary.write_text("".join('"\\x{}"\n'.format("\\x".join(word)) for word in spelt))
        for spent in range(0, 1 if options.replay else options.seconds, _SECONDS_A_ROUND):
            flags = {
                "max_total_time": min(_SECONDS_A_ROUND, options.seconds - spent),
                "seed": options.seed + spent,
                "timeout": _SECONDS_AN_INPUT,
                "rss_limit_mb": _MEGABYTES,
                "max_len": _LONGEST_INPUT,
                "dict": dictionary,
            }
            arguments = [f"-{flag}={value}" for flag, value in flags.items()]
            arguments += options.replay or [str(corpus)]
            process = get_context("spawn").Process(target=_round, args=(options.target, arguments))
            process.start()
            process.join()
            if process.exitcode:
                return 1
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
