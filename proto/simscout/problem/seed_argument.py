"""How a run's seed reaches a Python function that has an argument named `seed`."""

import inspect


def seed_keyword(argument: inspect.Parameter, seed: int, replace: bool) -> dict[str, int]:
    """A default other than None is the user's own seed, which stays unless `replace`."""
    if argument.kind not in (argument.POSITIONAL_OR_KEYWORD, argument.KEYWORD_ONLY):
        return {}
    if argument.default is argument.empty:
        return {argument.name: seed or 1}
    return {argument.name: seed} if seed and (replace or argument.default is None) else {}
