import json
import math
import re
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import grpc
import pytest
from google.protobuf import json_format
from google.protobuf.descriptor import FieldDescriptor
from prometheus_client.parser import text_string_to_metric_families

from harness.http_calls import PATH, HttpCaller
from harness.processes import until
from simscout.client import connect
from simscout.problem.errors import ConflictError
from simscout.problem.roles import digest_of
from simscout.server.store.store import open_database
from simscout.server.store.tables import metadata
from simscout.server.transports.calls import SERVICE
from simscout.v1 import service_pb2 as api
from simscout.wire.values import encode_columns

READING = {"GetStudy", "ListStudies", "ListTrials", "Predict", "ListMethods", "ListCaseBases"}
READING |= {"ListCases", "CheckToken", "GetMetrics", "ListRuns"}
READING |= {"ListFiles", "FetchFile", "ListContenders", "ListLog", "Explain"}
WORKING = READING | {"CreateStudy", "Ask", "Heartbeat", "Tell", "AddResults", "MergeDependencies"}
WORKING |= {"StoreFile"}
CONTROLLING = {"UpdateStudy", "PauseStudy", "ResumeStudy", "StopStudy", "CapStudy", "RetryTrials"}
CONTROLLING |= {"QueueTrials", "WithdrawTrials", "PlanVerification", "AddVerification"}
OWNING = {"DeleteStudy", "DeleteCaseBase", "Share", "ListShares"}
OF_USERS = {"CreateToken", "ListTokens", "RevokeToken", "ListUsers"}
OF_ADMINS = {"LimitUser"}
EVERY_RPC = set(SERVICE.methods_by_name)

BY_TOKEN = {"read-only": READING, "worker": WORKING, "user": EVERY_RPC - OF_ADMINS}
LEASING = WORKING - {"AddResults"}
CALLERS = {  # the token's role, its user, and what it may do to alice's study and case base
    "a stranger": ("user", "eve", None),
    "a stranger's worker": ("worker", "eve", None),
    "a released worker": ("worker", "", None),
    "a released reader": ("read-only", "", None),
    "shared, read-only": ("user", "bob", READING),
    "shared, worker": ("user", "carol", LEASING),
    "shared, user": ("user", "dave", WORKING | CONTROLLING),
    "the worker of one who may only read": ("worker", "bob", READING),
    "the worker of one who may control": ("worker", "dave", LEASING),
    "the owner's reader": ("read-only", "alice", READING),
    "the owner's worker": ("worker", "alice", LEASING),
    "the owner": ("user", "alice", EVERY_RPC),
}


def contents(place):
    with open_database(place).connection as connection:
        tables = metadata.sorted_tables
        return [sorted(map(repr, connection.execute(table.select()))) for table in tables]


def request_for(server, rpc):
    """Fields with which the call, if it were let through, would read or change something."""
    useful = {
        "study": "new" if rpc == "CreateStudy" else "s",
        "spec": server.spec(budget=9),
        "request_id": "a",
        "wait_seconds": 0,
        "results": [{"trial": 1}],
        "trials": [1],
        "points": [{"parameters": {"x": {"number": 0.5}}}],
        "parameters": encode_columns([{"x": 0.5}]),
        "verification": {"parameters": {"x": {"number": 0.5}}},
        "count": 1,
        "last": True,
        "base": "base",
        "cap": 3,
        "name": "worker" if rpc == "RevokeToken" else "new",
        "role": "ROLE_ADMIN",
        "digest": digest_of("new"),
    }
    if rpc.endswith("File"):
        useful |= {"request_id": "first", "run": 1, "sha256": "0" * 64}
    if rpc in ("Share", "ListShares", "ListLog", "LimitUser"):
        useful |= {"user": "ann", "role": "ROLE_WORKER", "base": ""}
    if rpc == "Predict":
        del useful["points"]
    fields = SERVICE.methods_by_name[rpc].input_type.fields_by_name
    return {name: value for name, value in useful.items() if name in fields}


