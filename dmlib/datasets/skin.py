"""The real pixels behind the simulated ones: the only data set that needs a download."""

import hashlib
import os
import zipfile
import zlib
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from dmlib.text.messages import message

URL = "https://archive.ics.uci.edu/static/public/229/skin+segmentation.zip"
MEMBER = "Skin_NonSkin.txt"
SHA256 = (
    "e30c0a845385dcc95a45c45ed263465674a49638e98ef740afd520769c7714a4"  # of the member, not of the archive
)
MOST_BYTES = 4_000_000  # a little more than the member has
PATIENCE = 30  # seconds of silence from the server


def _is_the_published_file(content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == SHA256


def _download(url: str, target: Path) -> None:
    """Unpack the archive's one table to ``target``, which appears only once it is whole and checked."""
    import pooch

    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent) as scratch:
        archive, table = Path(scratch, "skin.zip"), Path(scratch, MEMBER)
        pooch.HTTPDownloader(timeout=PATIENCE)(url, str(archive), None)
        with zipfile.ZipFile(archive) as zipped, zipped.open(MEMBER) as member:
            content = member.read(MOST_BYTES)
        if not _is_the_published_file(content):
            raise ValueError(message("The file's checksum is not that of the published file."))
        table.write_bytes(content)
        table.replace(target)


def fetch_skin(folder: str | os.PathLike[str] | None = None, *, url: str = URL) -> pd.DataFrame:
    """The 245057 real pixels of the UCI Skin Segmentation set, with the columns of :func:`pixels`.

    The set is by Rajen Bhatt and Abhinav Dhall, doi:10.24432/C5T30C. ``skin`` is "yes" for 50859 rows. The
    rows are sorted by class, and many colours occur more than once.

    The first call downloads it from ``url`` into ``folder``, by default your user's cache folder, and later
    calls need no network. If the download fails, an ``OSError`` says where to put the file by hand. A file
    whose checksum differs from the published one is never used.
    """
    import pooch

    path = Path(pooch.os_cache("dmlib") if folder is None else folder).expanduser().absolute() / MEMBER
    if not path.exists():
        try:
            _download(url, path)
        except (OSError, ValueError, KeyError, zipfile.BadZipFile, zlib.error) as error:
            raise OSError(
                message(
                    "Could not download the skin pixels: {error}\nTo do it by hand, get {url} on any computer, "
                    "unzip it, and save {member} as\n{path}\nMeanwhile, datasets.pixels() needs no network.",
                    error=error,
                    url=url,
                    member=MEMBER,
                    path=path,
                )
            ) from None
    content = path.read_bytes()
    if not _is_the_published_file(content):
        raise ValueError(
            message(
                "{path} is damaged or was edited: its checksum is wrong. Delete it and try again.", path=path
            )
        )
    table = pd.read_csv(BytesIO(content), sep="\t", names=["B", "G", "R", "skin"])
    return table.assign(skin=table["skin"].map({1: "yes", 2: "no"}))
