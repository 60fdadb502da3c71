"""The values of an mx3 script, for a first study file."""

import re
from pathlib import Path

from simscout.adapters.draft import Candidate, Draft
from simscout.adapters.input_files import InputFiles, read_source
from simscout.adapters.mumax3.script import Script

_MESH = re.compile(r"\bset(?:gridsize|cellsize|mesh|pbc)\s*\((.*)")
_SOLVER = re.compile(r"m(?:ax|in)dt|maxerr|fixdt|edgesmooth|minimizer\w+|relaxtorquethreshold")


def draft_script(path: Path, files: InputFiles) -> Draft:
    script = Script(read_source(path).removeprefix("\N{BYTE ORDER MARK}"))
    mesh = re.findall(r"\w+", " ".join(_MESH.findall(script.uncommented.lower())))
    candidates = [Candidate(name, None) for name in sorted(script.fields)]
    for name, (first, *later) in script.assignments.items():
        can_vary = script.names.count(name) > 1 if first.declares else not later
        if can_vary and isinstance(first.value, float) and name not in (*script.fields, "t"):
            doubt = "the mesh" if name in mesh else "the solver's" * bool(_SOLVER.fullmatch(name))
            is_count = first.declares and first.written.isdecimal()
            candidates.append(Candidate(name, first.value, doubt=doubt, is_count=is_count))
    return Draft(candidates, likely_metrics=("mx", "my", "mz"))
