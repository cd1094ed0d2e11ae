"""A job writes into `NAME.draft/JOB`, and the store gets its name only when whole.

JOB is a digest of all that decides the cells, so a late task of one job can never write into another's.

A job learns only as it runs whether it makes more than walls. So every draft is an array of walls, and one that has
more becomes a group when it is sealed.
"""

import os
import secrets
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

from fastgen.core.checks import switch
from fastgen.core.seeds import Seed
from fastgen.formats.atomic import HIDDEN, remove, rename
from fastgen.formats.metadata import seeds_from
from fastgen.formats.reading import blaming
from fastgen.formats.store.chunks import LAYERS_FOLDER, WALLS_FOLDER, Chunks, declare_group
from fastgen.formats.store.contents import NOTES_FOLDER, Contents
from fastgen.formats.store.finished import STAMPS, Finished
from fastgen.formats.store.mark_tables import MARKS_FOLDER
from fastgen.formats.store.record import (
    CODE,
    Record,
    attributes_at,
    contents_in,
    difference,
    is_group,
    job_name,
    job_record,
    may_lack_marks,
    with_contents,
)

_OWN_FOLDERS = ("c", f"{WALLS_FOLDER}/c", LAYERS_FOLDER, MARKS_FOLDER)

_REPLACE = "replace it with overwrite=True or --overwrite"


@contextmanager
def drafting(
    path: Path,
    shape: tuple[int, ...],
    made: Record,
    packed: bool = True,
    overwrite: bool = False,
    resumable: bool = True,
) -> Iterator[Contents | None]:
    """Give the arrays to fill, which become the store at `path` if the block ends well.

    If that store is whole already, it gives None.
    """
    record = job_record(made, shape, switch("packed", packed))
    overwrite = switch("overwrite", overwrite)
    target = path.resolve()
    draft = Chunks(_drafts_folder(path) / job_name(record), shape, packed)
    superseded = [each for each in drafts_of(path) if each != draft.path]
    with blaming(path):
        is_same_job = _check_target(target, record, overwrite)
        is_done = is_same_job and attributes_at(target).get("complete") and Finished(target).is_sound()
        if not (is_done or overwrite):
            _check_other_drafts(superseded, record)
    if is_done:
        yield None
        return
    try:
        draft.path.parent.mkdir(exist_ok=True)
        # The store is unfinished or damaged, so its sound chunks give the draft a head start.
        if is_same_job and not draft.path.exists():
            rename(target, draft.path)
        draft.path.mkdir(exist_ok=True)
        earlier = attributes_at(draft.path) or ({} if overwrite else attributes_at(target))
        notes = {name: value for name, value in earlier.items() if name != STAMPS}
        contents = _reopened(draft, path)
        draft.declare(notes | {"fastgen": with_contents(record, contents), "complete": False})
        yield contents
        _seal(contents, record, notes)
        with blaming(path):
            _check_target(target, record, overwrite)  # It is checked again, since time has passed.
            if CODE in record and not overwrite:
                _check_cells(target, draft.path)
        _publish(draft.path, target, superseded)
        _remove_folder(target / NOTES_FOLDER)  # Until now, another run of this job could have needed them.
    except FileNotFoundError:
        if draft.path.exists():
            raise
        raise ValueError(f"{path}: another run has finished or replaced this job meanwhile") from None
    finally:
        has_chunks = (draft.path / "c").exists() or (draft.path / WALLS_FOLDER).exists()
        if not is_same_job and not (resumable and has_chunks):
            _remove_array(draft.path)
        for folder in (draft.path, draft.path.parent):
            with suppress(OSError):  # A folder is removed only if it is empty.
                folder.rmdir()


def stored_seed(path: Path, overwrite: bool) -> Seed | None:
    """The seed for a job that names none: that of its killed run, or of the store that it is to mend."""
    for folder in drafts_of(path) + ([] if overwrite else [path]):
        if len(seeds := seeds_from(attributes_at(folder).get("fastgen", {}))) == 1:
            return seeds[0]
    return None


def bytes_drafted(path: Path) -> int:
    folders = [draft / name for draft in _drafts_folder(path).glob("*") for name in _OWN_FOLDERS]
    total = 0
    for parent, _, names in chain.from_iterable(map(os.walk, folders)):
        for name in names:
            with suppress(FileNotFoundError):  # Another run may be renaming or removing its files.
                total += Path(parent, name).stat().st_size
    return total


def _drafts_folder(path: Path) -> Path:
    target = path.resolve()
    return target.with_name(f"{target.name}.draft")


def drafts_of(path: Path) -> list[Path]:
    return sorted(folder for folder in _drafts_folder(path).glob("*") if attributes_at(folder))


def _reopened(draft: Chunks, path: Path) -> Contents:
    """What a draft is known to hold. If it was sealed as a group, its walls move back to where a job writes them."""
    record = attributes_at(draft.path).get("fastgen", {})
    if may_lack_marks(record):
        warnings.warn(
            f"{path}: was begun by an older fastgen, which stored no rooms or places, so the job starts again",
            stacklevel=1,
        )
        _remove_array(draft.path)
        return Contents(draft)
    if (sealed := draft.path / WALLS_FOLDER / "c").exists():
        _remove_folder(draft.path / "c")  # A late task may have written there since.
        rename(sealed, draft.path / "c")
    return contents_in(record, draft)


