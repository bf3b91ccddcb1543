import gzip

import pytest

import reformal.read
from reformal.deadline import Deadline
from reformal.errors import InputError
from reformal.read import read_model, read_text

TEXT = "ROWS\n N cost\n L größe\nCOLUMNS\n x cost 2 größe 1\nENDATA\n"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("m.mps", TEXT.encode()),
        ("M.MPS", TEXT.encode("utf-8-sig")),
        ("m.mps", TEXT.replace("\n", "\r\n").encode()),
        ("m.mps", TEXT.replace("\n", "\r").encode()),
        ("m.mps.gz", gzip.compress(TEXT.encode(), mtime=0)),
    ],
)
def test_ways_to_save_a_file(name, data, tmp_path):
    (tmp_path / name).write_bytes(data)
    model = read_model(tmp_path / name)
    assert (model.rows.names, model.rows.lines.tolist()) == (["größe"], [3])
    assert model.objective.costs.values() == [2]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("m.txt", TEXT.encode(), "must end in .lp, .mps"),
        ("m.mps", TEXT.encode("utf-16"), "line 1: the text is not UTF-8"),
        ("m.mps", TEXT.encode("latin-1"), "line 3: the text is not UTF-8"),
        ("m.mps.gz", TEXT.encode(), "cannot read the file"),
        ("m.mps.gz", gzip.compress(TEXT.encode(), mtime=0)[:-12], "cannot read the file"),
    ],
)
def test_unusable_files(name, data, message, tmp_path):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_model(tmp_path / name)


def test_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"m\.mps: cannot read the file: No such file"):
        read_model(tmp_path / "m.mps")


def test_size_is_limited_after_unpacking(tmp_path, monkeypatch):
    monkeypatch.setattr(reformal.read, "LARGEST_MODEL", 1000)
    (tmp_path / "m.mps.gz").write_bytes(gzip.compress(b"\n" * 2000))
    with pytest.raises(InputError, match="larger than"):
        read_model(tmp_path / "m.mps.gz")


@pytest.mark.parametrize(("name", "size"), [("m.lp", (4 << 30) + 1), ("m.json", (256 << 20) + 1)])
def test_a_file_past_the_limit_is_refused_unread(name, size, tmp_path):
    with open(path := tmp_path / name, "wb") as file:
        file.truncate(size)
    with pytest.raises(InputError, match=f"larger than {size >> 20:,} MiB"):
        read_model(path) if name == "m.lp" else read_text(str(path), Deadline())


def test_a_gzip_bomb_is_refused_early(tmp_path):
    (tmp_path / "m.lp.gz").write_bytes(gzip.compress(b" " * (1 << 22)) * 100)
    with pytest.raises(InputError, match="unpacks to more than 250 times"):
        read_model(tmp_path / "m.lp.gz")
