"""Programs as nested lists, for interpreters that share nothing with gadesk's."""

import numpy as np

from gadesk.encodings.tree.nodes import FIRST_VARIABLE, primitive_node


def nested(lisp):
    stack = [[]]
    for token in lisp.replace("(", " ( ").replace(")", " ) ").split():
        if token == "(":
            stack.append([])
        elif token == ")":
            call = stack.pop()
            stack[-1].append(call)
        else:
            stack[-1].append(token)
    return stack[0][0]


def genome_of(lisp, encoding):
    def postfix(program):
        if isinstance(program, str):
            return [FIRST_VARIABLE + encoding.variables.index(program)]
        name, *arguments = program
        root = primitive_node(encoding.function_names.index(name), len(arguments))
        return [node for argument in arguments for node in postfix(argument)] + [root]

    nodes = postfix(nested(lisp))
    genome = np.array(nodes + [0] * (encoding.length - len(nodes)))
    encoding.check(genome[None])
    return genome
