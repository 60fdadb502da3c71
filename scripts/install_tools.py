"""Install programs from conda-forge, with no need for conda itself.

Usage: install_tools.py FOLDER PACKAGE...
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(folder: Path, packages: list[str]) -> None:
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=machine)
    await rattler.install(records, folder, show_progress=False)


asyncio.run(install(Path(sys.argv[1]).resolve(), sys.argv[2:]))
# rattler's threads outlive the call, and can crash an interpreter that is shutting down.
os._exit(0)
