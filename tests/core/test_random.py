import numpy as np
import pytest
from scipy import stats

from gadesk.core.jit import kernel
from gadesk.core.random import (
    coins,
    derive_key,
    integers,
    next_word,
    occurrences,
    stream_from_state,
    uniforms,
)


@kernel
def _words_from(state, words):
    stream = stream_from_state(state)
    for index in range(len(words)):
        words[index] = next_word(stream)


def test_the_generator_gives_splitmix64s_published_output():
    words = np.empty(3, np.uint64)
    _words_from(np.uint64(1234567), words)
    assert words.tolist() == [6457827717110365317, 3203168211198807973, 9817491932198370423]


def test_keys_of_neighbouring_seeds_generations_and_rounds_all_differ():
    keys = {
        derive_key(seed, generation, turn)
        for seed in range(40)
        for generation in range(100)
        for turn in range(9)
    }
    assert len(keys) == 40 * 100 * 9
    assert max(keys) + 255 < 2**63


def test_neighbouring_keys_give_unrelated_uniform_streams():
    draws = np.array([uniforms(key, 4) for key in range(20_000)])
    assert stats.kstest(draws.ravel(), "uniform").pvalue > 0.001
    assert np.abs(np.corrcoef(draws[:-1].T, draws[1:].T) - np.eye(8)).max() < 0.03


def test_integers_and_coins_are_fair():
    assert stats.chisquare(np.bincount(integers(5, 70_000, 7))).pvalue > 0.001
    assert np.abs(np.unpackbits(coins(5, 20_000, 24), axis=1).mean(axis=0) - 0.5).max() < 0.015


@pytest.mark.parametrize("probability", [0.001, 0.05, 0.2, 0.21, 0.9])
def test_each_trial_occurs_with_the_stated_probability(probability):
    counts = np.zeros(30)
    for key in range(10_000):
        counts[occurrences(key, 30, probability)] += 1
    error = np.sqrt(probability * (1 - probability) / 10_000)
    assert np.abs(counts / 10_000 - probability).max() < 4.5 * error


def test_certain_and_impossible_events():
    assert occurrences(1, 500, 1.0).tolist() == list(range(500))
    assert len(occurrences(1, 10**9, 0.0)) == len(occurrences(1, 10**9, 1e-300)) == 0
