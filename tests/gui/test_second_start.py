"""A run that stalls after one start, as a large tour does."""

import gadesk

TOUR = {"seed": 1, "problem": {"kind": "tsp", "cities": 300}, "algorithm": {"restart": 4}}


def test_continue_gives_a_second_start_time_to_confirm_the_answer(user, tmp_path):
    first = gadesk.run(TOUR | {"stop": {"stall": 4}})
    assert first.certainty.startswith("Not proven: the best has not changed for 4 generations")
    first.save(tmp_path / "tour.gadesk")
    user.drop(tmp_path / "tour.gadesk")
    user.run()
    assert user.frame.shown.restarts and user.frame.shown.number >= 2 * first.generations


def test_a_start_that_was_cut_short_casts_no_doubt():
    restarts = gadesk.run(TOUR | {"stop": {"generations": 80}}).history["restarts"].tolist()
    result = gadesk.run(TOUR | {"stop": {"generations": restarts.index(1) + 1}})
    assert "no second start has confirmed it" in result.certainty
