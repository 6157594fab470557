"""Models as engineers and students write them, each against the same sum worked out by NumPy."""

import numpy as np
import pytest

from gadesk.core.errors import InputError
from gadesk.problems.formula import Formula

X, Y = np.array([2.0, 3, 5]), np.arange(1.0, 7).reshape(2, 3)
C, A = np.array([4.0, 1, 7]), np.array([[1.0, 2, 0], [0, 3, 4], [5, 0, 6]])
VARIABLES = [
    {"name": "x", "count": "goods", "low": 0, "high": 9, "present": X.tolist()},
    {"name": "y", "count": "plants, goods", "low": 0, "high": 9, "present": Y.tolist()},
    {"name": "p", "type": "order", "count": 3, "present": [3, 1, 2]},
    {"name": "k", "type": "pick", "count": "goods", "choose": 2, "present": [1, 0, 1]},
    {"name": "wood", "choices": ["pine", "oak"], "present": "oak"},
]
TABLES = {
    "goods": "Item;Unit cost (€);max;kind;return\nchair;4;8,5;seat;1\ndesk;1;6;table;2\nstool;7;9;seat;3\n",
    "rates": "\tstool\tchair\tdesk\nYork\t30\t10\t20\nHull\t60\t40\t50\n",
    "woods": "wood name,density\noak,700\npine,500\n",
}
DEFINITIONS = ["c = [4, 1, 7]", "A = [1 2 0; 0 3 4; 5 0 6]", "n = 3; S = 1..n", "plants = {York, Hull}"]


def task_of(objective="0", constraints=(), definitions=(), **more):
    settings = {"objective": objective, "constraints": constraints, "variables": VARIABLES, "tables": TABLES}
    return Formula.build(settings | {"definitions": [*definitions, *DEFINITIONS]} | more).load()


SPELLINGS = {
    C @ X: [
        "sum(c x)", "c' x", "c'*x", "c^T x", "c.T @ x", "dot(c, x)", "sum(Unit_cost * x)", "sum(unit_cost x)",
        "sum(c[i] x[i] for i in S)", "sum(c(i)*x(i) for i = 1:n)", "sum(c[i] x[i], i in goods)",
        "sum(i in S) c[i] x[i]", "sum {i in 1..n} c[i] * x[i]", "sum(i, c(i)*x(i))", "sum(c[i] x[i] for i)",
        r"\sum_{i \in S} c_i x_i", "∑_{i=1}^{n} c_i x_i", "sum(c[i] x[i] for i = 1, ..., n)",
        "sum(c[i] x[i] for i from 1 to n)", "sum([c[i]*x[i] for i in S])", "Total cost: sum(c x)  # in euros",
        'sum(goods[i, "Unit cost (€)"] x[i] for each i in Item)', "sum(c[i] x[i] for i in {1, 2, 3})",
    ],
    X @ A @ X: [
        "x' A x", "x'*A*x", "x @ A @ x", "sum(x (A x))", "sum(x[i] A[i, j] x[j] for i in S for j in S)",
        "sum(x[i] A[i][j] x[j] for i, j in S)", "sum(sum(A(i,j) x(i) x(j), j, 1, n), i, 1, n)",
        r"\sum_i \sum_j A_{ij} x_i x_j", "sum(x (A' x))", "sum(A_{i,j} x_i x_j for i in S and j in S)",
    ],
    10 * (Y * Y).sum(): ["sum(rates y)", "sum(rates[f, g] y[f, g] for f in plants, g in goods)"],
    6 + 10 + 15: ["sum(x[i] x[j] for i in S, j in S if i < j)", "sum {i in S, j in S: i < j} x[i] x[j]"],
    7: ['sum(x[g] for g in goods if kind[g] = "seat")', "sum(x[g] for g in goods where g != desk)",
        "sum(x[g] for g in goods if g not in {desk})", "sum(x[g] for g in k)", "sum(k x)",
        'x[chair] + x["stool"]', "sum(y[:, desk])", "sum(x[i] for i in S if x[i] != 3)", "max(c)"],
    15: ["sum(y[Hull, :])", "sum(y[2])", "sum(y(2, 1:end))", "sum(y[Hull, 1..n])", "y[end, 2] x[p[3]]"],
    5 + 2 + 4: ["sum(A[p[i], p[i + 1]] for i in 1..n-1) + A[p[n], p[1]]",
        "sum(A[p[i], p[i mod n + 1]] for i in S)"],
    700: ["density[wood]"],
    9: ["max(max[i] for i in goods)", "max(max)", "sum(return) + count(x > 0)", "length(goods) length(x)"],
    3: ["sum(if(i > 1, x[i] - x[i - 1], 0) for i in S)", "sum(1 for i in S if i > 1 and c[i - 1] > 0) + 1"],
}  # fmt: skip


@pytest.mark.parametrize(("text", "value"), [(text, v) for v, texts in SPELLINGS.items() for text in texts])
def test_a_spelling_has_the_value_that_is_meant(text, value):
    assert task_of(text).present.objectives[0] == pytest.approx(value)


