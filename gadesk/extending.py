"""What a package needs to add problems, operators and methods. Its entry points are in `gadesk.plugins`."""

from gadesk.core.arrays import Array, Data, Floats, Genomes, Integers
from gadesk.core.errors import InputError
from gadesk.core.spec import Probability
from gadesk.encodings.base import Encoding
from gadesk.encodings.binary import Binary
from gadesk.encodings.permutation import Permutation
from gadesk.encodings.symbols import Symbols
from gadesk.encodings.tree.encoding import Primitive, Tree
from gadesk.encodings.values import Values
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.measures import Measure
from gadesk.evaluation.scores import Population, ranking
from gadesk.evaluation.task import Constraints, Evaluation, Goal, Task
from gadesk.methods.base import Keys, ListedMethod, OutlineStep, first_genomes
from gadesk.methods.state import State
from gadesk.operators.crossover.base import Crossover
from gadesk.operators.improvement.base import Improvement
from gadesk.operators.mutation.base import ChildMutation, GeneMutation, Mutation
from gadesk.operators.replacement.base import Replacement
from gadesk.operators.selection.base import Selected, Selection, WheelSelection
from gadesk.pictures.picture import Picture
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.drawing import Drawn

__all__ = [
    "Array",
    "Binary",
    "ChildMutation",
    "Constraints",
    "Crossover",
    "Data",
    "Described",
    "Drawn",
    "Encoding",
    "Evaluation",
    "Evaluator",
    "Floats",
    "GeneMutation",
    "Genomes",
    "Goal",
    "Improvement",
    "InputError",
    "Integers",
    "Keys",
    "ListedMethod",
    "Measure",
    "Mutation",
    "OutlineStep",
    "Permutation",
    "Picture",
    "Population",
    "Primitive",
    "Probability",
    "Problem",
    "Replacement",
    "Scene",
    "Selected",
    "Selection",
    "State",
    "Symbols",
    "Task",
    "Tree",
    "Values",
    "WheelSelection",
    "first_genomes",
    "ranking",
]
