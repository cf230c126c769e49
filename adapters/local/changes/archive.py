"""The file that travels: a zip of a description, a git patch, and a git pack of the commits."""

import base64
import io
import zipfile
import zlib
from typing import Annotated, NamedTuple

from pydantic import BaseModel, StringConstraints

from handoff.gateway.base.errors import InvalidInput

LARGEST_MEMBER = 128 * 2**20
_MEMBERS = ("contents.json", "changes.patch", "commits.pack")

CommitId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{40,64}$")]


class Contents(BaseModel):
    """What the sender says is there. It is for showing: what is applied is judged by what git makes of it."""

    base: CommitId | None = None
    """What the patch was made against. If commits travel, it is the newest of them."""
    branch: str | None = None
    files: list[str] = []
    commits: list[str] = []
    left: list[str] = []


class Changes(NamedTuple):
    contents: Contents
    patch: bytes
    pack: bytes

    @property
    def is_empty(self) -> bool:
        return not (self.patch or self.pack or self.contents.left)

    def zipped(self) -> bytes:
        """The same changes always give the same bytes, so that a repeated draft is known as one."""
        members = (self.contents.model_dump_json().encode(), self.patch, self.pack)
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for name, content in zip(_MEMBERS, members, strict=True):
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        return buffer.getvalue()


def unzipped(raw: str) -> Changes:
    try:
        with zipfile.ZipFile(io.BytesIO(base64.b64decode(raw))) as archive:
            contents, patch, pack = (_member(archive, name) for name in _MEMBERS)
        return Changes(Contents.model_validate_json(contents), patch, pack)
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, EOFError, RuntimeError):
        raise InvalidInput("The attached changes are damaged or cut short. Save or export them again.") from None


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    member = archive.getinfo(name)
    if member.file_size > LARGEST_MEMBER or member.compress_type != zipfile.ZIP_DEFLATED:
        raise ValueError(name)
    with archive.open(member) as file:
        return file.read(LARGEST_MEMBER)
