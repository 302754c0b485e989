"""Write a file whole or not at all. Files hold confidential cases, so a new one is its owner's alone."""

import os
import stat
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from reward.case import InputError
from reward.files.reading import PathLike

PRIVATE = 0o600


@contextmanager
def destination(path: PathLike) -> Iterator[Path]:
    """The file that `path` leads to through any links, in a folder that exists. A failure in the block names `path`."""
    try:
        target = Path(os.path.realpath(path))
        if os.path.lexists(target) and not target.is_file():
            raise InputError(f"{path}: cannot be written (it is a folder, a device or a loop of links); name a file")
        target.parent.mkdir(parents=True, exist_ok=True)
        yield target
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror or error})") from None


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A private temporary file that takes the place of `path`, and its permissions, once the block has succeeded."""
    with destination(path) as target:
        temporary = target.with_name(f".{uuid.uuid4().hex}.tmp")
        temporary.touch(PRIVATE, exist_ok=False)
        try:
            yield temporary
            if target.exists():
                _copy_permissions(target.stat(), temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)


def _copy_permissions(old: os.stat_result, path: Path) -> None:
    """Where the group cannot be kept, its rights must not pass to another."""
    mode, new = stat.S_IMODE(old.st_mode), path.stat()
    if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
        owner = old.st_uid if os.geteuid() == 0 else new.st_uid  # only root may give a file away
        try:
            os.chown(path, owner, old.st_gid)
        except PermissionError:
            mode &= ~stat.S_IRWXG
    path.chmod(mode)


def write_lines(path: PathLike, lines: Iterable[str]) -> None:
    """Write a whole file or, on any failure, leave the old one."""
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", errors="replace", newline="") as out:
        out.writelines(f"{line}\n" for line in lines)
        out.flush()
        os.fsync(out.fileno())


def append_lines(path: PathLike, lines: Iterable[str]) -> None:
    """Add all the lines to the end of a file or, on any failure, none."""
    data = "".join(f"{line}\n" for line in lines).encode("utf-8", "replace")
    with destination(path) as target:
        if not target.exists():
            target.touch(PRIVATE)
        size = target.stat().st_size
        try:
            with target.open("ab") as out:
                out.write(data)
                out.flush()
                os.fsync(out.fileno())
        except BaseException:
            os.truncate(target, size)
            raise
