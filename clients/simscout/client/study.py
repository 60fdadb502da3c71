"""A study as a Python program uses it."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from simscout.client.asking import Asking
from simscout.client.frame import trial_frame
from simscout.client.importing import Row, requests_for
from simscout.client.link import in_parts
from simscout.problem.flattening import flatten
from simscout.problem.progress import Added, Forecast, Prediction, Progress
from simscout.problem.space import read_point
from simscout.problem.trial import Trial
from simscout.v1 import service_pb2 as api
from simscout.wire.trial_tables import decode_table
from simscout.wire.trials import decode_forecast, decode_trial
from simscout.wire.values import put_values

if TYPE_CHECKING:
    import pandas


class Study(Asking):
    """Iterate over it to get trials until it is finished. Threads may share it."""

    def pause(self) -> Progress:
        """Have the workers wait, once they have told the trials that they hold."""
        return self._call_for_progress("PauseStudy")

    def resume(self) -> Progress:
        """Let a paused or stopped study carry on."""
        return self._call_for_progress("ResumeStudy")

    def stop(self) -> Progress:
        """End the study now, and its running trials too."""
        return self._call_for_progress("StopStudy")

    def cap(self, most: int | None) -> Progress:
        """Let at most this many trials run at once, or with None any number."""
        if most is not None and not 1 <= most < 2**32:
            raise ValueError(f"A cap is a number of trials from 1 up, or None; not {most}.")
        return self._call_for_progress("CapStudy", cap=most)

    def best(self) -> Trial | None:
        """The best feasible trial, or else the nearest miss; None while nothing is measured."""
        return self.progress().best

    def trials(self) -> list[Trial]:
        return self._list(front=False)

    def frame(self, details: bool = False) -> "pandas.DataFrame":
        """The trials as `simscout export` lists them, indexed by id. It needs pandas."""
        return trial_frame(self.problem, self.trials(), details)

    def front(self) -> list[Trial]:
        """The feasible trials that no other beats in every objective."""
        return self._list(front=True)

    def retry(self) -> int:
        """Queue the failed and lost trials again, and say how many there were."""
        return int(self.link.call("RetryTrials", api.RetryTrialsRequest(study=self.name)).queued)

    def add_results(self, rows: Iterable[Row]) -> Added:
        """Import earlier results: `(parameters, metrics)`, or `(parameters, reason)`.

        They spend no budget, and a row that the study has already is passed over. If one is
        wrong, none is stored.
        """
        reply = self.link.call("AddResults", requests_for(self.name, rows), timeout=900)
        return Added(reply.added, reply.repeated, reply.outside)

    def queue(self, points: Iterable[Mapping[str, Any]]) -> list[Trial]:
        """Have these points simulated. One that the study has already keeps its trial."""
        request = api.QueueTrialsRequest(study=self.name)
        for point in points:
            put_values(request.points.add().parameters, flatten(point))
        trials = self.link.call("QueueTrials", request).trials
        return [decode_trial(trial, self.problem) for trial in trials]

    def withdraw(self, trials: Iterable[int]) -> int:
        """Set the trials of these ids aside, and say how many were not before."""
        request = api.WithdrawTrialsRequest(study=self.name, trials=trials)
        return int(self.link.call("WithdrawTrials", request).withdrawn)

    def predict(
        self, points: Iterable[Mapping[str, Any]], classifier: str = "", novelty: bool = False
    ) -> list[Prediction]:
        """For a map, each point's class and probabilities; otherwise its metrics and novelty."""
        return self.forecast(points, classifier, novelty).predictions

    def forecast(
        self, points: Iterable[Mapping[str, Any]] = (), classifier: str = "", novelty: bool = False
    ) -> Forecast:
        """The predictions, with a map's classes and its estimated error."""
        messages = []
        for index, point in enumerate(points):
            messages.append(api.Point())
            values = read_point(self.problem.parameters, flatten(point), f"points[{index}]")
            put_values(messages[-1].parameters, values)
        predictions = []
        for part in in_parts(messages):
            request = api.PredictRequest(
                study=self.name, points=part, classifier=classifier, novelty=novelty
            )
            forecast = decode_forecast(self.link.call("Predict", request, timeout=900))
            predictions += forecast.predictions
        return Forecast(predictions, forecast.classes, forecast.error)

    def _list(self, front: bool) -> list[Trial]:
        request = api.ListTrialsRequest(study=self.name, front=front, as_table=True)
        pages = self.link.pages("ListTrials", request)
        return [trial for page in pages for trial in decode_table(page.table, self.problem)]
