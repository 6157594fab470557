"""Compiles a whole typed model: its definitions, in any order, and its data."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from gadesk.core.text import counted
from gadesk.formulas.compiler import Slot, count_of
from gadesk.formulas.conditions import ConditionCompiler
from gadesk.formulas.definitions import Definition, definitions_in
from gadesk.formulas.memo import Cycle, Memo
from gadesk.formulas.names import Bound, element_at
from gadesk.formulas.parser import parse
from gadesk.formulas.sets import IndexSet, Named, Places, Shape, part_name, places_in
from gadesk.formulas.statements import placed
from gadesk.formulas.steps import Code
from gadesk.formulas.syntax import Counts, Matrix, Node
from gadesk.formulas.terms import Number, Term

Result = TypeVar("Result")
Data = Mapping[str, Named | str]
"""What the tables offer by name. In the place of a name that cannot be used stands the reason."""
_DEEPEST_CALLS = 4


class _Key(NamedTuple):
    """Something that is worked out once: what a name stands for, or one of its parts."""

    name: str
    part: str = ""


class _Case(NamedTuple):
    """The formula for one part of a definition with indices."""

    definition: Definition
    formula: Node
    indices: Mapping[str, Bound]


class _Counts(Mapping[str, int | None]):
    """A definition is not looked into until the parser asks whether it has parts."""

    def __init__(self, names: Mapping[str, object], count: Callable[[str], int | None]) -> None:
        self._names = names
        self._count = count

    def __getitem__(self, name: str) -> int | None:
        if name not in self._names:
            raise KeyError(name)
        return self._count(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class ModelCompiler(ConditionCompiler):
    def __init__(
        self,
        slots: Mapping[str, Slot],
        definitions: Sequence[str],
        data: Data,
        tolerance: float | None = None,
        undecided: Sequence[str] = (),
    ) -> None:
        """`undecided` names variables that have no slots yet, since their sizes are being worked out."""
        super().__init__(slots, tolerance)
        self._data = dict(data)
        self._undecided = undecided
        self._memo = Memo()
        self._calls: list[str] = []
        self._twice_named: set[str] = set()
        self._definitions: dict[str, list[Definition]] = {}
        self._functions: dict[str, Definition] = {}
        for definition in definitions_in(definitions):
            self._add(definition)
        self._known = dict.fromkeys([*slots, *undecided, *self._definitions, *data])

    def _add(self, definition: Definition) -> None:
        name = definition.name
        if name in self._slots or name in self._undecided:
            raise definition.fault(
                f"{name} is a variable, so the search chooses its value; remove it from the variables, or "
                "put this line under Constraints"
            )
        earlier = self._definitions.get(name, [])
        both_indexed = definition.subscripts and all(each.subscripts for each in earlier)
        if name in self._functions or (earlier and (definition.parameters or not both_indexed)):
            raise definition.fault(f"{name} is defined twice")
        if definition.parameters:
            self._functions[name] = definition
        else:
            self._definitions[name] = [*earlier, definition]

    @property
    def _counts(self) -> Counts:
        return _Counts(self._known, self._count)

    def _count(self, name: str) -> int | None:
        first = self._definitions[name][0] if name in self._definitions else None
        if first and first.subscripts:  # Its formula may use its own parts, so its size has to wait.
            return Matrix(1) if re.search(r",|\]\[", first.subscripts) else 1
        named = self._defined(name) if first else self._names.get(name, self._data.get(name))
        return count_of(named) if isinstance(named, Named) else 1

    def _find(self, node: Node) -> Named | None:
        name = node.text
        if name in self._undecided:
            raise node.fault(f"this has to be known before the search, but {name} is a variable")
        if name in self._definitions:
            return self._defined(name)
        found = self._names.get(name, self._data.get(name))
        if isinstance(found, str):
            raise node.fault(found)
        return found

    def _is_taken(self, name: str) -> bool:
        return name in self._names or name in self._definitions or name in self._undecided

    def _can_tell_range(self, name: str) -> bool:
        return _Key(name) not in self._memo.path and name not in self._undecided

    def _name_result(self, name: str, code: Code) -> None:
        """An objective does not take a name away from a column or a definition."""
        if name not in self._known:
            self._known[name] = None
            super()._name_result(name, code)
        elif name in self._names:
            super()._name_result(name, code)
        else:
            self._twice_named.add(name)

    def _link(self, left: Node, sign: str, right: Node) -> tuple[Code, str, Code]:
        for side in (left, right):
            if side.kind == "name" and side.text in self._twice_named:
                raise side.fault(
                    f"{side.text} names both an objective and a column or definition; rename the objective"
                )
        return super()._link(left, sign, right)

    def _once(self, key: _Key, definition: Definition, compute: Callable[[], Result]) -> Result:
        def on_its_own() -> Result:
            with self._scope({}, None), placed(definition.place):
                return compute()

        try:
            return self._memo.get(key, on_its_own)
        except Cycle as cycle:
            names = list(dict.fromkeys(each.part or each.name for each in cycle.keys))
            shown = names if len(names) <= 8 else [*names[:4], "…", *names[-2:]]
            chain = ", which needs ".join([*shown[1:], names[0]])
            raise definition.fault(
                f"the definitions go round in a circle: {names[0]} needs {chain}"
            ) from None

    def _defined(self, name: str) -> Named:
        first = self._definitions[name][0]
        return self._once(
            _Key(name), first, partial(self._indexed if first.subscripts else self._whole_of, first)
        )

    def _whole_of(self, definition: Definition) -> Named:
        """A number, a set, or a list or matrix that is worked out part by part."""
        rows = definition.matrix()
        if rows:
            sizes = [size for size in (len(rows), len(rows[0])) if size > 1]
            return Named.of_numbers(tuple(map(IndexSet.up_to, sizes)), [each for row in rows for each in row])
        formula = self._formula_of(definition)
        if formula.kind == "for":
            index = formula.parts[1].text
            raise definition.fault(f"put its indices after the name, as in {definition.name}[{index}] = ...")
        if self._is_set(formula) and not self._is_table(formula):
            members = self._members(formula)
            if not members:
                raise formula.fault("there is nothing to work on: the range is empty")
            return Named.of_set(members)
        if formula.kind == "name" and (same := self._named(formula)):
            return same
        shape = self._shape(formula)

        def part(places: Places) -> Code:
            def compute() -> Code:
                with self._scope({}, element_at(shape, places) or None):
                    return self._shared(formula)

            return self._once(
                _Key(definition.name, part_name(definition.name, shape, places)), definition, compute
            )

        return Named(shape, part)

    def _formula_of(self, definition: Definition) -> Node:
        text = re.sub(r"(?<=\d):(?=\w+\s*;?\s*$)", "…", definition.text)  # As MATLAB writes a range.
        is_range = not re.search(r"[(\[]|\bfor\b", text[definition.start :])
        return parse(text if is_range else definition.text, self._counts, definition.start, loops=True)

    def _is_table(self, formula: Node) -> bool:
        named = self._named(formula)
        return named is not None and named.shape != (named.members,)

    def _shared(self, formula: Node) -> Code:
        number = self._number(formula)
        if number != number:
            raise formula.fault(
                "this has no value, as when dividing by 0 or taking the root of a negative number"
            )
        return self.shared.reference(number)

    def _indexed(self, first: Definition) -> Named:
        """It may have several lines, as for the first value of a series and the step to each next one."""
        cases: dict[tuple[int | str, ...], _Case] = {}
        sets: list[list[IndexSet]] = []
        for definition in self._definitions[first.name]:
            with placed(definition.place):
                self._add_cases(definition, cases, sets)
        if not cases:
            raise first.fault(f"{first.name} has no parts, since no index fits")
        shape = tuple(_axis([key[axis] for key in cases], sets[axis], first) for axis in range(len(sets)))

        def part(places: Places) -> Code | None:
            case = cases.get(
                tuple(axis.label(at) or axis.values[at] for axis, at in zip(shape, places, strict=True))
            )
            if case is None:
                return None

            def compute() -> Code:
                with self._scope(case.indices, None):
                    return self._shared(case.formula)

            return self._once(
                _Key(first.name, part_name(first.name, shape, places)), case.definition, compute
            )

        return Named(shape, part)

    def _add_cases(
        self, definition: Definition, cases: dict[tuple[int | str, ...], _Case], sets: list[list[IndexSet]]
    ) -> None:
        begin, end = definition.target
        left = parse(definition.text[:end], self._counts, 0 if definition.loop else begin, loops=True)
        right = parse(definition.text, self._counts, definition.start, loops=True)
        target, *before = left.parts if left.kind == "for" else [left]
        formula, *after = right.parts if right.kind == "for" else [right]
        if target.kind != "index" or len(target.parts) != (len(sets) or len(target.parts)):
            raise definition.fault(
                f"write the same number of indices in square brackets after each {definition.name}"
            )
        stated = {clause.text for clause in (*before, *after)}
        unstated = [
            each.made("in", each.text)
            for each in target.parts
            if each.kind == "name" and each.text not in stated and not self._is_taken(each.text)
        ]
        sets += [[] for _ in target.parts[len(sets) :]]
        for turn in self._turns(formula.made("for", "", formula, *unstated, *before, *after)):
            if turn.gates:
                raise definition.fault(
                    "which parts it has must be known beforehand; put an if( ) in its formula"
                )
            with self._scope(turn.indices, None):
                key = tuple(self._key(each, own) for each, own in zip(target.parts, sets, strict=True))
            if key in cases:
                raise definition.fault(f"{definition.name}[{', '.join(map(str, key))}] is defined twice")
            cases[key] = _Case(definition, formula, turn.indices)

    def _key(self, subscript: Node, sets: list[IndexSet]) -> int | str:
        within = self._set_within(subscript)
        if within and not any(within is each for each in sets):
            sets.append(within)
        if word := self._word(subscript):
            return word
        value = self._whole(subscript)
        place = within.place_of(value) if within else None
        return within.labels[place] if within and place is not None else value

    def _call(self, node: Node) -> Code:
        definition = self._functions.get(node.text)
        if definition is None:
            return super()._call(node)
        names = definition.parameters
        if len(node.parts) != len(names):
            raise node.fault(
                f"{node.text} takes {counted(len(names), 'value')} in its brackets, not {len(node.parts)}"
            )
        if node.text in self._calls:
            raise node.fault(
                f"{node.text} is defined by itself; for a series, write {node.text}[t] = ... for t in 1..n"
            )
        if len(self._calls) >= _DEEPEST_CALLS:
            raise node.fault(f"your own functions can call each other only {_DEEPEST_CALLS} deep")
        arguments = {name: self._argument(part) for name, part in zip(names, node.parts, strict=True)}
        self._calls.append(node.text)
        try:
            with self._scope(arguments, None), placed(definition.place):
                return self.shared.reference(self._number(self._body(definition)))
        finally:
            self._calls.pop()

    def _body(self, function: Definition) -> Node:
        own: dict[str, int | None] = dict.fromkeys(function.parameters)
        counts = _Counts(own | self._known, lambda name: None if name in own else self._count(name))
        return self._once(_Key(function.name), function, lambda: parse(function.text, counts, function.start))

    def _argument(self, node: Node) -> Bound:
        bound = self._indices.get(node.text) if node.kind == "name" else None
        return bound or Bound(self.shared.reference(self._number(node)))

    def quantities(self) -> dict[str, Number]:
        """Checks every definition, and returns the parts of those that depend on a variable."""
        found: dict[str, Number] = {}
        for function in self._functions.values():
            self._body(function)
        for name in self._definitions:
            named = self._defined(name)
            codes = {part_name(name, named.shape, at): named.part(at) for at in places_in(named.shape)}
            numbers = {part: self.shared.number_of(code) for part, code in codes.items() if code}
            if any(isinstance(number, Term) for number in numbers.values()):
                found |= numbers
        return found

    def numbers(self, formula: str, shape: Shape) -> list[float]:
        """The value of a formula that has no variables: one number, or one for each part of this shape."""
        node = parse(formula, self._counts)
        own = self._shape(node)
        codes = self._each(node, self._common(node, [shape or (IndexSet.up_to(1),), own])) if own else []
        values = list(map(self.shared.number_of, codes or [self._value(node)]))
        return [value for value in values if isinstance(value, float)]

    def axes(self, formula: str) -> Shape:
        """What the indices of a variable run over, if its count is this number, range, set or column."""
        node = parse(formula, self._counts, loops=True)
        if self._is_set(node):
            return (self._members(node),)
        return self._shape(node) or (IndexSet.up_to(self._whole(node)),)


def _axis(keys: Sequence[int | str], sets: Sequence[IndexSet], definition: Definition) -> IndexSet:
    words = [key for key in dict.fromkeys(keys) if isinstance(key, str)]
    numbers = sorted({key for key in keys if isinstance(key, int)})
    if not words:
        return IndexSet(numbers)
    if numbers:
        raise definition.fault(
            f"the index of {definition.name} is {words[0]} in one place and {numbers[0]} in another; use "
            "either names or numbers throughout"
        )
    within = next((each for each in sets if set(words) <= set(each.labels)), None)
    if within is None:
        return IndexSet.named(words)
    places = sorted(map(within.labels.index, words))
    return IndexSet(
        [within.values[place] for place in places], tuple(within.labels[place] for place in places)
    )
