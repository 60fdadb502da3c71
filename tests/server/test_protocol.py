import json
import math
import re
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from simscout.server.methods.registry import METHODS
from simscout.server.transports.calls import SERVICE
from simscout.v1 import service_pb2 as api


def ids(reply):
    return [trial.id for trial in reply.trials]


def test_a_client_needs_nothing_but_the_proto(server):
    spec = {"parameters": [{"name": "n", "integer_range": {"low": 1, "high": 3}}]}
    study = server.call("CreateStudy", study="s", spec=spec).study
    assert (study.spec.budget, study.spec.method.name) == (100, "auto")
    assert study.spec.HasField("seed")
    seen = []
    while (reply := server.ask()).status == api.ASK_STATUS_LEASED:
        seen.append(reply.trials[0].parameters["n"].integer)
        server.tell(reply.trials[0].id, 1.0)
    assert sorted(seen) == [1, 2, 3]
    assert reply.status == api.ASK_STATUS_FINISHED
    assert "every point" in reply.reason


def test_the_same_spec_joins_and_another_is_refused_with_the_difference(server):
    assert server.create() == server.create()
    refusal = server.refusal("CreateStudy", study="s", spec=server.spec(budget=9))
    assert "FAILED_PRECONDITION" in refusal
    assert "budget: 5 -> 9" in refusal


def test_a_repeated_ask_gets_the_same_leases_even_after_a_restart(server):
    server.create()
    first = server.ask("again", count=2)
    assert server.ask("again", count=2) == first
    server.restart()
    assert server.ask("again", count=2) == first
    assert server.states() == ["running"] * 2


def test_the_first_result_wins(server):
    server.create()
    server.ask()
    receipts = [server.tell(1, 3.0), server.tell(1, 3.0), server.tell(1, 2.0)]
    assert receipts == ["ACCEPTED", "REPEATED", "CONFLICTING"]
    assert server.tell(1, ending=api.ENDING_FAILED) == "CONFLICTING"
    assert server.study().simulations == 1
    assert server.study().best.metrics["y"].number == 3


@pytest.mark.parametrize("value", [math.nan, -math.inf])
def test_what_is_not_finite_is_missing_and_never_the_best(server, value):
    server.create()
    server.ask(count=2)
    assert [server.tell(1, value), server.tell(1, value)] == ["ACCEPTED", "REPEATED"]
    server.tell(2, 5.0)
    assert server.study().best.id == 2
    assert not server.trials()[0].metrics


def test_a_batch_with_one_bad_result_stores_nothing(server):
    server.create()
    server.ask(count=2)
    results = [{"trial": 1}, {"trial": 7}]
    assert "NOT_FOUND" in server.refusal("Tell", study="s", results=results)
    results = [{"trial": 1}, {"trial": 2, "used": {"typo": {"number": 1}}}]
    assert "INVALID_ARGUMENT used.typo" in server.refusal("Tell", study="s", results=results)
    assert server.states() == ["running"] * 2


def test_a_batch_that_repeats_a_trial_counts_it_once(server):
    server.create()
    server.ask()
    reply = server.call("Tell", study="s", results=[{"trial": 1}, {"trial": 1}])
    assert list(reply.receipts) == [api.RECEIPT_ACCEPTED, api.RECEIPT_REPEATED]
    assert server.study().simulations == 1


def test_the_values_really_used_are_the_ones_shown(server):
    server.create(minimize="x")
    server.ask()
    server.tell(1, used={"x": {"number": 0.25}})
    server.restart()
    assert server.study().best.parameters["x"].number == 0.25


def test_many_workers_spend_exactly_the_budget(server):
    server.create(budget=150)

    def work(_):
        told = []
        while (reply := server.ask(count=4, wait_seconds=5)).status != api.ASK_STATUS_FINISHED:
            told += [trial.id for trial in reply.trials if server.tell(trial.id, 1.0) == "ACCEPTED"]
        return told

    with ThreadPoolExecutor(8) as pool:
        told = [trial for part in pool.map(work, range(8)) for trial in part]
    assert sorted(told) == list(range(1, 151))
    assert len({trial.parameters["x"].number for trial in server.trials()}) == 150


def test_a_waiting_ask_takes_the_trial_that_another_worker_gives_back(server):
    server.create(budget=1)
    server.ask("first")
    assert server.ask().status == api.ASK_STATUS_WAIT
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(server.ask, wait_seconds=60)
        server.tell(1, request_id="first", ending=api.ENDING_RELEASED)
        assert ids(waiting.result()) == [1]


