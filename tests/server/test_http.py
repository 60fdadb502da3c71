"""What is special to HTTP. test_access.py tries every call on it."""

import json
import shutil
import socket
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

from harness.http_calls import PATH, HttpCaller
from harness.processes import ROOT, until
from simscout.client import connect
from simscout.server.transports.calls import METHODS, SERVICE
from tests.certificates import write_certificate

STORES = ["sqlite"]


@pytest.fixture
def http(server):
    server.restart(http="127.0.0.1:0")
    with closing(HttpCaller(server.host.http_url, "secret")) as caller:
        yield caller


def test_a_repeated_ask_or_tell_changes_nothing_even_on_the_other_transport(server, http):
    server.create()
    [trial] = http.call("Ask", study="s", requestId="a")["trials"]
    assert http.call("Ask", study="s", request_id="a")["trials"] == [trial]
    [same] = server.ask("a").trials
    assert (str(same.id), same.parameters["x"].number) == ("1", trial["parameters"]["x"]["number"])
    result = {"trial": trial["id"], "requestId": "a", "metrics": {"y": {"number": 0.1 + 0.2}}}
    receipts = [http.call("Tell", study="s", results=[result])["receipts"] for _ in range(2)]
    assert receipts == [["RECEIPT_ACCEPTED"], ["RECEIPT_REPEATED"]]
    assert server.tell(1, 0.1 + 0.2, request_id="a") == "REPEATED"
    assert 'simscout_calls_total{code="OK",rpc="Tell"} 3' in http.call("GetMetrics")["text"]


def test_an_import_is_one_request_or_an_array_of_them(server, http):
    def rows(*xs):
        columns = [{"name": "x", "numbers": xs}], [{"name": "y", "numbers": xs}]
        return {"study": "s", "count": len(xs), "parameters": columns[0], "metrics": columns[1]}

    server.create()
    assert http.call("AddResults", **rows(0.5)) == {"added": "1"}
    body = json.dumps([rows(0.5, 0.25), rows(*(n / 3001 for n in range(3000)))])
    assert http.send("POST", PATH + "AddResults", body).json == {"added": "3001", "repeated": "1"}
    assert len(http.call("ListTrials", study="s")["trials"]) == 1000


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_body_may_be_encoded_as_windows_does(server, http, encoding):
    server.call("CreateStudy", study="µ", spec=server.spec())
    reply = http.send("POST", PATH + "GetStudy", '{"study": "µ"}\r\n'.encode(encoding))
    assert reply.json["study"]["name"] == "µ"


def test_a_refusal_has_a_status_a_code_and_a_way_out(server, http):
    server.create()
    other = {"study": "s", "spec": {"parameters": [{"name": "z", "floatRange": {"high": 1}}]}}
    told = '{"study": "s", "results": [{"trial": 1, "metrics": {"y": %s}}]}'
    for method, rpc, body, status, code, words in [
        ("POST", "GetStudy", '{"study": "t"}', 404, "NOT_FOUND", 'no study "t"'),
        ("POST", "GetStudie", "", 404, "NOT_FOUND", 'Did you mean "GetStudy"'),
        ("POST", "GetStudy", '{"stud": "s"}', 400, "INVALID_ARGUMENT", '"stud"'),
        ("POST", "GetStudy", "study=s", 400, "INVALID_ARGUMENT", "not JSON"),
        ("POST", "GetStudy", '{"study": "s", "study": "t"}', 400, "INVALID_ARGUMENT", "twice"),
        ("POST", "GetStudy", "[" * 50_000, 400, "INVALID_ARGUMENT", "not JSON"),
        ("POST", "GetStudy", "[]", 400, "INVALID_ARGUMENT", "GetStudyRequest"),
        ("POST", "Ask", '{"study": "s"}', 400, "INVALID_ARGUMENT", "request_id"),
        ("POST", "Tell", told % "3.5", 400, "INVALID_ARGUMENT", "results[0].metrics.y: expected"),
        ("POST", "Tell", told % '"on"', 400, "INVALID_ARGUMENT", "fields: number, integer, text"),
        ("POST", "CreateStudy", json.dumps(other), 409, "FAILED_PRECONDITION", "another spec"),
        ("GET", "GetStudy", None, 405, "UNIMPLEMENTED", "POST"),
        ("POST", "GetStudy", " " * (2**22 + 1), 413, "RESOURCE_EXHAUSTED", "4 MiB"),
        ("POST", "GetStudy", iter([b" " * 2**20] * 5), 413, "RESOURCE_EXHAUSTED", "4 MiB"),
    ]:
        reply = http.send(method, PATH + rpc, body)
        assert (reply.status, reply.json["code"]) == (status, code)
        assert words in reply.json["message"]
    assert http.send("POST", PATH + "ListStudies").status == 200  # no body is an empty request
    http.token = "wrong"
    reply = http.send("POST", PATH + "ListStudies")
    assert (reply.status, reply.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert http.send("GET", "/health").json == {"status": "SERVING"}


@pytest.mark.parametrize("headers", [{}, {"Authorization": "secret"}])
def test_a_call_with_no_bearer_token_is_told_of_the_header(http, headers):
    http.connection.request("POST", PATH + "ListStudies", "", headers)
    reply = http.connection.getresponse()
    assert reply.status == 401 and b"Authorization: Bearer TOKEN" in reply.read()


_KEYS = st.sampled_from(["study", "results", "trial", "metrics", "number", "leases", "count", "x"])
_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3) | st.just("s"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_KEYS, inner, max_size=3),
)


