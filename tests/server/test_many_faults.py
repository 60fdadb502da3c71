"""The short form of benchmarks/service/faults.py: one fault of each kind."""

from benchmarks.service import faults
from benchmarks.service.bench import TOKEN


def test_no_fault_loses_a_result_or_a_trial(place, shell, request):
    postgres = request.getfixturevalue("postgres") if isinstance(place, str) else None
    shell.environment["SIMSCOUT_TOKEN"] = TOKEN
    figures = faults.run(shell, place, postgres, 500, dict.fromkeys(faults.FULL, 1), seed=1)
    assert figures["trials"]["measured"] == 500
    assert figures["kept results delivered after a restart"]
