import os
from pathlib import Path
from typing import Annotated

import typer

from footpath.commands import options
from footpath.config import load_settings
from recommender.errors import FootpathError
from recommender.files.writing import replacing

File = Annotated[Path, typer.Argument(metavar="FILE")]


def backup(file: File, data: options.Data = None, redis: options.Redis = None) -> None:
    """Write the whole store to one file. Footpath may go on serving meanwhile."""
    from footpath.storage import open_store
    from recommender.store.redis.backup import write_backup

    with open_store(load_settings(data=data, redis=redis)) as store:
        if not (names := store.site_names()):
            raise FootpathError("The store is empty, so nothing was written. Check --data or --redis.")
        try:
            # An earlier backup of this name stays until the new one is whole.
            with replacing(file) as partial:
                write_backup(store, partial)
                partial.flush()
                os.fsync(partial.fileno())
        except OSError as error:
            raise FootpathError(f"Cannot write {file} ({error.strerror}). Choose another place.") from None
    print(f"Saved {', '.join(names)} to {file}.")


def restore(file: File, data: options.Data = None, redis: options.Redis = None) -> None:
    """Fill an empty store from a backup."""
    from footpath.storage import open_store
    from recommender.store.redis import backup

    with open_store(load_settings(data=data, redis=redis)) as store:
        backup.restore(store, file)
        print(f"Restored {', '.join(store.site_names())}. `footpath serve` or `footpath train` fits the models again.")
