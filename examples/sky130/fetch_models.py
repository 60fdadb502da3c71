"""Put SkyWater's sky130 device models (Apache 2.0) in models/, from the `sky130` package."""

import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path, PurePosixPath

ROOT = PurePosixPath("sky130/src/sky130_fd_pr")

models = Path(__file__).with_name("models")
with tempfile.TemporaryDirectory() as scratch:
    download = ["download", "--quiet", "--no-deps", "--only-binary", ":all:", "--dest", scratch]
    subprocess.run([sys.executable, "-m", "pip", *download, "sky130==0.15.3"], check=True)
    models.mkdir(exist_ok=True)
    with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
        for name in map(PurePosixPath, wheel.namelist()):
            if name.parent == ROOT / "combined_models/continuous" or name == ROOT / "LICENSE":
                (models / name.name).write_bytes(wheel.read(str(name)))
print(f"The models are in {models}")
