"""Each user's limits on studies, stored bytes and proposer time. What has no owner has none."""

import time
from dataclasses import dataclass

from simscout.problem.errors import ConflictError
from simscout.problem.run_files import file_size
from simscout.server.names import owner_of
from simscout.server.scheduling.pool import Pool
from simscout.server.store import users
from simscout.server.store.records import UserRecord
from simscout.server.store.store import Store
from simscout.server.studies.study import Study

_CACHE_SECONDS = 5
"""How long it takes a server to notice another's changes to a user's limits or usage."""
_ROW_BYTES = 200
_PARAMETER_BYTES = 30


@dataclass
class _Account:
    user: UserRecord
    studies: int
    stored_bytes: int
    read_at: float


class Quotas:
    def __init__(self, store: Store, pool: Pool) -> None:
        self._store = store
        self._pool = pool
        self._accounts: dict[str, _Account] = {}

    def refresh(self, owner: str, max_age: float = _CACHE_SECONDS) -> _Account:
        account, now = self._accounts.get(owner), time.monotonic()
        if account is None or now - account.read_at >= max_age:
            # A study that was copied from another store may belong to no user of this one.
            user = users.find(self._store, owner) or UserRecord(owner)
            account = self._accounts[owner] = _Account(user, *users.usage(self._store, owner), now)
            self._pool.shares.set_limit(owner, user.max_proposer_seconds)
        return account

    def check_new_study(self, key: str) -> None:
        if owner := owner_of(key):
            account = self.refresh(owner, max_age=0)
            if 0 < account.user.max_studies <= account.studies:
                noun = "study" if account.studies == 1 else "studies"
                raise ConflictError(
                    f"{owner} has {account.studies:,} {noun}, and may have "
                    f"{account.user.max_studies:,}. Delete one, or ask an admin to raise the "
                    "limit with `simscout user limit`."
                )
            self.check_room(key)

    def check_room(self, key: str, size: int = 1) -> None:
        """Raise unless the study's owner may store that many more bytes."""
        if not (owner := owner_of(key)):
            return
        for max_age in _CACHE_SECONDS, 0:  # a refusal rests on what is stored now
            account = self.refresh(owner, max_age)
            if not 0 < account.user.max_bytes < account.stored_bytes + size:
                return
        excess = f"{file_size(size)} more would pass" if size > 1 else "have reached"
        raise ConflictError(
            f"storage: the results and files of {owner} take {file_size(account.stored_bytes)}, "
            f"and {excess} the limit of "
            f"{file_size(account.user.max_bytes)}. Delete a study, or ask an admin to raise the "
            "limit with `simscout user limit`."
        )

    def add_file(self, study: Study, size: int) -> None:
        if account := self._accounts.get(owner_of(study.name)):
            account.stored_bytes += size

    def add_results(self, study: Study, size: int) -> None:
        """Call it within the transaction that stores them."""
        if size and owner_of(study.name):
            study.add_result_bytes(size)
            self.add_file(study, size)


def row_bytes(study: Study) -> int:
    """About what a trial or a run takes in the store, before its metrics and its log."""
    return _ROW_BYTES + _PARAMETER_BYTES * len(study.problem.axes)
