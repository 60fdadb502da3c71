"""The store's tokens. It holds their digests, never the tokens themselves."""

import msgspec
import sqlalchemy as sa

from simscout.server.store.records import TokenRecord
from simscout.server.store.store import Store
from simscout.server.store.tables import tokens

_BY_DIGEST = tokens.select().filter_by(digest=sa.bindparam("digest"))


def listed(store: Store) -> list[TokenRecord]:
    return sorted(store.read(TokenRecord, tokens.select()), key=lambda token: token.name)


def find(store: Store, digest: str) -> TokenRecord | None:
    return next(iter(store.read(TokenRecord, _BY_DIGEST, {"digest": digest})), None)


def add(store: Store, token: TokenRecord) -> None:
    """Not by `save`, which would replace one that another server has just given that name."""
    store.change(tokens.insert().values(msgspec.structs.asdict(token)))


def remove(store: Store, name: str) -> None:
    store.change(tokens.delete().filter_by(name=name))
