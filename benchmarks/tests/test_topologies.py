from benchmarks.topologies.__main__ import main, read_results


def test_one_study_with_when_needs_fewer_runs_than_three(tmp_path, capsys):
    main(["--problems", "buffer", "--seeds", "1", "--out", str(tmp_path)])
    ours, apart = (read_results(tmp_path / f"{x}.jsonl")["buffer", 1] for x in ("when", "separate"))
    assert ours.winner == apart.winner == "single"
    assert ours.runs < apart.runs
    assert f"| buffer | {ours.runs} (1/1) | {apart.runs} (1/1) |" in capsys.readouterr().out
