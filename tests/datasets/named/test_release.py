import shutil
from types import SimpleNamespace

import pytest

from fad_bench.core.errors import InputError
from fad_bench.datasets.download import RawFile
from fad_bench.datasets.release import Release
from tests.archives import tarred, write_files, zipped

TOY = Release("toy", "its authors")
INNER = {"v1/a.csv": b"right", "__MACOSX/v1/._a.csv": b"metadata"}
ARRANGEMENTS = {
    "loose": {"a.csv": b"right", "large/a.csv": b"deeper"},
    "subfolder": INNER,
    "zip": {"any.zip": zipped(INNER)},
    "tar.xz": {"any.tar.xz": tarred(INNER, "xz")},
    "zip in tar": {"any.tar.gz": tarred({"./in.zip": zipped(INNER), "._in.zip": b"metadata"})},
    "unpacked beside its archive": {"a.csv": b"right", "any.zip": b"never opened"},
}


@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
def test_a_file_is_found_however_it_was_put_there(raw, arrangement):
    write_files(raw / "toy", ARRANGEMENTS[arrangement])
    before = sorted(raw.rglob("*"))
    assert TOY.fetch("a.csv").read_bytes() == b"right"
    assert sorted(raw.rglob("*")) == before, "the data folder may be read-only"


def test_a_missing_file_says_where_to_get_it_and_put_it(raw):
    with pytest.raises(InputError) as error:
        TOY.fetch("a.csv")
    assert f"under {raw / 'toy'}. Get the dataset from its authors" in str(error.value)


def test_two_candidates_are_not_chosen_between(raw):
    write_files(raw / "toy", {"small/a.csv": b"1", "large/a.csv": b"2"})
    with pytest.raises(InputError, match=r"Both .*large.* and .*small"):
        TOY.fetch("a.csv")


def test_a_public_archive_is_downloaded_and_unpacked_once(raw, server):
    public = Release("toy", "", RawFile("toy/all.zip", server.offer("all.zip", zipped(INNER))))
    path = public.fetch("a.csv")
    written = path.stat().st_mtime_ns
    assert path.read_bytes() == b"right"
    assert public.fetch("a.csv").stat().st_mtime_ns == written
    assert len(server.requests) == 1


def test_a_replaced_archive_is_unpacked_anew(raw):
    for content in (b"first", b"corrected"):
        write_files(raw / "toy", {"all.zip": zipped({"a.csv": content})})
        assert TOY.fetch("a.csv").read_bytes() == content


@pytest.mark.parametrize(("name", "pack"), [("all.zip", zipped), ("all.tar.gz", tarred)])
@pytest.mark.parametrize("member", ["../../../../../out", "a\\..\\..\\out", "{root}/out"])
def test_an_archive_cannot_write_outside_its_folder(raw, tmp_path, name, pack, member):
    members = {"a.csv": b"1", member.format(root=tmp_path): b"2"}
    write_files(raw / "toy", {name: pack(members)})
    with pytest.raises(InputError, match="outside its folder"):
        TOY.fetch("a.csv")
    assert not [*tmp_path.rglob("*out"), *tmp_path.rglob("a.csv")]


def test_links_in_an_archive_are_not_followed(raw, tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    archive = tarred({"door/a.csv": b"right"}, links={"door": str(elsewhere)})
    write_files(raw / "toy", {"all.tar.gz": archive})
    assert TOY.fetch("a.csv").read_bytes() == b"right"
    assert not any(elsewhere.iterdir())


@pytest.mark.parametrize(("name", "pack"), [("all.zip", zipped), ("all.tar.gz", tarred)])
def test_a_cut_archive_is_named(raw, name, pack):
    whole = pack({"a.csv": bytes(range(256)) * 50})
    write_files(raw / "toy", {name: whole[: len(whole) // 2]})
    with pytest.raises(InputError, match=f"Cannot read .*{name} as an archive"):
        TOY.fetch("a.csv")


def test_an_archive_that_would_fill_the_disk_is_refused(raw, monkeypatch):
    write_files(raw / "toy", {"all.zip": zipped({"a.csv": b"0" * 1000})})
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=999))
    with pytest.raises(InputError, match="no room"):
        TOY.fetch("a.csv")