def prepared(server, rpc, fields):
    """For a call that is to succeed. A verification's results need the id of its plan."""
    if rpc == "AddVerification":
        wanted = fields["verification"]
        plan = server.call("PlanVerification", study=fields["study"], verification=wanted)
        return fields | {"verification": wanted | {"id": plan.id}}
    return fields


def code_of(server, rpc, header, fields=None):
    try:
        server.call(rpc, header=header, **fields or request_for(server, rpc))
    except Exception as error:
        return error.code().name
    return "OK"


def test_every_call_is_refused_without_a_token_that_is_strong_enough(server):
    server.create(cases="base")
    assert server.ask("first", wait_seconds=60).trials  # the first proposal waits for an import
    assert code_of(server, "StoreFile", "Bearer secret") == "OK"
    with connect(server.address, token="secret") as client:
        tokens = {
            role: client.create_token(role, role) for role in ("read-only", "worker", "admin")
        }
        client.create_token("ann", "user")
        revoked = client.create_token("gone", "admin")
        assert code_of(server, "GetStudy", f"Bearer {revoked}") == "OK"
        client.revoke_token("gone")
    before = contents(server.store)
    assert not any(token in str(before) for token in tokens.values())
    unknown = "", "wrong", revoked, digest_of(tokens["admin"])
    for header in None, "secret", *(f"Bearer {token}" for token in unknown):
        assert {code_of(server, rpc, header) for rpc in EVERY_RPC} == {"UNAUTHENTICATED"}
    for role, allowed in ("read-only", READING), ("worker", WORKING):
        codes = {code_of(server, rpc, f"Bearer {tokens[role]}") for rpc in EVERY_RPC - allowed}
        assert codes == {"PERMISSION_DENIED"}
    for rpc in READING:
        assert code_of(server, rpc, f"Bearer {tokens['read-only']}") in (
            "OK",
            "FAILED_PRECONDITION",
        )
    assert contents(server.store) == before
    assert {code_of(server, rpc, f"Bearer {tokens['worker']}") for rpc in WORKING - READING} == {
        "OK"
    }
    for rpc in sorted(EVERY_RPC - WORKING, key=lambda rpc: rpc.startswith("Delete")):
        fields = prepared(server, rpc, request_for(server, rpc))
        assert code_of(server, rpc, f"Bearer {tokens['admin']}", fields) == "OK", rpc


def test_every_call_has_a_rule():
    groups = WORKING, CONTROLLING, OWNING, OF_USERS, OF_ADMINS
    assert sorted(rpc for group in groups for rpc in group) == sorted(EVERY_RPC)


def over_grpc(server, token, rpc, fields):
    try:
        reply = server.call(rpc, header=token and f"Bearer {token}", **fields)
    except grpc.RpcError as error:
        return error.code().name, error.details()
    return "OK", json_format.MessageToJson(reply)


def over_http(server, token, rpc, fields):
    body = json_format.MessageToJson(getattr(api, f"{rpc}Request")(**fields))
    with closing(HttpCaller(server.host.http_url, token)) as caller:
        reply = caller.send("POST", PATH + rpc, body)
    if reply.status == 200:
        return "OK", json.dumps(reply.json)
    return reply.json["code"], reply.json["message"]


def on_alices(server, rpc, name="plans"):
    """The fields of a call on her study or her case base of that name."""
    fields = request_for(server, rpc)
    own = {
        "study": f"alice/{name}",
        "base": fields.get("base") and f"alice/{name}",
        "spec": server.spec(budget=50, cases="plans"),
        "results": [{"trial": 1, "request_id": "first"}],
        "role": "ROLE_WORKER",
    }
    if rpc in ("CreateToken", "RevokeToken"):
        fields["user"] = "alice"
    return fields | {key: value for key, value in own.items() if key in fields}


