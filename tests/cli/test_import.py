OLD = "My runs\nR;C;BW\n1k;1n;159154,9\n2k;0,5n;159154,9\n20k;1n;7957,7\n"


def test_importing_is_all_or_nothing_and_twice_adds_nothing(rc):
    rc.write("old.csv", OLD + "3k;1n;slow\n")
    assert "old.csv: line 6, BW" in rc.run("import", "rc.toml", "old.csv", status=2).stderr
    assert not (rc.folder / "simscout.db").exists()
    rc.write("old.csv", OLD)
    counts = {"study": "rc", "added": 3, "repeated": 0, "outside": 1}
    assert rc.json("import", "rc.toml", "old.csv") == counts
    rc.write("export.csv", rc.run("export", "--details").stdout)
    assert rc.json("import", "rc", "export.csv")["repeated"] == 3
    assert rc.json("run", "rc.toml", "--budget", 2)["simulations"] == 2


def test_data_in_the_study_file_is_imported_once_and_spends_no_budget(rc):
    rc.write("old.csv", OLD)
    rc.edit("rc.toml", "budget = 16", 'budget = 2\ndata = "old.csv"')
    assert "Imported 3 results" in rc.run("run", "rc.toml").stderr
    assert "Imported" not in rc.run("run", "rc.toml").stderr
    assert len(rc.export()) == 5
    rc.edit("old.csv", "BW", "gain")
    assert 'no column "bw"' in rc.run("check", "rc.toml", status=2).stderr


def test_a_data_file_that_gains_a_metric_counts_each_row_once(rc):
    rc.edit("rc.toml", '"bw >= 100k"', '"bw >= 100k", "gain >= 1"')
    rc.edit("rc.toml", "budget = 16", 'budget = 16\ndata = "old.csv"')
    rc.write("old.csv", "r,c,bw\n1k,1n,2e5\n2k,1n,1e5\n")
    assert "Imported 2 results" in rc.run("ask", "rc.toml").stderr
    rc.write("old.csv", "r,c,bw,gain\n1k,1n,2e5,3\n2k,1n,1e5,4\n")
    assert "Withdrew 2 " in rc.run("ask", "rc.toml", "--revise").stderr
    assert [float(row["gain"]) for row in rc.export() if row["state"] == "measured"] == [3, 4]


def test_rows_that_are_imported_again_with_a_further_metric_count_once(rc):
    rc.edit("rc.toml", '"bw >= 100k"', '"bw >= 100k", "gain >= 1"')
    rc.write("old.csv", "r,c,bw,Av\n1k,1n,2e5,3\n1k,1n,3e5,\n2k,1n,1e5,4\n")
    assert "import it again" in rc.run("import", "rc.toml", "old.csv").stderr
    assert "Withdrew 2 " in rc.run("import", "rc", "old.csv", "--column", "gain=Av").stderr
    assert rc.json("import", "rc", "old.csv")["added"] == 0
    kept = [(row["bw"], row["gain"]) for row in rc.export() if row["state"] == "measured"]
    assert [(float(bw), gain and float(gain)) for bw, gain in kept] == [
        (3e5, ""),
        (2e5, 3),
        (1e5, 4),
    ]
