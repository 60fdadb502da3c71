# Usage: bash filter_curl.sh [URL], with SIMSCOUT_TOKEN set. A whole worker, in curl and jq.
set -euo pipefail
url=${1:-http://127.0.0.1:7342}

# Every call is safe to repeat, so curl may retry. The token stays off the command line.
call() {
  local reply
  reply=$(mktemp)
  curl --silent --show-error --fail-with-body --retry 30 --retry-delay 1 --retry-connrefused \
    --max-time 90 --header @<(echo "Authorization: Bearer $SIMSCOUT_TOKEN") --output "$reply" \
    --data-binary @- "$url/simscout.v1.StudyService/$1" || { cat "$reply" >&2; rm "$reply"; exit 1; }
  cat "$reply"
  rm "$reply"
}

call CreateStudy >/dev/null <<'END'
{"study": "rc", "spec": {
  "budget": 6, "seed": 1, "require": ["bw >= 1k"], "maximize": ["c"], "method": {"name": "sobol"},
  "parameters": [{"name": "r", "floatRange": {"low": 400, "high": 800}},
                 {"name": "c", "floatRange": {"low": 1e-8, "high": 1e-6, "log": true}}]}}
END

while true; do
  # It sends no heartbeats, so its lease is longer than its longest run.
  lease=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  reply=$(jq -n --arg id "$lease" '{study: "rc", requestId: $id, leaseSeconds: 600}' | call Ask)
  case $(jq -r .status <<<"$reply") in
    ASK_STATUS_WAIT) continue ;;
    ASK_STATUS_FINISHED) break ;;
    ASK_STATUS_PAUSED) jq -r .reason <<<"$reply" >&2; exit 1 ;;
  esac
  # Your simulator goes here. This one works out the bandwidth of an RC filter.
  bw=$(jq '.trials[0].parameters | 1 / (2 * 3.141592653589793 * .r.number * .c.number)' <<<"$reply")
  jq --arg id "$lease" --argjson bw "$bw" \
    '{study: "rc", results: [{trial: .trials[0].id, requestId: $id, metrics: {bw: {number: $bw}}}]}' \
    <<<"$reply" | call Tell >/dev/null
done

call GetStudy <<<'{"study": "rc"}' | jq -c '.study.best.parameters | map_values(.number)'
