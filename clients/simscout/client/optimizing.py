"""`minimize` and `maximize`: a whole study of a Python function, in one call."""

import contextlib
import inspect
import logging
import math
import numbers
import os
import shutil
import tempfile
import threading
import traceback
import warnings
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simscout.client.client import Client, connect
from simscout.client.function_digest import function_digest
from simscout.client.leased import LeasedRun
from simscout.client.study import Study, StudyPausedError
from simscout.problem.assessment import agree, assess_trial
from simscout.problem.errors import ConflictError, NotFoundError, SimscoutError, SpecError
from simscout.problem.flattening import by_field, category_name, flatten
from simscout.problem.lists import with_checked_lists
from simscout.problem.numbers import parse_number
from simscout.problem.problem import Problem
from simscout.problem.progress import Progress
from simscout.problem.seed_argument import seed_keyword
from simscout.problem.spec_results import spec_results
from simscout.problem.study_file import read_study
from simscout.problem.tables import is_name
from simscout.problem.trial import Ending, Outcome, Point, Run, Trial, TrialState, Value, kind_of
from simscout.problem.wording import no_answer, objective_values, plural

if TYPE_CHECKING:
    import pandas

    from simscout.server.models.surrogate_file import Surrogate
    from simscout.server.report.notebook import Picture

logger = logging.getLogger("simscout")

_REFRESH_SECONDS = 0.2
_MAX_WARNINGS = 5
_TOLERANCE = 1e-6
_Metrics = dict[str, Value | None]
_Reach = Callable[[], AbstractContextManager[Client]]
_Objects = dict[str, dict[str, Any]]
"""For each parameter whose categories are not text, the object behind each category."""


class Result:
    """The best design of a study, or its nearest miss if none is `feasible`."""

    def __init__(
        self,
        study: Study,
        best: Trial,
        objects: _Objects,
        reach: _Reach,
        interrupted: bool,
    ) -> None:
        self.progress = progress = study.progress()
        self.parameters = progress.problem.relations.with_lists(
            _with_objects(best.parameters, objects)
        )
        self.metrics = best.metrics
        has_values = not any(map(math.isnan, assess_trial(progress.problem, best).costs))
        self.feasible, self.confirmed = best.feasible and has_values, best.confirmed and has_values
        self.interrupted = interrupted
        self.trials = study.trials()
        self.front = study.front() if len(progress.problem.objectives) > 1 else []
        self._reach = reach

    @contextlib.contextmanager
    def open(self) -> Iterator[Study]:
        """The stored study. No server or process stays running outside this block."""
        with self._reach() as client:
            yield client.open(self.progress.name)

    def plot(self, name: str = "progress") -> "Picture":
        with self.open() as study:
            return study.plot(name)

    def surrogate(self, metrics: Sequence[str] = ()) -> "Surrogate":
        with self.open() as study:
            return study.surrogate(metrics)

    def frame(self, details: bool = False, runs: bool = False) -> "pandas.DataFrame":
        with self.open() as study:
            return study.frame(details, runs)

    def __repr__(self) -> str:
        names = "parameters", "metrics", "feasible", *["interrupted"] * self.interrupted
        return f"Result({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"

    def _repr_html_(self) -> str | None:
        with contextlib.suppress(SimscoutError, ValueError), self.open() as study:
            return study._repr_html_()
        return None  # its client is closed, or its study is gone


def minimize(
    function: Callable[..., Any], parameters: Mapping[str, Any], budget: int = 100, **options: Any
) -> Result:
    """Find the parameters for which `function(**parameters)` is least, in `budget` trials.

    >>> minimize(lambda x, n: (x - 0.3) ** 2 + n, {"x": (0.0, 1.0), "n": (1, 8)}, 40).parameters

    The function returns a number, or metrics in a dict, a dataclass or a named tuple. A parameter
    is `(0.0, 1.0)`, `(1, 8)` for integers, `(1e-3, 1.0, "log")`, a list of choices, or a dict as
    in a study file.

    Options:
        objective: the metric or expression to optimise, or a list of them for a Pareto front.
        require: constraints, as in `["power <= 2", "x + y < 1"]`.
        store, name: where to keep the study, so that the same call resumes it.
        client: a connection to a shared server, in place of `store`.
        keep_results: declares that the stored results hold, although the function has changed.
        workers: how many threads call the function at once.
        progress: whether to show a progress bar.
        Any other is a key of a study file, such as `seed`, `method` or `corners`.

    An exception fails that trial. If the function never works, its exception is raised.
    Ctrl-C returns the best design so far, with `interrupted` set.
    """
    return _optimize("minimize", function, parameters, budget, **options)


