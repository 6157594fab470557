"""The strategies' own pictures, reached by mouse."""


def test_the_search_distribution_is_drawn_and_a_click_shows_other_variables(user):
    user.choose("problem.kind", "Function")
    user.choose("problem.name", "Sphere")
    user.type("problem.dimensions", "3")
    user.settle()
    user.press("Show all settings")
    user.choose("algorithm.method.kind", "Evolution strategy")
    user.type("stop.generations", "10")
    user.run()

    def names():
        whole = user.canvas("wheel").picture.panels[0]
        return whole.x.name, whole.y.name

    user.wait(lambda: user.canvas("wheel").picture.panels)
    assert names() == ("x1", "x2")
    assert user.canvas("wheel").picture.panels[1].x.name.startswith("Enlarged")
    assert user.canvas("fitness").picture.panels[1].y.name == "Step size"
    user.click("wheel", 0.1, 0.9)
    user.wait(lambda: names() == ("x2", "x3"))


def test_the_changing_knapsack_shows_the_room_of_the_generation_on_show(user):
    user.choose("problem.kind", "Changing knapsack")
    user.type("stop.generations", "20")
    user.run()
    user.wait(lambda: user.canvas("solution").picture.panels[0].x.name.endswith("small"))
    user.document.look_at(14)
    user.wait(lambda: user.canvas("solution").picture.panels[0].x.name.endswith("large"))
