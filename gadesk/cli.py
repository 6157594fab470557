"""The `gadesk` command. Imports are late, so that help is instant and Qt loads only when it is needed."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from gadesk.commands.terminal import INTERRUPTED_STATUS
from gadesk.core.cores import limited
from gadesk.core.errors import InputError
from gadesk.core.loading import quick_loading

_BAD_INPUT = 2


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="gadesk",
        usage="gadesk [FILE]\n       gadesk COMMAND ...",
        description="A workbench for genetic algorithms. With no command it opens the window, "
        "on FILE if one is given: a session, a recipe or a problem file.",
    )
    commands = parser.add_subparsers(title="commands", prog="gadesk", required=True, metavar="COMMAND")

    run = commands.add_parser("run", help="run without a window")
    run.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a recipe, problem file or session")
    run.add_argument("--json", action="store_true", help="print the result as one JSON object")
    run.add_argument("--save", type=Path, metavar="S.gadesk", help="save the run as a session")
    run.add_argument("--history", type=Path, metavar="H.csv", help="write a row of figures a generation")
    run.add_argument(
        "--answer", type=Path, metavar="FILE", help="write the answer: .csv, .xlsx, .tour, .py, .tex"
    )
    run.add_argument("--report", type=Path, metavar="R.pdf", help="write the answer on one page: .pdf, .html")
    run.add_argument(
        "--predict", type=Path, nargs=2, metavar=("NEW", "OUT"), help="predict the rows of a table"
    )
    run.add_argument("--calls", type=Path, metavar="C.csv", help="write a row for each call or trial")
    run.add_argument("--fresh", action="store_true", help="forget the calls of an interrupted attempt")
    run.add_argument("--batch", type=Path, metavar="B.csv", help="write a laboratory's next trials")
    run.add_argument("--measured", type=Path, metavar="M.csv", help="read the measurements of those trials")
    run.set_defaults(command=_run)

    experiment = commands.add_parser("experiment", help="compare settings over many runs")
    experiment.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="an experiment, recipe or problem file; a session to resume; or a ready experiment's name",
    )
    experiment.add_argument(
        "--workers", type=int, metavar="N", help="how many processes; by default one a core"
    )
    experiment.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler's workers")
    experiment.add_argument(
        "--table", type=Path, metavar="T.csv", help="write a row a setting: .csv, .md, .tex, .xlsx"
    )
    experiment.add_argument("--runs", type=Path, metavar="R.csv", help="write a row a run, in the same forms")
    experiment.add_argument("--report", type=Path, metavar="R.html", help="write a report: .html or .pdf")
    experiment.add_argument("--save", type=Path, metavar="S.gadesk", help="save the experiment as a session")
    experiment.add_argument("--estimate", action="store_true", help="only say how many runs and how long")
    experiment.add_argument("--fresh", action="store_true", help="forget the runs of an interrupted attempt")
    experiment.set_defaults(command=_experiment)
    for each in (run, experiment):
        each.add_argument(
            "--set", action="append", default=[], metavar="PATH=VALUE", help="such as stop.generations=50"
        )
        each.add_argument("--allow-code", action="store_true", help="let a Python file or a program run")

    export = commands.add_parser("export", help="draw a view of a saved session")
    export.add_argument("file", type=Path, metavar="S.gadesk")
    export.add_argument(
        "--view",
        default="fitness",
        help="fitness (the default), solution, population, wheel, diversity, all, answer, report, ...",
    )
    export.add_argument(
        "--to",
        type=Path,
        required=True,
        metavar="FILE",
        help="a .png, .svg or .pdf file, or .csv for its data",
    )
    export.add_argument("--size", metavar="WxH", help="such as 16x10.5cm, the default, or 6x4in")
    export.add_argument("--dpi", type=float, default=300, help="the resolution of a PNG; by default 300")
    export.add_argument(
        "--font", type=float, default=9, metavar="POINTS", help="the size of text; by default 9"
    )
    export.add_argument("--title", default="", help="a title above the figure")
    export.add_argument("--no-captions", action="store_true", help="leave out the text below the plots")
    export.set_defaults(command=_export)

    show = commands.add_parser("show", help="list every run of saved sessions, as for marking")
    show.add_argument("files", nargs="+", type=Path, metavar="FILE", help="sessions, or folders of them")
    show.add_argument("--json", action="store_true", help="print a list with an object a run")
    show.add_argument("--table", type=Path, metavar="T.csv", help="write a row a run: .csv, .md, .tex, .xlsx")
    show.add_argument(
        "--whole", action="store_true", help="replay long runs to their end, however long it takes"
    )
    show.set_defaults(command=_show)

    for each in (run, experiment, export, show):
        each.add_argument("--cores", type=int, metavar="N", help="use at most so many cores; by default all")

    listing = commands.add_parser("list", help="name the problems and operators, or explain one")
    listing.add_argument("name", nargs="?", metavar="NAME")
    listing.set_defaults(command=_list)

    menu = commands.add_parser("menu", help="add gadesk to a Linux desktop's menu, to open .gadesk files")
    menu.add_argument("--remove", action="store_true", help="take it out again")
    menu.set_defaults(command=_menu)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    try:
        if not words or (
            len(words) == 1
            and words[0] not in ("run", "experiment", "export", "show", "list", "menu")
            and words[0][:1] != "-"
        ):
            return _open_window(Path(words[0]) if words else None)
        options = _parser().parse_args(words)
        with limited(getattr(options, "cores", None)):
            return int(options.command(options) or 0)
    except InputError as error:
        print("gadesk:", *str(error).splitlines(), file=sys.stderr)
        return _BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED_STATUS


def _open_window(path: Path | None) -> int:
    if path is not None and not path.exists():
        raise InputError("is neither a file nor a command; see `gadesk --help`", str(path))
    from gadesk.gui.launch import open_window

    return open_window(path)


def _export(options: argparse.Namespace) -> None:
    from gadesk.commands.export import command

    command(options)


def _show(options: argparse.Namespace) -> int:
    with quick_loading():
        from gadesk.commands.show import command

    return command(options)


def _list(options: argparse.Namespace) -> None:
    from gadesk.commands.reference import explain, overview
    from gadesk.storage.lessons import ready_experiments

    ready = f"Ready experiments: {', '.join(ready_experiments())}"
    print(explain(options.name) if options.name else f"{overview()}\n{ready}")


def _menu(options: argparse.Namespace) -> None:
    from gadesk.commands.menu import command

    command(options.remove)


def _run(options: argparse.Namespace) -> int:
    with quick_loading():
        from gadesk.commands.run import command
        from gadesk.commands.terminal import reserve_output

    if options.json:
        reserve_output()
    return command(options)


def _experiment(options: argparse.Namespace) -> int:
    from gadesk.experiments.workers import workers_for

    with workers_for(options.workers, options.scheduler) as workers:
        if not (options.estimate or options.scheduler):
            workers.start()
        with quick_loading():
            from gadesk.commands.experiment import command

        return command(options, workers)


def window() -> int:
    """The launcher for shortcuts and menus, which opens no console on Windows."""
    from gadesk.gui.starting import start_with_log

    def start(tell: Callable[[str], None]) -> int:
        from gadesk.gui.launch import open_window

        return open_window(Path(sys.argv[1]) if sys.argv[1:] else None, tell)

    if sys.stdout is not None and sys.argv[1:2] in (["-h"], ["--help"]):
        return main()
    return start_with_log(start)
