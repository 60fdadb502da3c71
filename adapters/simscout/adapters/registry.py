"""The kinds of simulator. A new one is a subclass of `Adapter` and a line here."""

import pkgutil
from pathlib import Path

from simscout.adapters.adapter import Adapter
from simscout.adapters.bench_tables import BenchStudy
from simscout.adapters.benches import Benches
from simscout.adapters.draft import Draft
from simscout.adapters.input_files import InputFiles
from simscout.problem.errors import SpecError, choices
from simscout.problem.study_file import StudyFile

KINDS = {
    "command": "simscout.adapters.command.program:Program",
    "fmu": "simscout.adapters.fmu.simulator:Fmu",
    "mumax3": "simscout.adapters.mumax3.simulator:Mumax3",
    "ngspice": "simscout.adapters.ngspice.simulator:Ngspice",
    "oommf": "simscout.adapters.oommf.simulator:Oommf",
    "python": "simscout.adapters.python.function:Function",
    "umbridge": "simscout.adapters.umbridge.simulator:Umbridge",
}
DRAFTS = {
    "fmu": "simscout.adapters.fmu.model:draft_fmu",
    "mumax3": "simscout.adapters.mumax3.script:draft_script",
    "ngspice": "simscout.adapters.ngspice.drafting:draft_netlist",
    "oommf": "simscout.adapters.oommf.mif:draft_mif",
}
_SUFFIXES = {
    "fmu": ".fmu",
    "mumax3": ".mx3",
    "ngspice": ".cir .sp .spi .spice .net .ckt .deck .ngspice .asc .sch .kicad_sch",
    "oommf": ".mif .mif2",
}


def open_simulator(study: StudyFile) -> Benches:
    """Check each bench's table against the files that it names, without running anything."""
    return Benches(study, _open_adapter)


def _open_adapter(study: BenchStudy) -> Adapter:
    if not study.simulator:
        raise SpecError(
            "simulator: the study names no simulator. Add a [simulator] table, with lines such as "
            'kind = "ngspice" and file = "amp.cir".'
        )
    kind = study.simulator.get("kind")
    if str(kind).lower() not in KINDS:
        cause = "add this key" if kind is None else f'"{kind}" is unknown'
        raise SpecError(f"simulator.kind: {cause}. {choices(str(kind or ''), KINDS)}")
    adapter: Adapter = pkgutil.resolve_name(KINDS[str(kind).lower()])(study)
    return adapter


def kind_of_file(path: Path) -> str:
    for kind, suffixes in _SUFFIXES.items():
        if path.suffix.lower() in suffixes.split():
            return kind
    raise SpecError(
        f"{path}: its ending does not say which simulator reads it. Give --kind "
        f'{", ".join(DRAFTS)}. For another program, write a study with kind = "command".'
    )


def draft_study(kind: str, path: Path, program: str | None = None) -> Draft:
    files = InputFiles(path.parent)
    # Only a netlist's meaning depends on the simulator's version.
    options = {"program": program} if program and kind == "ngspice" else {}
    read = pkgutil.resolve_name(DRAFTS[kind])
    draft: Draft = read(files.add(path.name, "simulator.file"), files, **options)
    return draft