def _check_target(target: Path, record: Record, overwrite: bool) -> bool:
    """Refuse to lose what is at `target`. Returns whether its chunks are known to be this job's, and are kept."""
    if not (attributes := attributes_at(target)):
        if target.exists() and (target.is_file() or any(not each.match("zarr.*.partial") for each in target.iterdir())):
            raise ValueError("exists and is not a fastgen store, so it is left alone")
        return False
    if overwrite:
        return False
    if differing := difference(record, attributes["fastgen"]):
        raise ValueError(f"holds another job ({differing}); {_REPLACE}")
    if attributes.get("complete") and (store := Finished(target)).is_edited(store.whole):
        raise ValueError(f"may have been edited since its job wrote it; {_REPLACE}")
    return attributes["fastgen"].get(CODE) == record.get(CODE) and not may_lack_marks(attributes["fastgen"])


def _check_cells(target: Path, draft: Path) -> None:
    """Refuse to lose a store whose chunks are not those that the user's code has made this time."""
    if not (old_stamps := attributes_at(target).get(STAMPS)):
        return
    new = Finished(draft)
    # The stamps of the marks come last, and a store that has none loses nothing by gaining them.
    if not new.attributes[STAMPS].startswith(old_stamps) or Finished(target).contents.layers != new.contents.layers:
        raise ValueError(f"holds another job (its cells differ); {_REPLACE}")


def _check_other_drafts(drafts: list[Path], record: Record) -> None:
    for draft in drafts:
        if differing := difference(record, attributes_at(draft).get("fastgen", record)):
            raise ValueError(f"another job ({differing}) is unfinished in {draft.parent.name}; {_REPLACE}")


def _seal(draft: Contents, record: Record, notes: Record) -> None:
    """Mark a draft as complete, and record the checksum of each of its chunks."""
    whole = draft.completed()
    stamps = "".join(each.stamp(start) for each in whole.stamped for start in whole.walls.starts())
    for abandoned in whole.walls.path.glob(f"**/{HIDDEN}"):
        with suppress(OSError):  # On Windows, a late task may still have it open.
            remove(abandoned)
    record = with_contents(record, whole)
    attributes = notes | {"fastgen": record, "complete": True, STAMPS: stamps}
    if is_group(record):
        _make_group(whole.walls, attributes)
    else:
        whole.walls.declare(attributes)


def _make_group(draft: Chunks, attributes: Record) -> None:
    """Move a draft's walls into an array of their own, since Zarr allows nothing inside an array."""
    for name in (LAYERS_FOLDER, MARKS_FOLDER):
        if (draft.store / name).exists():
            declare_group(draft.store / name, {})
    walls = draft._replace(in_group=True)
    walls.path.mkdir(exist_ok=True)
    if not walls.is_declared():
        walls.declare({})
    rename(draft.path / "c", walls.path / "c")
    declare_group(draft.store, attributes)


def _publish(draft: Path, target: Path, superseded: list[Path]) -> None:
    """Give the draft the store's name, and remove what it replaces.

    Old arrays are renamed before they are removed, so that neither a reader nor a writer meets half of one.
    """
    retired = [_retire(target, draft.parent)] if target.exists() else []
    try:
        rename(draft, target)
    except OSError:
        for old in retired:
            rename(old, target)
        raise
    for other_draft in superseded:
        with suppress(OSError):  # It may be gone, or on Windows its job may still have a file open.
            retired.insert(0, _retire(other_draft, draft.parent))
    for old in retired:
        _remove_array(old)
        _move_users_files(old, target)
        shutil.rmtree(old, ignore_errors=True)


def _move_users_files(old: Path, new: Path) -> None:
    for file in [*old.iterdir(), *old.glob(f"{WALLS_FOLDER}/*")]:
        name = file.relative_to(old).as_posix()
        # Our own folders may still be there, since on Windows the chunks that a reader has open cannot be removed.
        is_ours = name in _OWN_FOLDERS or (name == WALLS_FOLDER and file.is_dir())
        if not is_ours:
            (new / name).parent.mkdir(exist_ok=True)
            rename(file, new / name)


def _retire(array: Path, drafts_folder: Path) -> Path:
    retired = drafts_folder / f"old-{secrets.token_hex(8)}"
    rename(array, retired)
    return retired


def _remove_array(folder: Path) -> None:
    for name in _OWN_FOLDERS:
        _remove_folder(folder / name)
    remove(folder / "zarr.json")
    with suppress(OSError):  # It may be absent, or hold a user's files.
        remove(folder / WALLS_FOLDER / "zarr.json")
        (folder / WALLS_FOLDER).rmdir()


def _remove_folder(folder: Path) -> None:
    for parent, _, names in os.walk(folder):  # On Windows, `rmtree` alone would leave read-only files.
        for name in names:
            with suppress(OSError):
                remove(Path(parent, name))
    shutil.rmtree(folder, ignore_errors=True)
