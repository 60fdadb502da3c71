"""One run of a peer, up to its first feasible design, for benchmarks.sizing.clock to time."""

import sys

from benchmarks.sizing.cases import CASES
from benchmarks.sizing.peers import load_peer
from benchmarks.sizing.runs import BUDGET, run_once

if __name__ == "__main__":
    peer, problem, seed = sys.argv[1:]
    search, versions = load_peer(peer)
    run_once(search, CASES[problem], int(seed), BUDGET, versions, cut=True)