def test_specs_alone_end_the_study_at_the_first_feasible_design(server):
    server.create(minimize=[], require="y <= 1")
    server.ask("both", count=2)
    server.tell(2, 0.5)
    [repeat] = server.ask(count=2).trials
    server.tell(repeat.id, 0.5)
    assert server.ask().status == api.ASK_STATUS_FINISHED
    assert server.call("Heartbeat", study="s", leases={1: "both"}).stop == [1]


def test_large_trials_come_in_pages_that_grpc_accepts(server):
    server.create(budget=700)
    for _ in range(2):
        trials = ids(server.ask(count=350))
        results = [{"trial": n, "log": "x" * 9000, "metrics": {"y": {"number": 1}}} for n in trials]
        server.call("Tell", study="s", results=results)
    pages = [server.call("ListTrials", study="s")]
    while token := pages[-1].next_page_token:
        pages.append(server.call("ListTrials", study="s", page_token=token))
    assert len(pages) > 1
    assert [trial for page in pages for trial in ids(page)] == list(range(1, 701))


def test_studies_come_in_pages(server):
    for name in "cab":
        server.call("CreateStudy", study=name, spec=server.spec())
    first = server.call("ListStudies", page_size=2)
    last = server.call("ListStudies", page_size=2, page_token=first.next_page_token)
    assert [study.name for study in [*first.studies, *last.studies]] == ["a", "b", "c"]
    assert not last.next_page_token


@pytest.mark.parametrize(
    ("rpc", "fields", "message"),
    [
        ("Ask", {"study": "s"}, "INVALID_ARGUMENT request_id"),
        ("Ask", {"study": "s", "request_id": "a", "lease_seconds": math.nan}, "lease_seconds"),
        ("Ask", {"study": "s", "request_id": "a", "wait_seconds": -1}, "wait_seconds"),
        ("Ask", {"study": "S", "request_id": "a"}, 'NOT_FOUND .*Did you mean "s"'),
        ("Tell", {"study": "s", "results": [{"trial": 1, "ending": 9}]}, "results.ending"),
        ("ListTrials", {"study": "s", "page_token": "x"}, "INVALID_ARGUMENT page_token"),
        ("CreateStudy", {"study": "t"}, "INVALID_ARGUMENT parameters: nothing may vary"),
        ("CreateStudy", {"study": "t", "spec": {"method": {"options_json": "["}}}, "options_json"),
        ("Predict", {"study": "s"}, "FAILED_PRECONDITION .*no result"),
    ],
)
def test_a_bad_request_is_refused_by_its_key(server, rpc, fields, message):
    server.create()
    assert re.search(message, server.refusal(rpc, **fields))
    assert [study.name for study in server.call("ListStudies").studies] == ["s"]


def test_a_bad_method_makes_no_study(server):
    spec = server.spec(method={"name": "sobol", "pionts": 3})
    assert 'Did you mean "points"' in server.refusal("CreateStudy", study="s", spec=spec)
    assert "NOT_FOUND" in server.refusal("UpdateStudy", study="s", spec=server.spec())
    assert not server.call("ListStudies").studies


def test_methods_are_listed_with_their_options(server):
    methods = {method.name: method for method in server.call("ListMethods").methods}
    assert list(methods) == list(METHODS)
    schema = json.loads(methods["rrcf"].options_schema_json)
    assert schema["$defs"]["Rrcf"]["properties"]["epsilon"]["default"] == 0.1


def test_health_is_open_and_reflection_needs_the_token(server):
    health = health_pb2_grpc.HealthStub(server.channel)
    for service in "", SERVICE.full_name:
        reply = health.Check(health_pb2.HealthCheckRequest(service=service))
        assert reply.status == health_pb2.HealthCheckResponse.SERVING
    reflect = reflection_pb2_grpc.ServerReflectionStub(server.channel).ServerReflectionInfo
    request = reflection_pb2.ServerReflectionRequest(file_containing_symbol=SERVICE.full_name)
    [reply] = reflect(iter([request]), metadata=[("authorization", "Bearer secret")])
    assert len(reply.file_descriptor_response.file_descriptor_proto) == 3
    with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
        list(reflect(iter([request])))
