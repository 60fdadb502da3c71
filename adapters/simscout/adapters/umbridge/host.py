"""The child process that calls a UM-Bridge server. Its client has no timeout, so it is killed."""

import itertools
import json
import os
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import requests
import umbridge

from simscout.adapters.processes.serving import Message, serve


def load() -> Callable[[Any], Message]:
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    if direct != "*":  # which means every host only when it stands alone
        os.environ["no_proxy"] = ",".join(filter(None, [direct, "localhost,127.0.0.1,::1"]))
    return _answer


def _answer(request: Mapping[str, Any]) -> Message:
    url, config = request["url"], request["config"]
    try:
        names = umbridge.supported_models(url)
        name = request["model"] or (names[0] if len(names) == 1 else "")
        if name not in names:
            return {"models": names}
        model, sizes, output_sizes = _model(url, name, json.dumps(config))
    except requests.ConnectionError:
        return {"broken": "does not answer. Start it, or correct simulator.url"}
    except requests.exceptions.InvalidURL:  # whose text may quote a password
        return {"broken": "has no valid address. Correct simulator.url"}
    except Exception as error:
        return {
            "broken": f"is no UM-Bridge server of protocol 1.0, or refuses `config` ({error!r:.99})"
        }
    if not model.supports_evaluate():
        return {"broken": f'cannot evaluate "{name}". Name a model that it can'}
    reply = {"model": name, "input_sizes": sizes, "output_sizes": output_sizes}
    values = request["values"]
    if values is None or len(values) != sum(sizes):
        return reply
    rest = iter(values)
    return reply | _evaluate(model, [list(itertools.islice(rest, n)) for n in sizes], config)


@cache
def _model(url: str, name: str, config: str) -> tuple[Any, list[int], list[int]]:
    model, read = umbridge.HTTPModel(url, name), json.loads(config)
    return model, model.get_input_sizes(read), model.get_output_sizes(read)


def _evaluate(model: Any, vectors: list[list[float]], config: Mapping[str, Any]) -> Message:
    try:
        return {"output": model(vectors, config)}
    except requests.JSONDecodeError as error:
        # The Python server writes nan and inf as Python does, and a model's exception as text.
        text = re.sub(r"\binf\b", "Infinity", re.sub(r"\bnan\b", "NaN", error.doc))
        try:
            return {"output": json.loads(text)["output"]}
        except (ValueError, LookupError, TypeError):
            said = " ".join(error.doc.split())[:200]
            is_gateway = re.search(r"\b50[234]\b|Bad Gateway", said)
            return {"lost" if is_gateway else "failed": f'answered "{said}". See its own log'}
    except requests.RequestException:
        return {"lost": "broke the connection during the run"}
    except Exception as error:
        return {"failed": f"answered: {str(error).rstrip('.'):.300}"}


if __name__ == "__main__":
    serve(load)