def maximize(
    function: Callable[..., Any], parameters: Mapping[str, Any], budget: int = 100, **options: Any
) -> Result:
    """As `minimize`, for the greatest value."""
    return _optimize("maximize", function, parameters, budget, **options)


def _optimize(
    aim: str,
    function: Callable[..., Any],
    parameters: Mapping[str, Any],
    budget: int,
    *,
    objective: str | Sequence[str] | None = None,
    store: str | os.PathLike[str] | None = None,
    name: str | None = None,
    client: Client | None = None,
    keep_results: bool = False,
    workers: int = 1,
    progress: bool = True,
    **keys: Any,
) -> Result:
    if not callable(function) or not isinstance(parameters, Mapping):
        raise TypeError(f'Give a function and its ranges, as in {aim}(f, {{"x": (0.0, 1.0)}}).')
    if aim in keys:
        raise SpecError(f"{aim}: name what to {aim} with objective=.")
    if client and store:
        raise ValueError("Give a client or a store, not both.")
    if workers < 1:
        raise ValueError(f"workers: give 1 or more, not {workers}.")
    objects: _Objects = {}
    tables = {key: _parameter_table(key, given, objects) for key, given in parameters.items()}
    name = name or getattr(function, "__name__", type(function).__name__).strip("<>")
    table = keys | {"name": name, "budget": budget, "parameters": tables}
    problem = read_study(table | {aim: objective or []}).problem
    caller = _Caller(function, problem, objects)
    reach: _Reach = (lambda: contextlib.nullcontext(client)) if client else _Store(store).connect
    with reach() as connected:
        join = partial(
            connected.study,
            revise=True,
            keep_results=keep_results,
            fingerprint={"function": function_digest(function)},
        )
        is_stated = bool(objective or problem.fits)
        goal = objective or []
        if not is_stated:
            goal = _stored_objective(connected, name) or caller.number_name
        try:
            study = join(table | {aim: goal})
        except ConflictError as error:
            if "function changed" not in str(error):
                raise
            raise _another_function(name, "its code or constants differ") from None
        if not keep_results and (difference := caller.recheck(study)):
            raise _another_function(name, difference)
        for change in study.changes:
            logger.warning("%s was revised: %s", name, change)
        if not is_stated:
            caller.set_objective = lambda metric: join(table | {aim: metric})
        ending = _work(study, caller, workers, progress)
        return _conclude(study, caller, ending, reach)


class _Store:
    """The user's store, or a temporary one that lasts as long as its `Result`."""

    def __init__(self, path: str | os.PathLike[str] | None) -> None:
        if path is None:
            path = Path(tempfile.mkdtemp(prefix="simscout-study-"), "study.db")
            weakref.finalize(self, shutil.rmtree, path.parent, ignore_errors=True)
        # The working directory may change before the result is plotted.
        self._path = path if "://" in str(path) else Path(path).expanduser().absolute()

    def connect(self) -> Client:
        return connect(store=self._path)


def _another_function(name: str, evidence: str) -> ConflictError:
    return ConflictError(
        f'The stored study "{name}" has the results of another function, or of this one before '
        f"a change: {evidence}. Give another name=, or keep_results=True if they still hold."
    )


def _stored_objective(client: Client, name: str) -> list[str]:
    try:
        table = client.open(name).problem.table
    except NotFoundError:
        return []
    return [*table["minimize"], *table["maximize"]]


