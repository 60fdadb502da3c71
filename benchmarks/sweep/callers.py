"""Programs that call a server from Python. Usage: python callers.py FUNCTION ADDRESS

Each imports only what its users would.
"""

import os
import sys


def client_works(address):
    from simscout.client import connect

    with connect(address) as client:
        for trial in client.open("filter"):
            trial.tell(_bandwidths(**trial.parameters))


def client_lists(address):
    from simscout.client import connect

    with connect(address) as client:
        print(len(client.open("sink").trials()))


def stubs_work(address):
    api, call = _stubs(address)
    while True:
        lease = os.urandom(16).hex()
        reply = call("Ask", api.AskRequest(study="filter", request_id=lease))
        if reply.status == api.ASK_STATUS_FINISHED:
            return
        for trial in reply.trials:
            metrics = _bandwidths(**{name: x.number for name, x in trial.parameters.items()})
            values = {name: {"number": x} for name, x in metrics.items()}
            result = api.Result(trial=trial.id, request_id=lease, metrics=values)
            call("Tell", api.TellRequest(study="filter", results=[result]))


def stubs_list(address):
    api, call = _stubs(address)
    page = call("ListTrials", api.ListTrialsRequest(study="sink"))
    trials = list(page.trials)
    while token := page.next_page_token:
        page = call("ListTrials", api.ListTrialsRequest(study="sink", page_token=token))
        trials += page.trials
    print(len(trials))


def _stubs(address):
    import grpc

    from simscout.v1 import service_pb2, service_pb2_grpc

    channel = grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)])
    stub = service_pb2_grpc.StudyServiceStub(channel)
    metadata = [("authorization", f"Bearer {os.environ['SIMSCOUT_TOKEN']}")]
    return service_pb2, lambda rpc, request: getattr(stub, rpc)(request, metadata=metadata)


def _bandwidths(r, c):
    return {"cold.bw": 1 / (6.2832 * r * 0.95 * c), "hot.bw": 1 / (6.2832 * r * 1.05 * c)}


if __name__ == "__main__":
    globals()[sys.argv[1]](sys.argv[2])
