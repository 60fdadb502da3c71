"""What a .spiceinit changes in how ngspice reads a netlist."""

import os
import re
from pathlib import Path

from simscout.adapters.input_files import read_source


class StartUp:
    def __init__(self, folder: Path) -> None:
        """`folder` is the netlist's. ngspice reads only the first such file that it finds."""
        places = folder, Path(os.environ.get("SPICE_USERINIT_DIR", folder)), Path.home()
        files = (place / name for place in places for name in (".spiceinit", "spice.rc"))
        file = next(filter(Path.is_file, files), None)
        text = os.path.expandvars(read_source(file)) if file else ""
        self.own_file = file if file and file.parent == folder else None
        """The file, if it belongs to the netlist and not to the machine."""
        self.source_path = [
            folder / Path(name.strip('"')).expanduser()
            for listed in re.findall(r"^\s*set(?:cs)?\s+sourcepath\s*=\s*\((.*)\)", text, re.M)
            for name in listed.split()
        ]
        """Further folders in which to look for includes."""
        self.is_pspice = bool(re.search(r'^\s*set\s+ngbehavior\s*=\s*"?\w*ps', text, re.M | re.I))