def _parameter_table(name: str, given: Any, objects: _Objects) -> Any:
    if isinstance(given, Mapping):
        return dict(given)
    if isinstance(given, range) and given:
        low, high = sorted([given[0], given[-1]])
        return {"low": low, "high": high, "step": abs(given.step)}
    if hasattr(given, "tolist"):
        given = given.tolist()
    if not isinstance(given, tuple | list) or not given:
        raise SpecError(
            f'parameters.{name}: expected (low, high), (low, high, "log") or a list of choices, '
            f"got {given!r}."
        )
    items = [x.item() if hasattr(x, "item") and _is_number(x) else x for x in given]
    is_range = all(_is_number(x) or _is_numeric_text(x) for x in items[:2]) and len(items) > 1
    if isinstance(given, tuple) and is_range:
        low, high, *rest = items
        if rest not in ([], ["log"]):
            raise SpecError(
                f'parameters.{name}: a tuple is (low, high) or (low, high, "log"). Give choices '
                'as a list, and a step as {"low": 0, "high": 10, "step": 2}.'
            )
        is_whole = isinstance(low, int) and isinstance(high, int)
        if is_whole and high - low == 1:
            raise SpecError(
                f"parameters.{name}: {given} could be a range or two integers. Write "
                f"({low}.0, {high}.0) for the range, or range({low}, {high + 1})."
            )
        return {"low": low, "high": high, "log": bool(rest)} | ({"step": 1} if is_whole else {})
    if all(map(_is_number, items)):
        if len(items) == 2:
            raise SpecError(
                f"parameters.{name}: {items} could be a range or two values. Write {tuple(items)} "
                f'for the range, or {{"values": {items}}}.'
            )
        return {"values": items}
    if all(map(_is_bounds, items)):
        raise SpecError(
            f"parameters.{name}: these pairs could be a vector's bounds, or choices. Write "
            f'{{"size": {len(items)}, "low": ..., "high": ...}} for a vector, or each choice as '
            "a list."
        )
    labels = {category_name(item): item for item in items}
    if not all(isinstance(item, str) for item in items):
        if len(labels) < len(items) or any(" at 0x" in label for label in labels):
            labels = {f"choice {index}": item for index, item in enumerate(items)}
        objects[name] = labels
    return {"categories": list(labels)}


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def _is_bounds(item: object) -> bool:
    is_pair = isinstance(item, tuple) and len(item) == 2 and all(map(_is_number, item))
    return is_pair and item[0] < item[1]  # type: ignore[index]


def _is_numeric_text(value: object) -> bool:
    with contextlib.suppress(ValueError):
        return isinstance(value, str) and parse_number(value) is not None
    return False


def _with_objects(point: Point, objects: _Objects) -> dict[str, Any]:
    return {name: objects[name][str(x)] if name in objects else x for name, x in point.items()}


class _ReturnedTypeError(TypeError):
    """The function returned neither a number nor metrics."""


