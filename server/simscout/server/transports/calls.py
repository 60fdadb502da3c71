"""What the transports share: the calls' paths, and how a refusal is counted and logged."""

import time

from grpc import StatusCode

from simscout.problem.errors import SimscoutError
from simscout.server.logs import log
from simscout.server.service.service import Service
from simscout.v1 import service_pb2
from simscout.wire.codes import code_of

SERVICE = service_pb2.DESCRIPTOR.services_by_name["StudyService"]
METHODS = {f"/{SERVICE.full_name}/{method.name}": method for method in SERVICE.methods}


def report_refusal(
    service: Service, rpc: str, error: SimscoutError, peer: str, start: float
) -> tuple[StatusCode, str]:
    """Gives the code and the message for the caller. `start` is from `time.perf_counter`."""
    code = code_of(error, peer)
    # gRPC sends the message in a header, and refuses headers past 8 KiB.
    message = str(error).encode(errors="replace")[:2500].decode(errors="ignore")
    service.metrics.count(rpc, code.name, time.perf_counter() - start)
    log("call refused", rpc=rpc, code=code.name, peer=peer, cause=message[:300])
    return code, message
