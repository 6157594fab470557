"""A strategy's games, its table of replies, and a game against the user."""

import numpy as np

from gadesk.core.arrays import Genomes
from gadesk.pictures.colours import ONE, ZERO, Colour, either
from gadesk.pictures.picture import (
    Axis,
    Boxes,
    Cells,
    Gesture,
    Key,
    Labels,
    Mark,
    Panel,
    Picture,
    Reaction,
    Reading,
)
from gadesk.problems.prisoners_dilemma.game import (
    COOPERATE,
    DEFECT,
    MEMORIES,
    PAYOFFS,
    TITLES,
    game,
    moves_in,
    reply,
    strategies,
    totals,
)

_LEGEND = (Key("cooperates", ONE), Key("defects", ZERO))
_VERBS = ("defects", "cooperates")
_SHOWN_MOVES, _PLAYED_MOVES = 24, 12
_BUTTONS = (("Cooperate", COOPERATE, 0.0, 5.7), ("Defect", DEFECT, 6.3, 12.0))
_BUTTON_TOP, _BUTTON_BOTTOM = 2.6, 3.7


def letters(moves: list[int]) -> str:
    return "".join("DC"[move] for move in moves)


def games_picture(genome: Genomes, moves: int) -> Picture:
    """How it plays against each well-known strategy and against itself."""
    names, rivals = [*TITLES.values(), "Itself"], np.vstack([strategies(*TITLES), genome])
    shown, rows = min(moves, _SHOWN_MOVES), np.arange(len(rivals))
    games = [game(genome, rival, shown) for rival in rivals]
    earned, conceded = totals(genome[None], rivals, moves)[0], totals(rivals, genome[None], moves)[:, 0]
    marks: list[Mark] = [
        Cells(either(np.array(both), ONE, ZERO), (0, shown), (row + 0.12, row + 0.88))
        for row, both in enumerate(games)
    ]
    results = [
        f"{own / moves:.1f} : {other / moves:.1f}" for own, other in zip(earned, conceded, strict=True)
    ]
    marks += [
        Labels(-0.02 * shown, rows + 0.5, names, anchor=(1, 0.5)),
        Labels(1.02 * shown, rows + 0.5, results, anchor=(0, 0.5)),
    ]

    def read(x: float, y: float) -> Reading | None:
        if not 0 <= y < len(rivals):
            return None
        row = int(y)
        text = f"{names[row]}: this strategy earns {earned[row]:,.0f}, and the other {conceded[row]:,.0f}"
        if 0 <= x < shown:
            own, other = (_VERBS[side[int(x)]] for side in games[row])
            text += f"\nIn move {int(x) + 1} it {own}, and the other {other}"
        return Reading(text)

    panel = Panel(marks, Axis(-0.7 * shown, 1.4 * shown), Axis(len(rivals), 0), read=read)
    return Picture(
        [panel], "Its first moves lie above the opponent's, beside each one's payoff per move.", _LEGEND
    )


def rules_picture(genome: Genomes) -> Picture:
    """Its own last three moves pick the row, and the other's the column."""
    table = np.empty((8, 8), np.uint8)
    for memory in range(MEMORIES):
        moves = moves_in(memory)
        table[int("".join(map(str, moves[::2])), 2), int("".join(map(str, moves[1::2])), 2)] = genome[memory]
    names = [letters(moves_in(three)[3:]) for three in range(8)]
    ticks = [(place + 0.5, name) for place, name in enumerate(names)]

    def read(x: float, y: float) -> Reading | None:
        if not (0 <= x < 8 and 0 <= y < 8):
            return None
        verb = _VERBS[table[int(y), int(x)]]
        return Reading(f"After its own {names[int(y)]} and the other's {names[int(x)]}, it {verb}")

    across, up = Axis(0, 8, "The other's last moves", ticks=ticks), Axis(0, 8, "Its own", ticks=ticks)
    panel = Panel([Cells(either(table, ONE, ZERO), (0, 8), (0, 8), ruled=True)], across, up, read=read)
    assumed = genome[MEMORIES:].tolist()
    caption = (
        f"It begins as if it had played {letters(assumed[::2])}, and the other {letters(assumed[1::2])}."
    )
    return Picture([panel], caption, _LEGEND)


def playing_picture(genome: Genomes, played: tuple[tuple[int, int], ...]) -> Picture:
    """`played` has the user's move and the strategy's, for each move so far."""
    yours, its = [move for move, _ in played], [move for _, move in played]
    recent = np.array(played[-_PLAYED_MOVES:], np.int64).reshape(-1, 2).T
    marks: list[Mark] = [
        Boxes([0], [0], [_PLAYED_MOVES], [2], None, Colour.MUTED),
        Labels(-0.2, [0.5, 1.5], ["You", "It"], anchor=(1, 0.5)),
        Labels(
            12.2,
            [0.5, 1.5],
            [f"{PAYOFFS[yours, its].sum():,}", f"{PAYOFFS[its, yours].sum():,}"],
            anchor=(0, 0.5),
        ),
    ]
    if played:
        colours, (rows, columns) = either(recent, ONE, ZERO), np.indices(recent.shape)
        payoffs = [str(payoff) for payoff in PAYOFFS[recent, recent[::-1]].ravel()]
        marks += [
            Cells(colours, (0, recent.shape[1]), (0, 2), ruled=True),
            Labels(columns.ravel() + 0.5, rows.ravel() + 0.5, payoffs, on=colours.ravel()),
        ]
    for title, move, left, right in _BUTTONS:
        colour = ONE if move else ZERO
        marks += [
            Boxes([left], [_BUTTON_TOP], [right], [_BUTTON_BOTTOM], colour, Colour.MUTED),
            Labels([(left + right) / 2], [(_BUTTON_TOP + _BUTTON_BOTTOM) / 2], [title], on=colour),
        ]

    def react(gesture: Gesture) -> Reaction:
        if gesture.kind == "click" and 0 <= gesture.y <= 2:
            return Reaction()
        for _, move, left, right in _BUTTONS:
            if (
                gesture.kind == "click"
                and left <= gesture.x <= right
                and _BUTTON_TOP <= gesture.y <= _BUTTON_BOTTOM
            ):
                return Reaction((*played, (move, reply(genome, its, yours))))
        return Reaction(played)

    caption = "Cooperating pays 3 each and defecting 1 each; a lone defector gets 5 to 0."
    advice = "Click your move."
    if played:
        caption = f"In move {len(played):,} it {_VERBS[its[-1]]}."
        advice = "Click the row of moves for a new game."
    return Picture(
        [Panel(marks, Axis(-1.5, 13.5), Axis(4, -0.3), react=react)], caption, _LEGEND, advice=advice
    )
