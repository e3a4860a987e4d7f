"""Every erasure is first written down, so that a crash or an outage only delays it."""

import sqlalchemy as sa

from octavo.service.state.database import Database
from octavo.service.state.storage import Storage
from octavo.service.state.tables import GRAVES

_BATCH = 200


class Graves:
    def __init__(self, database: Database, storage: Storage) -> None:
        self._database, self._storage = database, storage

    def mark(self, db: sa.Connection, folder: str, seconds: float) -> None:
        db.execute(self._database.upsert(GRAVES, folder=folder, due_at=self._database.now + seconds))

    def reprieve(self, db: sa.Connection, *folders: str) -> None:
        db.execute(GRAVES.delete().where(GRAVES.c.folder.in_(folders)))

    def mark_now(self, folder: str, seconds: float) -> None:
        """Call this before the first write to a folder, in case nothing ever comes to own it."""
        with self._database.write() as db:
            self.mark(db, folder, seconds)

    def erase_due(self) -> bool:
        """Whether more may be due."""
        due = self._database.read(sa.select(GRAVES).where(GRAVES.c.due_at <= self._database.now).limit(_BATCH))
        for folder, due_at in due:
            self._storage.erase(folder)
            with self._database.write() as db:
                db.execute(GRAVES.delete().where(GRAVES.c.folder == folder, GRAVES.c.due_at == due_at))
        return len(due) == _BATCH