class _Caller:
    """Calls the user's function for a run, and tells what it returned or raised."""

    def __init__(self, function: Callable[..., Any], problem: Problem, objects: _Objects) -> None:
        self._function, self.objects = function, objects
        self._replaces_seed = problem.varies_seeds
        self._constrained = {name.lower() for name in problem.scope.run_metrics}
        self._lock = threading.Lock()
        self._warned: set[str] = set()
        self._signature: inspect.Signature | None = None
        with contextlib.suppress(ValueError, TypeError):
            self._signature = inspect.signature(function)
        own = self._signature.parameters if self._signature else {}
        takes_all = any(argument.kind is argument.VAR_KEYWORD for argument in own.values())
        self._unwanted = {
            name
            for name in problem.table["parameters"]
            if name.lower() in problem.relations.feeding and name not in own and not takes_all
        }
        """Parameters that serve only to compute others."""
        taken = {name.lower() for name in (*problem.table["parameters"], *problem.scope.derived)}
        used = list(problem.scope.run_metrics) if problem.objectives else []
        free = next(name for name in ("value", "objective", "result") if name not in taken)
        self.number_name = used[0] if len(used) == 1 else free
        """The metric that a bare number is."""
        self.set_objective: Callable[[str], object] | None = None
        """Set until the first result has shown which metric is to be optimised."""
        self._has_worked = False
        self.error: Exception | None = None
        self.halt = threading.Event()

    def work(self, study: Study, after_run: Callable[[], None]) -> None:
        while not self.halt.is_set():
            try:
                run = study.ask_run(timeout=1)
            except TimeoutError:
                continue
            if run is None:
                return
            self._simulate(run, study)
            after_run()

    def recheck(self, study: Study) -> str:
        """How a stored run differs when it is made again, or "" if it does not.

        This finds what the digest cannot see, such as other data in an array or a file.
        """
        best = study.best()
        runs = study.list_runs(best.id) if best else []
        if not (run := next((x for x in runs if x.seed and x.state is TrialState.MEASURED), None)):
            return ""
        stored = {name.lower(): x for name, x in run.metrics.items()}
        now = self._rerun(run, study.problem)
        for name in study.problem.scope.metrics_of(run.bench).values():
            was, new = stored.get(name.lower()), now.get(name.lower())
            if was is None or agree(was, new, _TOLERANCE):
                continue
            # A function that gives another value each time is noisy, and may be unchanged.
            if agree(new, self._rerun(run, study.problem).get(name.lower()), _TOLERANCE):
                return f"trial {run.trial} now gives {name} = {new}, where it gave {was}"
        return ""

    def _rerun(self, run: Run, problem: Problem) -> _Metrics:
        """Its metrics as they would be stored, by their names in lower case."""
        inputs = {} if run.sample else problem.variation.nominal()
        inputs |= run.parameters | problem.plan.inputs(run.key) | run.sample
        returned = self._function(**self._arguments(problem.relations.with_lists(inputs), run.seed))
        outcome = Outcome(Ending.MEASURED, self._metrics(returned, problem))
        metrics = with_checked_lists(problem, outcome, run.key).metrics
        return {name.lower(): x for name, x in metrics.items()}

    def _simulate(self, run: LeasedRun, study: Study) -> None:
        arguments = self._arguments(run.inputs, run.seed)
        try:
            metrics = self._metrics(self._function(**arguments), study.problem)
        except Exception as error:
            # At first this is a mistake in the program. Later, raising it would lose the results.
            if isinstance(error, _ReturnedTypeError) and not self._has_worked:
                raise TypeError(str(error)) from None
            self.error = error
            described = traceback.format_exception_only(error)[0].strip()
            reason = str(error) if isinstance(error, _ReturnedTypeError) else described
            if kind_of(reason) not in self._warned and len(self._warned) < _MAX_WARNINGS:
                self._warned.add(kind_of(reason))
                logger.warning("Trial %d failed, at %s: %s", run.trial, arguments, reason)
            run.fail(reason, "".join(traceback.format_exception(error)[2:]))
            return
        with self._lock:
            self._has_worked = True
            if self.set_objective:
                if study.problem.objectives[0].text not in metrics:
                    self.set_objective(self._only_objective(metrics))
                self.set_objective = None
        run.tell(metrics)

    def _arguments(self, inputs: Point, run_seed: int) -> dict[str, Any]:
        arguments = _with_objects(inputs, self.objects)
        if not self._signature:
            return arguments
        arguments = {name: x for name, x in arguments.items() if name not in self._unwanted}
        if (seed := self._signature.parameters.get("seed")) and "seed" not in arguments:
            arguments |= seed_keyword(seed, run_seed, self._replaces_seed)
        try:
            self._signature.bind(**arguments)
        except TypeError as error:
            raise TypeError(
                f"The function takes {self._signature}, and is called with the keywords "
                f"{', '.join(arguments)}: {error}. Name its arguments as the parameters."
            ) from None
        return arguments

    def _metrics(self, returned: Any, problem: Problem) -> _Metrics:
        """As with `kind = "python"`, a dict may also hold what is no metric, such as a model."""
        named = by_field(returned)
        if not isinstance(named, Mapping) and len(problem.fits) == 1:
            named = {problem.fits[0].name: named}
        elif not isinstance(named, Mapping):
            try:
                named = {self.number_name: float(getattr(named, "item", lambda: named)())}
            except (TypeError, ValueError, OverflowError):
                named = {}
        if returned is None or not (metrics := flatten(named, skip_others=True)):
            raise _ReturnedTypeError(
                f"The function returned {returned!r:.60}. Return a number, or a dict of "
                'metrics such as {"loss": 1.5}.'
            )
        return metrics

    def _only_objective(self, metrics: _Metrics) -> str:
        names = [name for name, x in metrics.items() if not isinstance(x, str | tuple)]
        free = [name for name in names if name.lower() not in self._constrained] or names
        if len(free) != 1 or not is_name(free[0]):
            raise SpecError(
                f"objective: the function returns {', '.join(names) or 'no number'}. Say which "
                f'to optimise, as in objective="{next(iter(free), "loss")}".'
            )
        return free[0]