@settings(max_examples=150, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(["Tell", "Heartbeat", "AddResults", "ListTrials"]),
    st.dictionaries(_KEYS, _JSON, max_size=2),
)
def test_no_json_makes_the_server_fail(server, http, rpc, fields):
    server.create()
    assert http.send("POST", PATH + rpc, json.dumps({"study": "s"} | fields)).status < 500


def test_an_ask_whose_caller_has_left_leases_nothing(server, http):
    def wanted():
        return 'simscout_trials_wanted{study="s"} 1' in server.call("GetMetrics").text

    server.create()
    server.call("PauseStudy", study="s")
    body = json.dumps({"study": "s", "requestId": "a", "waitSeconds": 60})
    http.connection.request("POST", PATH + "Ask", body, {"Authorization": "Bearer secret"})
    until(wanted)
    http.close()
    until(lambda: not wanted())
    server.call("ResumeStudy", study="s")
    assert server.trials() == []


def test_a_waiting_ask_is_answered_at_shutdown(server, http):
    server.restart(http="127.0.0.1:0", grace=30)
    server.create()
    server.call("PauseStudy", study="s")
    with ThreadPoolExecutor(1) as pool, closing(HttpCaller(server.host.http_url, "secret")) as own:
        waiting = pool.submit(own.call, "Ask", study="s", requestId="a", waitSeconds=60)
        until(lambda: 'wanted{study="s"} 1' in server.call("GetMetrics").text)
        server.restart()
        assert waiting.result()["status"] == "ASK_STATUS_WAIT"


def test_a_page_in_a_browser_changes_nothing_even_with_the_token(server, http, tmp_path):
    server.create()
    post = """([url, options]) => fetch(url, {method: 'POST', body: '{"study": "s"}', ...options})
        .then(reply => reply.type, () => 'blocked')"""
    url, token = server.host.http_url + PATH + "DeleteStudy", {"Authorization": "Bearer secret"}
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site, sync_playwright() as playwright:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.goto(f"http://127.0.0.1:{site.server_port}/")
        assert tab.evaluate(post, [url, {"headers": token}]) == "blocked"
        tab.evaluate(post, [url, {"headers": token, "mode": "no-cors"}])
        site.shutdown()
    assert 'code="PERMISSION_DENIED",rpc="DeleteStudy"} 2' in server.call("GetMetrics").text
    assert http.send("POST", PATH + "DeleteStudy", '{"study": "s"}', Origin="null").status == 403
    assert server.study().name == "s"