@pytest.fixture
def tokens_of_callers(server):
    server.restart(http="127.0.0.1:0")
    with connect(server.address, token="secret") as admin:
        for user in "ann", "alice", "bob", "carol", "dave", "eve":
            admin.create_token(user, "user")
        for rpc in "CreateStudy", "Ask", "StoreFile":
            lease = (
                {"request_id": "first", "wait_seconds": 60, "results": []} if rpc == "Ask" else {}
            )
            server.call(rpc, **on_alices(server, rpc) | lease)
        for user, role in ("bob", "read-only"), ("carol", "worker"), ("dave", "user"):
            for is_base in False, True:
                admin.share("alice/plans", user, role, is_base)
        admin.create_token("worker", "worker", "alice")  # for RevokeToken
        return {name: admin.create_token(name, *CALLERS[name][:2]) for name in CALLERS}


@pytest.mark.parametrize("send", [over_grpc, over_http])
def test_every_call_on_a_users_study_follows_its_rule(server, tokens_of_callers, send):
    before, allowed = contents(server.store), []
    for rpc in sorted(EVERY_RPC):
        fields = on_alices(server, rpc)
        is_on_hers = "study" in fields or "base" in fields
        for nobody in "", "wrong":
            assert send(server, nobody, rpc, fields)[0] == "UNAUTHENTICATED"
        for caller, (role, user, reach) in CALLERS.items():
            token = tokens_of_callers[caller]
            is_refused = is_on_hers and reach is not None and rpc not in reach
            if (
                rpc not in BY_TOKEN[role]
                or is_refused
                or (rpc == "CreateToken" and user != "alice")
            ):
                assert send(server, token, rpc, fields)[0] == "PERMISSION_DENIED", (rpc, caller)
            elif reach is not None:
                allowed.append((rpc, caller))
            elif is_on_hers:  # the answer is the same as for a name that she has never used
                code, text = send(server, token, rpc, fields)
                unused = send(server, token, rpc, on_alices(server, rpc, "unused"))
                assert (code, text.replace("plans", "unused")) == unused, (rpc, caller)
                assert text == "{}" or code in ("NOT_FOUND", "PERMISSION_DENIED"), (rpc, caller)
            else:
                code, text = send(server, token, rpc, fields)
                assert code == "OK" and not re.search("alice|plans", text), (rpc, caller)
    assert contents(server.store) == before
    for rpc, caller in sorted(
        allowed, key=lambda x: (x[0] not in READING, x[0] not in WORKING, "Delete" in x[0])
    ):
        fields = prepared(server, rpc, on_alices(server, rpc))
        code, text = send(server, tokens_of_callers[caller], rpc, fields)
        has_no_results = rpc in READING and code == "FAILED_PRECONDITION"
        assert code == "OK" or has_no_results, (rpc, caller, text)
        assert "u001f" not in text and "\x1f" not in text
        if rpc in ("ListStudies", "ListCaseBases", "GetMetrics"):
            assert ("alice/plans" in text) == (CALLERS[caller][1] != "alice") and "plans" in text


def test_an_ask_that_waits_gets_no_trial_once_its_token_is_revoked(server):
    server.create()
    server.call("PauseStudy", study="s")
    with connect(server.address, token="secret") as client, ThreadPoolExecutor(1) as pool:
        header = f"Bearer {client.create_token('w', 'worker')}"
        with pytest.raises(ConflictError, match="already"):
            client.create_token("w", "admin")
        fields = {"study": "s", "request_id": "a", "wait_seconds": 60}
        waiting = pool.submit(server.refusal, "Ask", header=header, **fields)
        until(lambda: 'simscout_trials_wanted{study="s"} 1' in client.metrics())
        client.revoke_token("w")
        server.call("ResumeStudy", study="s")
        assert waiting.result().startswith("UNAUTHENTICATED")
    assert server.trials() == []


def fetch(url, token):
    request = urllib.request.Request(url, headers={"Authorization": f"Bearer {token}"})
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return reply.read().decode()
    except urllib.error.HTTPError as error:
        return error.code


