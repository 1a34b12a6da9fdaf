"""The `evaluate` group of commands."""

from typing import Any

import typer
from typer.core import TyperGroup

from descgen_workers.cli import evaluate, judging


class _ReportByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        is_named = not args or args[0] in {*self.commands, *ctx.help_option_names}
        return super().parse_args(ctx, args if is_named else ["report", *args])


commands = typer.Typer(
    cls=_ReportByDefault,
    help="Judge descriptions blind, or write a quality report. With no command, `report` runs.",
    no_args_is_help=True,
)
commands.command()(judging.sheets)
commands.command()(judging.verdicts)
commands.command("report")(evaluate.evaluate)
