"""The keys under which users' studies, case bases and tokens are stored.

A key is the owner's name, a separator and the name. What has no owner, such as a released study,
has its name as its key. The separator is not printable, so no name holds it, and a released study
called "alice/opamp" cannot collide with alice's "opamp". People see it as "/".
"""

import re

from simscout.problem.errors import SpecError

_SEPARATOR = "\x1f"
_USER = re.compile(r"\w[\w.@-]{0,63}")


def key_for(owner: str, name: str) -> str:
    return f"{owner}{_SEPARATOR}{name}" if owner else name


def owner_of(key: str) -> str:
    return key.rpartition(_SEPARATOR)[0]


def name_of(key: str) -> str:
    return key.rpartition(_SEPARATOR)[2]


def shown(text: str, user: str = "") -> str:
    """A key, or a text with keys in it, as that user reads it: their own have no prefix."""
    if user and _SEPARATOR in text:
        text = re.sub(rf"(?<![\w.@-]){re.escape(user)}{_SEPARATOR}", "", text)
    return text.replace(_SEPARATOR, "/")


def check_user_name(name: str, key: str) -> str:
    if not _USER.fullmatch(name):
        raise SpecError(
            f"{key}: a user's name has 1 to 64 letters, digits and signs of `_.@-`, and starts "
            'with a letter or a digit: "alice".'
        )
    return name
