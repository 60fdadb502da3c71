# Usage: bash grpcurl.sh [HOST:PORT], with SIMSCOUT_TOKEN set. One trial, by the bare protocol.
# -expand-headers keeps the token off the command line. For TLS, put -cacert FILE, or nothing, in
# place of -plaintext.
set -e
call() {
  grpcurl -plaintext -expand-headers -H 'authorization: Bearer ${SIMSCOUT_TOKEN}' "$@"
}
server=${1:-127.0.0.1:7340}
api=simscout.v1.StudyService

call $server describe $api
call -d '{"study": "demo", "spec": {"budget": 20, "minimize": ["y"], "method": {"name": "sobol"},
  "parameters": [{"name": "x", "float_range": {"low": 0, "high": 1}}]}}' $server $api/CreateStudy
call -d '{"study": "demo", "request_id": "first", "lease_seconds": 600}' $server $api/Ask
call -d '{"study": "demo", "leases": {"1": "first"}}' $server $api/Heartbeat
call -d '{"study": "demo", "results": [{"trial": 1, "metrics": {"y": {"number": 0.25}}}]}' $server $api/Tell
call -d '{"study": "demo"}' $server $api/ListTrials
