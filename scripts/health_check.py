"""The container's health check: does a server answer on its private socket?

That socket is there whatever the address, certificate and store. Usage: health_check.py [FOLDER...]
"""

import contextlib
import sys
from pathlib import Path

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

# A killed server leaves its folder behind, so there may be several.
for folder in sys.argv[1:] or Path("/tmp").glob("simscout-*"):
    target = f"unix:{folder}/simscout.sock"
    with grpc.insecure_channel(target) as channel, contextlib.suppress(grpc.RpcError):
        request = health_pb2.HealthCheckRequest(service="simscout.v1.StudyService")
        reply = health_pb2_grpc.HealthStub(channel).Check(request, timeout=10)
        if reply.status == health_pb2.HealthCheckResponse.SERVING:
            sys.exit(0)
sys.exit("No simscout server answers.")
