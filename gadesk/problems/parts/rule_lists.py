"""How a task whose answer is a list of rules puts it into words, tables and a picture."""

from abc import abstractmethod
from typing import Any

from gadesk.core.arrays import Genomes
from gadesk.core.sheets import Sheet, Text
from gadesk.core.spec import Settings
from gadesk.encodings.rules.encoding import list_lines
from gadesk.encodings.rules.language import Language, Rules
from gadesk.encodings.rules.showing import page_of_rules, particulars, rule_sheet
from gadesk.pictures.picture import Picture, Reaction
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Described
from gadesk.problems.drawing import Drawn

RULES = "Rules"
_PER_PAGE = 5


class ListsRules(Described, Drawn):
    @property
    @abstractmethod
    def language(self) -> Language: ...

    @abstractmethod
    def rules_of(self, genome: Genomes) -> Rules:
        """The first of them that matches an input gives the answer."""

    def evidence(self, rules: Rules) -> list[str]:
        """For each rule, a few words on how good it is."""
        return [particulars(self.language, rules, rule) for rule in range(rules.size)]

    def solution(self, genome: Genomes) -> Any:
        return list_lines(self.language, self.rules_of(genome))

    def rule_details(self, genome: Genomes) -> Settings:
        header, rows = self.answer(genome)
        names = [name.lower().replace(" ", "_") for name in header[1:]]
        return {"rules": [dict(zip(names, row[1:], strict=True)) for row in rows]}

    def answer(self, genome: Genomes) -> Sheet:
        return rule_sheet(self.language, self.rules_of(genome))

    def texts(self, genome: Genomes) -> list[Text]:
        lines = [f"{place}. {line}." for place, line in enumerate(self.solution(genome), 1)]
        return [Text("Rules", ".txt", "\n".join(["Use the first rule that applies.", *lines, ""]))]

    def rules_picture(self, scene: Scene) -> Picture:
        rules = self.rules_of(scene.genome)
        lines, evidence = list_lines(self.language, rules), self.evidence(rules)

        def lines_of(rule: int) -> tuple[str, str]:
            return f"{rule + 1}. {lines[rule]}", evidence[rule]

        page = scene.state if isinstance(scene.state, int) else 0
        return Picture([page_of_rules(rules.actions.tolist(), lines_of, page, _PER_PAGE, Reaction)])