def test_a_read_only_token_opens_metrics_and_dashboard_and_is_never_logged(shell):
    own = {"SIMSCOUT_TOKEN": "the-own-token"}
    server = shell.serve("--metrics-listen", "127.0.0.1:0", "--log-format", "json", **own)
    place = "--server", server.address
    token = shell.run("token", "create", "ann", "--role", "read-only", *place, **own).stdout.strip()
    assert re.match("ann +read-only", shell.run("token", "list").stdout)
    with connect(server.address, token="the-own-token") as client:
        table = {"name": 'a"\\', "parameters": {"x": {"low": 0, "high": 1}}, "method": "random"}
        client.study(table).ask()
        other = client.create_token("board", "read-only")
        dashboard = shell.start(
            "dashboard", "--listen", "127.0.0.1:0", *place, SIMSCOUT_TOKEN=other
        )
        until(lambda: "token is in" in dashboard.output())
        view = re.search(r"http://\S+", dashboard.output())[0] + "view"
        page = re.search(r"http://\S+/metrics", server.output())[0]
        assert "active" in fetch(view, token)
        families = text_string_to_metric_families(fetch(page, token))
    samples = {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}
    assert samples["simscout_trials", "running", 'a"\\'] == 1
    assert samples["simscout_calls_total", "OK", "Ask"] == 1
    shell.run("token", "revoke", "ann")
    assert fetch(page, token) == fetch(page, "") == fetch(view, token) == 401
    server.terminate()
    assert server.wait() == 0
    events = [json.loads(line) for line in server.output().splitlines()]
    assert {"RevokeToken", "GetMetrics"} <= {event.get("rpc") for event in events}
    for secret in token, digest_of(token), "the-own-token":
        assert secret not in server.output() + dashboard.output()


def test_a_repeated_creation_of_a_token_changes_nothing(server):
    for _ in range(2):
        server.call("CreateToken", name="w", role="ROLE_WORKER", digest=digest_of("w"))
    assert [token.name for token in server.call("ListTokens").tokens] == ["w"]
    assert server.call("CheckToken", digest=digest_of("x")) == api.CheckTokenResponse()


EXTREMES = {
    FieldDescriptor.CPPTYPE_INT64: (-1, -(2**63), 2**63 - 1),
    FieldDescriptor.CPPTYPE_INT32: (-1, 2**31 - 1),
    FieldDescriptor.CPPTYPE_UINT32: (2**32 - 1,),
    FieldDescriptor.CPPTYPE_DOUBLE: (math.nan, -math.inf),
    FieldDescriptor.CPPTYPE_STRING: ("a\0", "²", "9" * 18 + ":" + "9" * 18),
    FieldDescriptor.CPPTYPE_ENUM: (99,),
}


def with_an_extreme(descriptor, fields):
    """The fields, with one value at a time replaced by an extreme of its type."""
    for field in descriptor.fields:
        inner, given = field.message_type, fields.get(field.name)
        if inner and inner.GetOptions().map_entry:
            key, value = inner.fields
            filler = {} if value.message_type else value.default_value
            yield from (fields | {field.name: {x: filler}} for x in EXTREMES[key.cpp_type])
        elif field.type != field.TYPE_BYTES and field.name not in ("spec", "parameters"):
            given = given[0] if given and field.is_repeated else given
            values = with_an_extreme(inner, given or {}) if inner else ()
            for value in EXTREMES.get(field.cpp_type, values):
                yield fields | {field.name: [value] if field.is_repeated else value}


def test_no_extreme_value_makes_the_server_reload_everyones_studies(server):
    server.create(cases="base", method="random")
    server.ask("first")
    server.call("CreateToken", name="ann", role="ROLE_USER", digest=digest_of("ann"))
    failed = []
    for rpc in sorted(EVERY_RPC, key=lambda x: (x not in WORKING, x.startswith("Delete"), x)):
        usual = prepared(server, rpc, request_for(server, rpc))
        for fields in with_an_extreme(SERVICE.methods_by_name[rpc].input_type, usual):
            code, text = over_grpc(server, "secret", rpc, fields)
            if code in ("INTERNAL", "UNKNOWN", "UNAVAILABLE") or "postgresql://" in text:
                failed.append((rpc, {k: x for k, x in fields.items() if x != usual.get(k)}, text))
    assert not failed, "\n".join(map(str, failed))
    assert "simscout_failed_writes_total 0" in server.call("GetMetrics").text
