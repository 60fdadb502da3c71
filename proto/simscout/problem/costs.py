"""What a study's runs have cost, and where."""

from simscout.problem.progress import Progress
from simscout.problem.run_plan import RunPlan
from simscout.problem.trial import Run, RunKey, TrialState


def runs_spent(plan: RunPlan, run: Run) -> int:
    """0 until it has a result. A mean that a client told stands for all the replicates."""
    if run.state not in (TrialState.MEASURED, TrialState.FAILED):
        return 0
    return 1 if run.replicate else plan.replicates


def cost_of(plan: RunPlan, run: Run) -> float:
    count = runs_spent(plan, run)
    return count * plan.cost(run.key) if count else 0.0


def costs_differ(plan: RunPlan) -> bool:
    return len({plan.cost(RunKey(b, "", f)) for b in plan.benches for f in plan.fidelities}) > 1


def has_own_run_count(progress: Progress) -> bool:
    """Whether the number of runs says something that the number of trials does not."""
    problem = progress.problem
    return problem.plan.has_choice or problem.plan.replicates > 1 or "max_runs" in problem.table


def show_cost(cost: float) -> str:
    return f"{cost:,.0f}" if cost >= 1000 else f"{cost:.4g}"


def cost_table(progress: Progress) -> list[list[str]]:
    """A header, and a row for each bench and fidelity; nothing if there is only one."""
    plan, costs, total = progress.problem.plan, progress.costs, progress.cost
    if len(plan.benches) * len(plan.fidelities) == 1 or not total:
        return []
    named = {"bench": "" not in plan.benches, "fidelity": "" not in plan.fidelities}
    rows = [[*(name for name in named if named[name]), "runs", "each", "cost", "share"]]
    for bench in plan.benches:
        for fidelity in plan.fidelities:
            cost = costs.get((bench, fidelity), 0)
            rows.append(
                [
                    *filter(None, (bench, fidelity)),
                    f"{progress.run_counts.get((bench, fidelity), 0):,}",
                    show_cost(plan.cost(RunKey(bench, "", fidelity))),
                    show_cost(cost),
                    f"{cost / total:.1%}",
                ]
            )
    return rows
