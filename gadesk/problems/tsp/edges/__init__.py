"""The parts of edge assembly crossover.

Each city has two ports: 2 * city, where a tour comes in, and 2 * city + 1, where it leaves. A road joins two
ports, which are then each other's mates. A child is its parent with the mates of a few ports changed.
"""
