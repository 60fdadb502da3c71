"""`run` claims nothing for a corner or a design that the simulator did not simulate."""

import pytest

STUDY = """
budget = 3
seed = 1
method = "sobol"
require = "gain >= 0"
parameters.x = { low = 1, high = 2 }
corner_axes = { vdd = [1.5, 2.5], temp = [27, 125] }
"""
NETLIST = """divider
.param x=1 vdd=1 fixed=1
v1 in 0 {vdd}
r1 in out %s
r2 out 0 1k
.control
op
let %s = v(out)
print %s
.endc
.end
"""


def with_command(shell, words, formula):
    shell.write("sim.sh", f'awk "BEGIN {{ print \\"gain = \\" {formula} }}"\n')
    shell.write("s.toml", STUDY + f'[simulator]\nkind = "command"\ncommand = "sh sim.sh {words}"\n')


@pytest.mark.parametrize(
    ("words", "formula", "name"),
    [("{{x}} {{vdd}}", "$1 * $2", "temp"), ("{{x}} {{vdd}} {{temp}}", "$1", "vdd")],
)
def test_a_command_that_ignores_a_corners_input_is_refused(shell, words, formula, name):
    with_command(shell, words, formula)
    ran = shell.run("run", "s.toml", status=2)
    assert f'different values of "{name}" gave exactly the same metrics' in ran.stderr
    assert "every requirement is met" not in ran.stdout
    assert shell.json("run", "s.toml", "--keep-results")["feasible"]


@pytest.mark.parametrize(
    ("words", "formula"),
    [
        ("{{x}} {{vdd}} {{temp}}", "$1 * $2"),
        ("{{x}} {{vdd}}", "$1 * $2 * $(grep -cE '125[,}]' parameters.json) + $2"),
    ],
)
def test_an_input_that_is_handed_on_or_has_an_effect_is_accepted(shell, words, formula):
    with_command(shell, words, formula)
    assert shell.json("run", "s.toml")["feasible"]


def with_benches(shell, resistance):
    shell.write("a.cir", NETLIST % ("{1k*x}", "gain", "gain"))
    shell.write("b.cir", NETLIST % (resistance, "level", "level"))
    benches = 'benches = { a = { file = "a.cir" }, b = { file = "b.cir" } }\n'
    shell.write("s.toml", STUDY + benches + 'simulator.kind = "ngspice"\n')


def test_a_bench_that_copies_a_card_with_a_number_for_a_parameter_is_refused(shell):
    with_benches(shell, "1.5k")
    complaint = shell.run("run", "s.toml", status=2).stderr
    assert 'benches.b: b.cir, line 4 has a number where "x" stands in a.cir, line 4' in complaint


def test_a_bench_may_leave_out_a_parameter_and_run_says_so(shell):
    with_benches(shell, "{1k*fixed}")
    assert "The bench b does not use x." in shell.run("run", "s.toml").stderr


def test_a_template_that_copies_a_line_with_a_number_for_a_parameter_is_refused(shell):
    shell.write("a.in", "gain = {{x}}\nwidth = {{x}}\n")
    shell.write("b.in", "level = 1\nwidth = 1.5\n")
    benches = "".join(f'benches.{x} = {{ command = "cat", stdin = "{x}.in" }}\n' for x in "ab")
    shell.write("s.toml", STUDY + benches + 'simulator.kind = "command"\n')
    assert 'b.in, line 2 has a number where "x"' in shell.run("run", "s.toml", status=2).stderr