def test_the_description_has_every_call_and_field_and_fits_real_replies(server, http):
    http.token = ""
    described = http.send("GET", "/openapi.json").json
    schemas, http.token = described["components"]["schemas"], "secret"
    assert described["paths"].keys() == METHODS.keys()

    def check(value, schema):
        schema = schemas[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
        kinds = {dict: "object", list: "array", str: "string", bool: "boolean", float: "number"}
        assert kinds.get(type(value), "integer") in schema["type"]
        assert value in schema.get("enum", [value])
        for name, entry in value.items() if isinstance(value, dict) else ():
            check(entry, schema.get("additionalProperties") or schema["properties"][name])
        for entry in value if isinstance(value, list) else ():
            check(entry, schema["items"])

    for method in SERVICE.methods:
        for message in method.input_type, method.output_type:
            fields = schemas[message.name]["properties"]
            assert list(fields) == [field.json_name for field in message.fields]
            assert all(field["description"] for field in fields.values())
    server.create()
    server.tell(server.ask(wait_seconds=60).trials[0].id, 0.5)
    for rpc in "GetStudy", "ListTrials", "ListRuns", "ListLog":
        check(http.call(rpc, study="s"), schemas[f"{rpc}Response"])


def test_http_follows_the_rule_on_tls_and_logs_no_token(shell):
    for address, cause in ("0.0.0.0:0", "--tls-cert"), ("127.0.0.1", "give a port"):
        refusal = shell.run("serve", "--listen", "127.0.0.1:0", "--http", address, status=2)
        assert cause in refusal.stderr
    certificate, key = write_certificate(shell.folder)
    words = "--tls-cert", certificate, "--tls-key", key, "--http", "127.0.0.1:0"
    server = shell.serve(*words, SIMSCOUT_TOKEN="the-own-token")
    context, address = ssl.create_default_context(cafile=certificate), server.url[8:]
    with closing(HttpCaller(server.url, "the-own-token", context)) as caller:
        assert server.url.startswith("https://") and caller.call("ListStudies") == {}
        caller.connection.sock.sendall(
            b"POST / HTTP/1.1\r\nAuthorization : Bearer the-own-token\r\n"
        )
        assert b" 400 " in caller.connection.sock.recv(100)
    with pytest.raises(OSError), closing(HttpCaller(server.url, "plain")) as caller:
        caller.call("ListStudies")
    taken = shell.run(
        "serve", "--store", "b.db", "--listen", "127.0.0.1:0", "--http", address, status=1
    )
    assert "with --http" in taken.stderr
    server.terminate()
    assert server.wait() == 0
    assert "the-own-token" not in server.output() and "Traceback" not in server.output()


def test_a_caller_that_expects_100_continue_gets_it(server, http):
    head = f"POST {PATH}ListStudies HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer secret\r\n"
    with socket.create_connection((http.connection.host, http.connection.port), 60) as caller:
        caller.sendall(f"{head}Expect: 100-continue\r\nContent-Length: 2\r\n\r\n".encode())
        assert caller.recv(1000).startswith(b"HTTP/1.1 100")
        caller.sendall(b"{}")
        assert caller.recv(1000).startswith(b"HTTP/1.1 200")


def test_the_worker_in_curl_and_jq_finishes_a_users_study(server, http, shell):
    with connect(server.address, token="secret") as admin:
        admin.create_token("alice", "user")
        environment = shell.environment | {"no_proxy": "*"}
        environment["SIMSCOUT_TOKEN"] = admin.create_token("lab", "worker", "alice")
        words = "bash", ROOT / "examples/clients/filter_curl.sh", server.host.http_url
        work = partial(subprocess.run, words, env=environment, capture_output=True, text=True)
        done, study = work(check=True), admin.open("alice/rc")
        best = study.best()
        assert study.progress().simulations == 6 and best.feasible
        assert json.loads(done.stdout) == best.parameters
        assert best.metrics["bw"] * best.parameters["r"] * best.parameters["c"] == pytest.approx(
            0.159155
        )
        admin.revoke_token("lab", "alice")
        refused = work()
    assert refused.returncode == 1 and "UNAUTHENTICATED" in refused.stderr