@pytest.mark.parametrize(
    ("definitions", "value"),
    [
        (["z = 2 b", "b := a + 1  # comes later", "a = x[1]"], 6),
        (["z = sum(sales)", "sales = c x"], C @ X),
        (["z = load[Hull]", "load[f] = sum(y[f, g] for g in goods)"], 15),
        (
            [
                "z = s[3]",
                "s[t] = s[t-1] + x[t] - u[t] for t in S",
                "u[t] = s[t-1] / 2 for t in S",
                "s[0] = 8",
            ],
            8,
        ),
        (["z = v[1]", "for t in 1..599: v[t] = v[t+1] + x[1]", "v[600] = 0"], 1198),
        (["z = f(x[1], 3) + f(1, 1)", "f(a, b) = a (b + 1)"], 10),
        (["z = sum(B @ [1, 1])", "B = [[1, 2],\n [3, x[1]]]"], 8),
        (["z = sum(T)", "T = 1:4"], 10),
        (["z = q1", *(f"q{i} = q{i + 1} + x[1]" for i in range(1, 120)), "q120 = 0"], 238),
    ],
)
def test_definitions_come_in_any_order(definitions, value):
    assert task_of("z", definitions=definitions).present.objectives[0] == pytest.approx(value)


@pytest.mark.parametrize(
    "text",
    [
        "x <= c", "x[i] <= c[i] for each i", "x[i] <= c[i] for all i in S", "for i in 1..n: x[i] <= c[i]",
        "for each g in goods, x[g] <= unit_cost[g]", "forall(i in S) x[i] <= c[i]", "x_i ≤ c_i ∀ i ∈ S",
        "x[i] <= c[i], i = 1, 2, ..., n", "s.t. cap {i in S}: x[i] <= c[i];", "Cap (per item): x <= c  # why",
        "cap[i]: x(i) <= c(i) for i=1:n", "Cap for each i in S: x[i] <= c[i]", r"x_i \le c_i, \forall i",
        "For safety: x <= c", "x[i] <= c[i]\n  for i in S", "% a remark\nx <= c",
    ],
)  # fmt: skip
def test_a_constraint_holds_for_each_index(text):
    assert task_of(constraints=text).present.constraints[0] == pytest.approx(X - C)


def test_conditions_are_named_by_their_labels_and_indices():
    lines = [
        "Room: y[f, g] <= 5 for f in plants, g in goods if g != desk",
        "x[i] >= 1 for i in 2..3",
        "A x <= c",
    ]
    names = [each.name for each in task_of(constraints=lines).model.conditions]
    assert names[:2] == ["Room[York, chair]", "Room[York, stool]"]
    assert names[4:7] == ["x[i] >= 1, for i = 2", "x[i] >= 1, for i = 3", "A x <= c, at index 1"]


def test_a_constraint_over_a_pick_binds_only_those_picked():
    for limit, missed in ((2, 0), (3, 1)):
        task = task_of(constraints=f"c[i] >= 2 {limit} - 1 for each i in k".replace("2 ", "2*"))
        assert task.model.violations_of(task.present)[0] == missed


@pytest.mark.parametrize(
    ("settings", "place", "cause"),
    [
        ({"definitions": ["a = b + 1", "b = 2 d", "d = a"]}, "definitions.1",
            "a needs b, which needs d, which needs a"),
        ({"definitions": ["s[t] = s[t] + 1 for t in S"]}, "definitions.1", "s[1] needs s[1]"),
        ({"definitions": ["a = 1", "b = a + slip"]}, "definitions.2", "'slip' is not a variable"),
        ({"definitions": ["a = 1", "a = 2"]}, "definitions.2", "a is defined twice"),
        ({"definitions": ["x = 1"]}, "definitions.1", "x is a variable"),
        ({"definitions": ["L = 14 in"]}, "definitions.1", "no unit"),
        ({"definitions": ["a = 1 / 0"]}, "definitions.1", "has no value"),
        ({"definitions": ["unit cost = 3"]}, "definitions.1", "one word"),
        ({"definitions": ["B = [1 2; 3]"]}, "definitions.1", "different lengths"),
        ({"definitions": ["B = [1,500, 2]"]}, "definitions.1", "comma in 1,500"),
        ({"definitions": ["s[t] = s[t-1] for t in S"]}, "definitions.1", "s[0] does not exist"),
        ({"constraints": ["# first", "y[g, f] <= 1 for f in plants, g in goods"]}, "constraints.2",
            "no part 'chair'"),
        ({"constraints": ["x[i + 1] <= 1 for i in S"]}, "constraints.1", "x[4] does not exist"),
        ({"constraints": ["x[i] <= 1 for i in n"]}, "constraints.1", "not a set"),
        ({"constraints": ['x[g] <= 1 for g in goods if kind[g] = "saet"']}, "constraints.1",
            "seat and table"),
        ({"objective": "c = sum(c x)", "constraints": ["c <= 9"]}, "constraints.1", "names both"),
        ({"objective": "sum(A * x)"}, "objective.1", "write A @ x"),
        ({"objective": "c[x[1]]"}, "objective.1", "whole number"),
        ({"objective": "c[k[1]]"}, "objective.1", "for i in k"),
        ({"objective": "sum(kind)"}, "objective.1", "is the word 'seat'"),
        ({"variables": [{"name": "x", "count": "good"}]}, "variables.1.count", "do not mean goods"),
        ({"variables": [{"name": "x", "high": "2 x"}]}, "variables.1.high", "x is a variable"),
        ({"variables": [{"name": "x", "count": 2, "high": "c"}]}, "variables.1.high", "different counts"),
        ({"tables": {"t": "a,b\n1,2\n3,4\n5,x7\n"}}, "tables.1.text", "row 4, column 'b'"),
    ],
)  # fmt: skip
def test_a_mistake_names_its_line_and_cause(settings, place, cause):
    with pytest.raises(InputError) as caught:
        task_of(**settings)
    assert caught.value.place == place and cause in caught.value.cause
