"""Install the programs that only conda-forge has into .tools, with no need for conda itself."""

import asyncio
from pathlib import Path

import rattler

PROGRAMS = ["oommf ==2.1a0", "buf ==1.66.0", "grpcurl ==1.9.3"]


async def install() -> None:
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], PROGRAMS, virtual_packages=machine)
    await rattler.install(
        records, Path(__file__).resolve().parent.parent / ".tools", show_progress=False
    )


asyncio.run(install())
