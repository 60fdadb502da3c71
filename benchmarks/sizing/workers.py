"""Rounds to the first feasible design with 8 workers, against 1 worker."""

from statistics import median

from benchmarks.sizing.cases import CASES, CIRCUITS
from benchmarks.sizing.runs import BUDGET
from benchmarks.sizing.studies import parser_for, print_ratios, rounds_to_feasible, study

_BUDGETS = {1: BUDGET, 8: 400}


def main(words: list[str] | None = None) -> None:
    arguments = parser_for(__doc__, 10, CIRCUITS).parse_args(words)
    rows = {}
    for case in map(CASES.get, arguments.problems):
        with case.simulator() as simulate:
            rows[case.name] = [
                median(
                    rounds_to_feasible(study(case, seed, budget), simulate, workers)
                    for seed in range(1, arguments.seeds + 1)
                )
                for workers, budget in _BUDGETS.items()
            ]
    print_ratios(["Median rounds", "1 worker", "8 workers"], rows)


if __name__ == "__main__":
    main()
