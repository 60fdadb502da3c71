"""simscout list"""

import argparse
import json

from simscout.cli.shared import options
from simscout.cli.shared.summary import Summary
from simscout.cli.shared.terminal import present
from simscout.cli.shared.wording import columns, headline


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_place(parser)
    options.add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    with options.reader(arguments) as client:
        studies = client.studies()
    if arguments.json:
        summaries = [Summary(p, None, p.estimates.get("error")).as_json() for p in studies]
        print(json.dumps({"studies": summaries}))
    else:
        rows = [(p.name, p.state, headline(p, with_design=False)) for p in studies]
        present(*columns(rows, indent="") or ["There are no studies."])
    return 0
