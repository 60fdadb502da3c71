"""The Python client.

from simscout.client import connect

with connect(store="runs.db") as client:
    study = client.study("opamp.toml")
    for trial in study:
        trial.tell(my_simulator(**trial.parameters))
    print(study.best().parameters)
"""

from simscout.client.client import Client, connect, load_surrogate
from simscout.client.leased import LeasedRun, LeasedTrial
from simscout.client.optimizing import Result, maximize, minimize
from simscout.client.study import Study, StudyPausedError
from simscout.client.verification import PlannedRun, Verification, Verified
from simscout.problem.errors import SimscoutError
from simscout.problem.progress import Added, CaseBase, KeptTrial, Prediction, Progress, StudyState
from simscout.problem.roles import LogEntry, Role, Token, User
from simscout.problem.run_files import RunFile
from simscout.problem.trial import Receipt, Run, Trial, TrialState

__all__ = [
    "Added",
    "CaseBase",
    "Client",
    "KeptTrial",
    "LeasedRun",
    "LeasedTrial",
    "LogEntry",
    "PlannedRun",
    "Prediction",
    "Progress",
    "Receipt",
    "Result",
    "Role",
    "Run",
    "RunFile",
    "SimscoutError",
    "Study",
    "StudyPausedError",
    "StudyState",
    "Token",
    "Trial",
    "TrialState",
    "User",
    "Verification",
    "Verified",
    "connect",
    "load_surrogate",
    "maximize",
    "minimize",
]
