"""Install conda-forge's builds into a folder: `python -m nightdesk.servers.install FOLDER SPEC...`.

It runs as a process of its own, so that the installer's threads and memory never outlive the installation.
"""

import asyncio
import os
import sys

import rattler


async def install(folder: str, specs: list[str]) -> None:
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, target_prefix=folder, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(sys.argv[1], sys.argv[2:]))
    os._exit(0)  # on a busy machine, rattler's threads can crash Python as it shuts down
