"""A game, and what else is asked about it."""

from fractions import Fraction
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.schema import About, FirstVersion, Keyword, Name, Schema, WholeNumber
from server_sim.schema.exact_numbers import Discount, Probability
from server_sim.theory.normal_form.demand_game import DemandGame
from server_sim.theory.normal_form.game import Cell, Game, check_size
from server_sim.theory.server_game.definition import ServerGame


class GameProblem(Schema):
    """A game to solve, and how it is repeated. Give either `game` or `commons`.

    Attributes:
        game: A table of payoffs.
        commons: A simulated server to derive the game from.
        idle: The table that holds in place of `game` when B has no job.
        need_chance: The probability that `game` holds, and not `idle`.
        demand: Adds the demand game in which a player may ask for any number of cores.
        order: "together", or "in_turn" if A moves first.
        agreement: The two moves that threats are to uphold. By default, the best for both.
        rounds: The rounds of punishment (T), or None for ever.
        discount_a: What the next round counts for A (δ).
        discount_b: The same for B.
    """

    version: FirstVersion = 1
    game: Game | None = None
    commons: ServerGame | None = None
    idle: Game | None = None
    need_chance: Annotated[
        Probability, About(_("B’s need"), _("The chance that the first table holds."))
    ] = Fraction(1, 2)
    demand: DemandGame | None = None
    order: Annotated[
        Literal["in_turn", "together"],
        Keyword,
        About(
            _("In each round"),
            choices={"together": _("Both move at the same time"), "in_turn": _("A moves first")},
        ),
    ] = "together"
    agreement: tuple[Name, Name] | None = None
    rounds: Annotated[
        Annotated[WholeNumber, Field(ge=1, le=50)] | None,
        About(_("Rounds of punishment (T)"), _("Empty: for ever.")),
    ] = None
    discount_a: Annotated[
        Discount, About(_("A’s patience (δ)"), _("What the next round counts, from 0 up to 1."))
    ] = Fraction(9, 10)
    discount_b: Annotated[Discount, About(_("B’s patience (δ)"))] = Fraction(9, 10)

    @property
    def is_sequential(self) -> bool:
        """Whether A moves first, as it always does on a server."""
        return self.order == "in_turn" or self.commons is not None

    def agreed_cell(self) -> Cell | None:
        """Returns the indexes of the moves in `agreement`, if there is one."""
        if not (self.game and self.agreement):
            return None
        pairs = zip(self.game.moves, self.agreement, strict=True)
        return tuple(moves.index(label) for moves, label in pairs)

    @model_validator(mode="after")
    def _has_one_game(self) -> Self:
        if (self.game is None) == (self.commons is None):
            raise InputError.because(
                _("give either a game or the commons to derive one from"), "game"
            )
        if self.commons:
            if float(self.need_chance) not in (0.5, self.commons.need_chance):
                cause = _("goes with a table; on a server, give commons.need_chance")
                raise InputError.because(cause, "need_chance")
            menus = self.commons.own_rules().menus()
            try:
                check_size(list(map(len, menus)))
            except InputError as error:
                cause = _("give fewer: %(why)s", why=error.problems[0].cause)
                raise InputError.because(cause, "commons", "heavy_workers") from None
        is_of_two = self.game is not None and len(self.game.players) == 2
        for key in ("idle", "agreement"):
            if getattr(self, key) and not is_of_two:
                raise InputError.because(_("goes only with a table for two players"), key)
        if self.game and self.idle and self.idle.moves != self.game.moves:
            raise InputError.because(_("must have the same moves as the first table"), "idle")
        try:
            self.agreed_cell()
        except ValueError:
            raise InputError.because(_("must name a row and a column"), "agreement") from None
        return self
