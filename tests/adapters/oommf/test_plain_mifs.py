"""MIFs that declare no Parameter, and measurements of their tables."""

import math
from pathlib import Path

import pytest
from pytest import approx

from simscout.adapters.oommf.mif import read_declarations, with_defaults

MIF = Path(__file__).with_name("spin.mif").read_text()
OOMMF = {"kind": "oommf", "file": "spin.mif"}


def test_set_variables_and_numbers_in_specify_blocks_have_names():
    text = """
        set A [expr {1.5}]
        set twice 1; set twice 2
        proc f {} { set inner 3 }
        Specify Oxs_Exchange:ex {
          comment "after 2 tries" A 4
        }
        Specify Oxs_FixedZeeman [subst {
          field { 0 -5e3 0 }
          Ms { 6 }
        }]
    """
    values = {found.name: found.value for found in read_declarations(text)}
    assert values == {"A": 1.5, "ex_A": 4, "field_x": 0, "field_y": -5e3, "field_z": 0, "Ms": 6}
    changed = text.replace("[expr {1.5}]", "7").replace("-5e3", "8").replace("6", "9")
    assert with_defaults(text, {"A": 7, "field_y": 8, "Ms": 9}) == changed


def test_they_vary_and_the_table_is_measured(bench):
    plain = MIF.replace("Parameter H", "set H").replace("Stage 1", "Step 1")
    bench.write("spin.mif", plain.replace("2.211e5}", "2.211e5 max_timestep 1e-12}"))
    outputs = {"quarter": {"measure": "crossing", "of": "mx"}}
    metrics = bench.open("h field_z", **OOMMF, outputs=outputs).run(h=5e4, field_z=4e4).metrics
    assert metrics["quarter"] == approx(math.pi / 2 / (2.211e5 * 9e4), rel=1e-4)
    assert metrics["my"] == approx(math.sin(2.211e5 * 9e4 * 1e-10), rel=1e-4)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('start ""', "start relaxed.omf", "needs the file relaxed.omf"),
        ("Oxs_FixedZeeman:off", "Lab_Strain:off", "has no class Lab_Strain"),
        (":off {field", ":off\n{field", "a Specify command lacks its block"),
    ],
)
def test_a_mif_that_cannot_load_names_the_obstacle(bench, old, new, message):
    bench.write("spin.mif", MIF.replace(old, new))
    assert message in bench.open("h", **OOMMF).run(h=1).reason
