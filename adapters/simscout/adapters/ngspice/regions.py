"""The operating region of each MOSFET, from what ngspice shows of the operating point."""

import re
from collections import Counter

from simscout.problem.trial import Value
from simscout.problem.units import read_float

_START, _END = "simscout-regions-follow", "simscout-regions-ended"
# Without altshow, ngspice cuts long names short. BSIM models have vth, and levels 1 to 3 von.
SHOW_REGIONS = [
    f"echo {_START}",
    "set altshow",
    "show m : vgs vds vth von vdsat",
    "unset altshow",
    f"echo {_END} $sim_status",
]
_REGIONS = "saturation", "linear", "cutoff"
_SHOWN = re.compile(rf"^{_START}$(.*?)^{_END} *(\S*)$", re.MULTILINE | re.DOTALL)
_DEVICE = re.compile(r"^(\S+):\n((?:.*[^:\n]\n)+)", re.MULTILINE)


def take_regions(stdout: str) -> tuple[str, dict[str, Value | None]]:
    """The transcript without the devices, and their metrics at the first operating point."""
    counts = {region: f"mos_{region}" for region in _REGIONS}
    shown = _SHOWN.search(stdout)
    rest = _SHOWN.sub("", stdout)
    if not shown or shown[2] != "0":
        return rest, dict.fromkeys(["mos_count", *counts.values()])
    regions = {
        "region_" + re.sub(r"\W", "_", name.removeprefix("m.")): _region(lines)
        for name, lines in sorted(_DEVICE.findall(shown[1]))
    }
    found = Counter(regions.values())
    totals = {metric: None if found[None] else found[region] for region, metric in counts.items()}
    return rest, {"mos_count": len(regions), **totals, **regions}


def _region(lines: str) -> str | None:
    volts = {
        name: read_float(text) for name, text in re.findall(r"(v\w+) +(\S+)$", lines, re.MULTILINE)
    }
    vgs, vds, vth, von, vdsat = (volts.get(name) for name in ("vgs", "vds", "vth", "von", "vdsat"))
    if vgs is None or vds is None or vdsat is None:
        return None
    if vth is None and von is not None:  # von and vdsat are negative for a PMOS; the others are not
        vth = -von if vdsat < 0 else von
    if vth is None:
        return None
    # With vds below 0, the drain acts as the source.
    if vgs - min(vds, 0) < vth or not vdsat:
        return "cutoff"
    return "saturation" if abs(vds) >= abs(vdsat) else "linear"
