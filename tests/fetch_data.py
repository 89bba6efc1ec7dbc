"""`make data`: fetches the public data that tests read, as far as it has an address, into CTXVIZ_TEST_DATA."""

import sys
import zipfile
from pathlib import PurePosixPath

from ctxviz.data.catalogue import CATALOGUE
from ctxviz.runtime.downloads import fetch
from ctxviz.runtime.errors import CtxvizError
from tests.support import data_folder

# By catalogue name, the subfolder that its files go in.
FOLDERS = {"cpws": "cpws", "ud-ewt": "ud-ewt", "uner-ewt": "uner-ewt", "semcor": "", "wordnet": "", "wic": "wic"}
# By archive, the files that tests read out of it.
UNPACKED = {"wic/WiC_dataset.zip": ("dev.data.txt", "dev.gold.txt")}


def downloads():
    """Each file's place in the folder, its address and its checksum."""
    for name, folder in FOLDERS.items():
        for file, checksum in CATALOGUE[name].checksums.items():
            yield PurePosixPath(folder, file), CATALOGUE[name].address + file, checksum


def can_fetch(name):
    places = [place for place, _, _ in downloads()]
    places += [PurePosixPath(archive).with_name(file) for archive, files in UNPACKED.items() for file in files]
    return any(place.is_relative_to(name) for place in places)


def fetch_all(folder):
    """Gives a message for each file that could not be had; the others are fetched all the same."""
    problems = []
    for place, address, checksum in downloads():
        members = UNPACKED.get(str(place), ())
        if members and all((folder / place).with_name(member).exists() for member in members):
            continue
        try:
            path = fetch(address, folder / place, sha256=checksum)
        except CtxvizError as error:
            problems.append(str(error))
            continue
        if members:
            with zipfile.ZipFile(path) as archive:
                inside = {PurePosixPath(name).name: name for name in archive.namelist()}
                for member in members:
                    path.with_name(member).write_bytes(archive.read(inside[member]))
            path.unlink()
    return problems


if __name__ == "__main__":
    failed = fetch_all(data_folder())
    print(*failed, f"The test data is in {data_folder()}.", sep="\n")
    sys.exit(bool(failed))
