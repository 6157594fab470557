"""Distances between cities, by TSPLIB's rules. Each edge is rounded, never the total."""

import math
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.jit import helper, kernel, routine
from gadesk.core.maths.trigonometry import COSINE, SINE, acos, asin, cos, moderate_wave, sin

# Sessions store these numbers, so they never change.
EXPLICIT, EUC_2D, CEIL_2D, ATT, GEO, UNROUNDED, GREAT_CIRCLE = range(7)
_CHORD = 7
"""Great circles between points on a sphere of radius 1. It is never stored."""
METRICS = {"EXPLICIT": EXPLICIT, "EUC_2D": EUC_2D, "CEIL_2D": CEIL_2D, "ATT": ATT, "GEO": GEO}

_MOST_TABULATED = 1000
_EARTH_RADIUS = 6371.0088


class Roads(NamedTuple):
    metric: int
    table: Floats
    """The matrix of distances, row to column, if the metric is EXPLICIT. Otherwise a position a city."""


@helper
def _radians(degrees_and_minutes: float) -> float:
    degrees = math.trunc(degrees_and_minutes)
    return 3.141592 * (degrees + 5 * (degrees_and_minutes - degrees) / 3) / 180  # TSPLIB's own pi.


@routine
def _on_earth(metric: int, table: Floats, one: np.uint32, other: np.uint32) -> float:
    if metric == _CHORD:
        square = 0.0
        for axis in range(3):
            square += (table[one, axis] - table[other, axis]) * (table[one, axis] - table[other, axis])
        return 2 * _EARTH_RADIUS * asin(min(1.0, math.sqrt(square) / 2))
    if metric == GEO:
        latitude, other_latitude = _radians(table[one, 0]), _radians(table[other, 0])
        around = moderate_wave(_radians(table[one, 1]) - _radians(table[other, 1]), COSINE)
        apart = moderate_wave(latitude - other_latitude, COSINE)
        together = moderate_wave(latitude + other_latitude, COSINE)
        cosine = 0.5 * ((1 + around) * apart - (1 - around) * together)
        return float(np.floor(6378.388 * acos(max(-1.0, min(1.0, cosine))) + 1))
    # The haversine formula, in kilometres, from latitude and longitude in decimal degrees.
    north, other_north = math.radians(table[one, 0]), math.radians(table[other, 0])
    sideways = moderate_wave(math.radians(table[one, 1] - table[other, 1]) / 2, SINE)
    upwards = moderate_wave((north - other_north) / 2, SINE)
    narrowing = moderate_wave(north, COSINE) * moderate_wave(other_north, COSINE)
    haversine = upwards * upwards + narrowing * (sideways * sideways)
    return 2 * _EARTH_RADIUS * asin(min(1.0, math.sqrt(haversine)))


@helper
def distance(metric: int, table: Floats, origin: int, destination: int) -> float:
    one, other = np.uint32(origin), np.uint32(destination)
    if metric == EXPLICIT:
        return float(table[one, other])
    if metric in (GEO, GREAT_CIRCLE, _CHORD):
        return _on_earth(metric, table, one, other)
    across, up = table[one, 0] - table[other, 0], table[one, 1] - table[other, 1]
    square = across * across + up * up
    if metric == UNROUNDED:
        return math.sqrt(square)
    if metric == EUC_2D:
        return float(np.floor(math.sqrt(square) + 0.5))
    return float(np.ceil(math.sqrt(square / 10 if metric == ATT else square)))


@kernel
def _fill_matrix(metric: int, table: Floats, matrix: Floats) -> None:
    for origin in range(len(matrix)):
        for destination in range(len(matrix)):
            matrix[origin, destination] = distance(metric, table, origin, destination)


def points_of(roads: Roads) -> Floats:
    """Positions between which straight lines are in the same order as the distances."""
    if roads.metric not in (GEO, GREAT_CIRCLE):
        return roads.table
    whole = np.trunc(roads.table)
    north, east = np.radians(whole + (roads.table - whole) * (5 / 3 if roads.metric == GEO else 1)).T
    return np.stack([cos(north) * cos(east), cos(north) * sin(east), sin(north)], axis=1)


def quickest(roads: Roads) -> Roads:
    """The same distances in the form that is quickest to read: a matrix, if that is small enough."""
    if len(roads.table) <= _MOST_TABULATED:
        return as_matrix(roads)
    return Roads(_CHORD, points_of(roads)) if roads.metric == GREAT_CIRCLE else roads


def as_matrix(roads: Roads) -> Roads:
    if roads.metric == EXPLICIT:
        return roads
    matrix = np.empty((len(roads.table),) * 2)
    _fill_matrix(*roads, matrix)
    return Roads(EXPLICIT, matrix)


@kernel
def _measure(metric: int, table: Floats, tours: Genomes, lengths: Floats) -> None:
    for index in range(len(tours)):
        tour = tours[index]
        total = 0.0
        city = tour[-1]
        for place in range(len(tour)):
            total += distance(metric, table, city, tour[place])
            city = tour[place]
        lengths[index] = total


def tour_lengths(roads: Roads, tours: Genomes) -> Floats:
    lengths = np.empty(len(tours))
    _measure(*roads, tours, lengths)
    return lengths


@kernel
def _measure_open(metric: int, table: Floats, routes: Genomes, lengths: Floats) -> None:
    for index in range(len(routes)):
        total = 0.0
        for place in range(1, routes.shape[1]):
            total += distance(metric, table, routes[index, place - 1], routes[index, place])
        lengths[index] = total


def open_lengths(roads: Roads, routes: Genomes) -> Floats:
    """Without the way back."""
    lengths = np.empty(len(routes))
    _measure_open(*roads, routes, lengths)
    return lengths


@kernel
def _measure_legs(metric: int, table: Floats, tour: Genomes, legs: Floats) -> None:
    for place in range(len(tour)):
        legs[place] = distance(metric, table, tour[place], tour[(place + 1) % len(tour)])


def leg_lengths(roads: Roads, tour: Genomes) -> Floats:
    legs = np.empty(len(tour))
    _measure_legs(*roads, tour, legs)
    return legs
