def test_it_says_which_spec_to_ease_and_the_eased_study_is_then_feasible(rc):
    rc.edit("rc.toml", "bw >= 100k", "bw >= 50meg")
    rc.serve()  # so that the model's library is loaded once
    assert "`simscout explain` says" in rc.run("run", "rc.toml", status=3).stdout
    text = " ".join(rc.run("explain").stdout.split())
    assert "Blocked by: bw >= 50meg The least easing" in text
    assert "-1.00%" in text  # the bandwidth goes as 1 / r
    eased = rc.json("explain")["easings"][0]
    rc.edit("rc.toml", "bw >= 50meg", eased["specs"][0]["eased"])
    rc.run("run", "rc.toml", "--budget", 4, status=3)
    rc.run("verify", "rc.toml", *(f"{name}={x}" for name, x in eased["parameters"].items()))
    assert rc.json("best")["feasible"]
