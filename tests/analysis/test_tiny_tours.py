import pytest

import gadesk


def tour(tmp_path, count):
    path = tmp_path / "places.csv"
    path.write_text("name,x,y\n" + "".join(f"p{place},{place},{place**2}\n" for place in range(count)))
    return gadesk.run({"seed": 1, "problem": {"kind": "tsp", "file": path}, "stop": {"generations": 3}})


@pytest.mark.parametrize("count", [3, 4, 6, 8])
def test_a_tiny_tour_is_proven_by_checking_every_order(tmp_path, count):
    assert tour(tmp_path, count).certainty.startswith("Proven: no answer is better")


def test_an_easy_tour_is_not_said_to_be_flat(tmp_path):
    assert tour(tmp_path, 10).certainty == "Not proven, but every start was improved to this same score."
