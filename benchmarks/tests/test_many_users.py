"""The short form of benchmarks.service.users. Its times are too few to compare."""

from benchmarks.service import users


def test_no_lease_is_lost_and_a_light_user_is_answered_during_a_flood(monkeypatch):
    monkeypatch.setattr(users, "ARRIVAL_SECONDS", 2.5)
    found = users.measure(users=3, workers=30, period=2, rounds=1)
    assert (found["lost"], found["troubles"]) == (0, 0)
    assert all(found["asks"]) and found["flood_rate"] > 0