def _work(
    study: Study, caller: _Caller, workers: int, shows_progress: bool
) -> KeyboardInterrupt | StudyPausedError | None:
    """Work until the study ends, and return what ended it early."""
    with warnings.catch_warnings(action="ignore"):  # without ipywidgets, a notebook gets text
        from tqdm.auto import tqdm

    start = study.progress()
    total, done = start.problem.budget, start.simulations
    with tqdm(desc=study.name, total=total, initial=done, disable=not shows_progress) as bar:

        def refresh() -> None:
            if shows_progress:
                progress = study.progress()
                bar.set_postfix_str(_standing(progress), refresh=False)
                bar.update(progress.simulations - bar.n)

        # One worker stays on this thread, where Ctrl-C, debuggers and signals reach the function.
        pool = ThreadPoolExecutor(workers, thread_name_prefix="minimize")
        try:
            if workers == 1:
                caller.work(study, refresh)
            else:
                running = {pool.submit(caller.work, study, lambda: None) for _ in range(workers)}
                while running:
                    ended, running = wait(running, _REFRESH_SECONDS, FIRST_EXCEPTION)
                    for thread in ended:
                        thread.result()
                    refresh()
        except (KeyboardInterrupt, StudyPausedError) as error:
            return error
        finally:
            caller.halt.set()
            with contextlib.suppress(KeyboardInterrupt):  # a second one ends this wait
                pool.shutdown()
            study.close()
    return None


def _standing(progress: Progress) -> str:
    best, failed = progress.best, progress.counts.get(TrialState.FAILED, 0)
    words = ["none feasible"] if best else []
    if best and best.feasible:
        words = [f"best {text}={x}" for text, x in objective_values(progress.problem, best)]
    return ", ".join(words + [f"{failed} failed"] * bool(failed))


def _conclude(
    study: Study,
    caller: _Caller,
    ending: KeyboardInterrupt | StudyPausedError | None,
    reach: _Reach,
) -> Result:
    progress = study.progress()
    is_interrupted = isinstance(ending, KeyboardInterrupt)
    if not (best := progress.best):
        nothing = SimscoutError(
            f"{study.name}: no trial within these ranges has a result. Raise the budget."
        )
        raise (ending if is_interrupted else caller.error) or ending or nothing
    result = Result(study, best, caller.objects, reach, is_interrupted)
    if isinstance(ending, StudyPausedError):
        ending.result = result
        raise ending from caller.error
    problem = progress.problem
    for index, objective in enumerate(problem.objectives):
        measured = (x for x in [best, *result.trials] if x.state is TrialState.MEASURED)
        if not is_interrupted and all(
            math.isnan(assess_trial(problem, trial).costs[index]) for trial in measured
        ):
            raise SimscoutError(
                f"{study.name}: no trial gave a finite value for {objective.text}. The function "
                f"returned numbers for: {', '.join(best.metrics) or 'nothing'}."
            )
    if is_interrupted:
        trials = plural(progress.simulations, "trial")
        logger.warning("Interrupted after %s. The result is the best so far.", trials)
    if not result.feasible:
        verdict = "No design that meets `require` has a finite objective."
        if not best.feasible:
            verdict = no_answer(spec_results(problem, best))
        logger.warning("%s The result is the nearest, with feasible=False.", verdict)
    return result
