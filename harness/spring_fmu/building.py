"""Builds a real FMU from the sources beside this file, with the system's C compiler."""

import re
import subprocess
import tempfile
import zipfile
from pathlib import Path

import fmpy

SOURCES, HEADERS = Path(__file__).parent, Path(fmpy.__file__).with_name("c-code")


def build_spring(target: Path) -> Path:
    declared = re.findall(r"#define fmi2(\w+) +fmi2Full", (HEADERS / "fmi2Functions.h").read_text())
    with tempfile.TemporaryDirectory() as folder:
        # The functions that spring.c leaves out have nothing to do.
        rest, library = Path(folder, "rest.c"), Path(folder, f"spring{fmpy.sharedLibraryExtension}")
        rest.write_text(
            "".join(f"__attribute__((weak)) int fmi2{x}() {{ return 0; }}\n" for x in declared)
        )
        options = "-shared", "-fPIC", "-O1", f"-I{HEADERS}", "-o", library
        subprocess.run(["cc", *options, SOURCES / "spring.c", rest], check=True)
        with zipfile.ZipFile(target, "w") as archive:
            archive.write(SOURCES / "modelDescription.xml", "modelDescription.xml")
            archive.write(library, f"binaries/{fmpy.platform}/{library.name}")
    return target
