"""The server's log: events with named fields, as text or as a JSON object on each line."""

import datetime
import json
import logging
import re
from typing import Any

from simscout.server.names import shown

_logger = logging.getLogger("simscout.server")


def log(event: str, level: int = logging.INFO, /, **fields: Any) -> None:
    """An embedded server shows only warnings, and only their `event`."""
    fields = {key: shown(x) if isinstance(x, str) else x for key, x in fields.items()}
    _logger.log(level, "%s", shown(event), extra={"fields": fields})


def start_logging(as_json: bool, level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_LineFormatter(as_json))
    logging.basicConfig(handlers=[handler], force=True)
    _logger.setLevel(level.upper())


class _LineFormatter(logging.Formatter):
    """Writes each event as one line, even if its fields hold line breaks."""

    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        moment = datetime.datetime.fromtimestamp(record.created, datetime.UTC)
        entry = {
            "time": moment.isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        if self._as_json:
            return json.dumps(entry)
        return " ".join(f"{key}={_quote_if_needed(value)}" for key, value in entry.items())


def _quote_if_needed(value: object) -> str:
    return str(value) if re.fullmatch(r"[\w.:+/-]+", str(value)) else json.dumps(str(value))
