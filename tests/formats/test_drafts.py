"""Drafts and their locks, under imitations of the rules of Windows and of an SMB share."""

import errno
import io
import os
import stat
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from fastgen import Cave, generate_to, load, save
from fastgen.formats import atomic
from fastgen.formats.atomic import replacing
from fastgen.formats.store import draft as drafts

fcntl = pytest.importorskip("fcntl", reason="imitates other systems on a POSIX one")

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

OLD = Cave(9, 9).generate(1, backend="scipy")
NEW = Cave(9, 9).generate(2, backend="scipy")


def denied(path):
    return PermissionError(errno.EACCES, "Access is denied", str(path))


@pytest.fixture
def windows(monkeypatch):
    """No open or read-only file is removed or replaced, and nothing is renamed while a file in it is open."""
    files = []
    real = SimpleNamespace(open=io.open, replace=os.replace, unlink=os.unlink)

    def is_open(path):
        return any(not file.closed and name.is_relative_to(os.path.abspath(path)) for name, file in files)

    def is_kept(path):
        return is_open(path) or (os.path.isfile(path) and not os.stat(path).st_mode & stat.S_IWRITE)

    def open_file(path, *arguments, **options):
        file = real.open(path, *arguments, **options)
        if not isinstance(path, int):
            files.append((Path(path).absolute(), file))
        return file

    def replace(source, target):
        if is_open(source) or is_kept(target):
            raise denied(source)
        real.replace(source, target)

    def unlink(path, *, dir_fd=None):
        if not os.stat(path, dir_fd=dir_fd).st_mode & stat.S_IWRITE or is_open(path):
            raise denied(path)
        real.unlink(path, dir_fd=dir_fd)

    monkeypatch.setattr(atomic, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr("time.sleep", lambda _: None)
    monkeypatch.setattr(io, "open", open_file)
    monkeypatch.setattr(os, "replace", replace)
    monkeypatch.setattr(os, "rename", replace)
    monkeypatch.setattr(os, "unlink", unlink)


@pytest.fixture
def smb(monkeypatch):
    """A lock is mandatory: no other descriptor can write to that file."""
    holders = []
    real = SimpleNamespace(open=io.open, flock=fcntl.flock)

    def flock(file, how):
        real.flock(file, how)
        holders.append(file)

    class Shared(io.FileIO):
        def write(self, data):
            for holder in holders:
                if holder is not self and not holder.closed and os.path.sameopenfile(holder.fileno(), self.fileno()):
                    raise denied(self.name)
            return super().write(data)

    def open_file(path, mode="r", *arguments, **options):
        return Shared(path, mode) if "b" in mode else real.open(path, mode, *arguments, **options)

    monkeypatch.setattr(fcntl, "flock", flock)
    monkeypatch.setattr(io, "open", open_file)


@pytest.fixture(params=["posix", "windows", "smb"])
def each_system(request):
    if request.param != "posix":
        request.getfixturevalue(request.param)


def make_old(name, days):
    then = time.time() - days * 24 * 60 * 60
    os.utime(name, (then, then))


def write_with_a_sweep(name):
    atomic._next_sweep = 0
    with replacing(Path(name)) as file:
        file.write(name.encode())


@pytest.mark.usefixtures("each_system")
def test_a_sweep_spares_a_draft_that_is_about_to_be_renamed(monkeypatch):
    replace = os.replace

    def overtaken(source, target):
        if target.name == "a":
            write_with_a_sweep("b")
        replace(source, target)

    monkeypatch.setattr(os, "replace", overtaken)
    write_with_a_sweep("a")
    assert {file.name: file.read_text() for file in Path().iterdir()} == {"a": "a", "b": "b"}


@pytest.mark.usefixtures("each_system")
def test_a_sweep_removes_what_killed_writers_left():
    ours = atomic._own_prefix()
    for name in ("1.part", "1.lock", "2.part", "3.lock", "4.lock"):
        Path(ours + name).touch()
    os.chmod(f"{ours}2.part", stat.S_IREAD)
    make_old(f"{ours}3.lock", days=1)
    write_with_a_sweep("a")
    assert sorted(os.listdir()) == [f"{ours}4.lock", "a"]  # A writer may be just about to take a new lock.


def test_a_live_draft_stays_though_another_machine_cannot_see_its_lock():
    other_machine = """
import fcntl, socket
socket.gethostname = lambda: "another"
fcntl.flock = lambda *_: None
import fastgen
fastgen.save("b.txt", [[1]])
"""
    with replacing(Path("a")) as file:
        file.write(b"a")
        subprocess.run([sys.executable, "-c", other_machine], check=True)
    assert sorted(os.listdir()) == ["a", "b.txt"]


def test_what_another_machine_left_goes_once_it_has_not_changed_for_a_week():
    days = {"1.part": 8, "1.lock": 9, "2.part": 6, "2.lock": 9, "3.lock": 8, "4.lock": 6}
    for name, age in days.items():
        Path(f".fastgen-other{name}").touch()
        make_old(f".fastgen-other{name}", age)
    write_with_a_sweep("a")
    assert sorted(os.listdir()) == [".fastgen-other2.lock", ".fastgen-other2.part", ".fastgen-other4.lock", "a"]


def test_a_disk_without_locks_keeps_a_live_draft(monkeypatch):
    def no_locks(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", no_locks)
    with replacing(Path("a")) as file:
        file.write(b"a")
        write_with_a_sweep("b")
    assert sorted(os.listdir()) == ["a", "b"]


@pytest.mark.usefixtures("each_system")
@pytest.mark.parametrize("name", ["a.npz", "a.zarr"])
def test_a_job_writes_and_leaves_nothing_else(name):
    generate_to(name, NEW.recipe, seed=2, backend="scipy")
    assert (load(name), os.listdir(), list(Path().rglob(".*"))) == (NEW, [name], [])


@pytest.mark.usefixtures("windows")
def test_a_read_only_file_stays_and_no_draft_does():
    save("a.npz", OLD)
    os.chmod("a.npz", stat.S_IREAD)
    with pytest.raises(PermissionError) as failure:
        save("a.npz", NEW)
    assert (failure.value.filename, os.listdir(), load("a.npz")) == ("a.npz", ["a.npz"], OLD)


@pytest.mark.usefixtures("windows")
def test_a_save_waits_for_a_brief_reader(monkeypatch):
    save("a.npz", OLD)
    with Path("a.npz").open("rb") as reader:
        monkeypatch.setattr("time.sleep", lambda _: reader.close())
        save("a.npz", NEW)
    assert load("a.npz") == NEW


@pytest.mark.usefixtures("windows")
def test_a_store_with_read_only_files_is_replaced_whole():
    save("a.zarr", OLD)
    for name in ("a.zarr/zarr.json", "a.zarr/c/0/0"):
        os.chmod(name, stat.S_IREAD)
    save("a.zarr", NEW, overwrite=True)
    assert (load("a.zarr"), os.listdir()) == (NEW, ["a.zarr"])


@pytest.mark.usefixtures("windows")
def test_the_old_store_stays_if_the_new_one_cannot_be_renamed(monkeypatch):
    save("a.zarr", OLD)
    seal = drafts._seal
    scanned = []

    def seal_and_scan(draft, *record):
        seal(draft, *record)
        scanned.append((draft.walls.path / "c/0/0").open("rb"))

    with monkeypatch.context() as scanning:
        scanning.setattr(drafts, "_seal", seal_and_scan)
        with pytest.raises(PermissionError):
            generate_to("a.zarr", NEW.recipe, seed=2, backend="scipy", overwrite=True)
    assert load("a.zarr") == OLD
    scanned[0].close()
    generate_to("a.zarr", NEW.recipe, seed=2, backend="scipy", overwrite=True)
    assert (load("a.zarr"), os.listdir()) == (NEW, ["a.zarr"])
