"""How a sampler draws each unknown. Every move leaves the posterior as it is, by itself.

A move draws its own auxiliary variables first and forgets them afterwards, so the state is the
user's unknowns and no more.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from derive.bayes import collapsing
from derive.bayes.augmentation import Augmentation, augmentations
from derive.bayes.derivation import ModelError, Obstacle, Result, Unproved
from derive.bayes.family import Statement, plates_of, variable_of
from derive.bayes.kernel import Unmatched
from derive.bayes.network import Network
from derive.bayes.obstacles import unexplained
from derive.bayes.potentials import Potentials, potentials
from derive.bayes.precision import Precision, is_local, precision, terms_in
from derive.terms import INTEGERS, ONE, Index, Var

Kind = Literal["conjugate", "block", "chain", "in turn", "collapsed", "slice", ""]
SLICED = ("real", "positive", "probability", "binary", "count", "natural")


@dataclass(frozen=True)
class Move:
    """The `variables` are drawn together, from `law`, in the `network` that the `augmentations`
    make of the model. With no kind, there is no way to draw them.

    Before a normal chain is drawn, the scalars that govern it, its `jumps`, take a Metropolis step
    with the chain integrated out. They have moves of their own too.
    """

    variables: tuple[Var, ...]
    kind: Kind
    network: Network
    law: Result | Precision | Potentials | collapsing.Collapsed | None = None
    augmentations: tuple[Augmentation, ...] = ()
    jumps: tuple[Var, ...] = ()

    @property
    def update(self) -> str:
        """The kind, as users are told it."""
        if not self.augmentations:
            return self.kind
        return "augmented" if self.kind == "conjugate" else f"augmented {self.kind}"

    def auxiliaries(self) -> Iterator[tuple[Augmentation, Result | None]]:
        """Each with its full conditional, unless the identity gives that."""
        for each in self.augmentations:
            yield each, None if each.conditional else self.network.conditional(each.variable)


class Planner:
    """`collapsed` variables are integrated out of the labels' step. Those `apart` join no block."""

    def __init__(self, network: Network, collapsed: Sequence[Var], apart: Sequence[Var]) -> None:
        self.network, self.collapsed, self.apart = network, collapsed, apart
        self._networks: dict[tuple[Augmentation, ...], Network] = {(): network}
        self._found: dict[tuple[Statement, tuple[Var, ...]], tuple[Augmentation, ...]] = {}

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        """In the order of their first variables."""
        latent, moves = self.network.latent, list[Move]()

        def left() -> list[Var]:
            done = {*self.apart, *(v for move in moves for v in move.variables)}
            return [v for v in latent if v not in done]

        with unexplained():
            for found in collapsing.collapsed(self.network, self.collapsed):
                moves.append(Move(found.variables, "collapsed", self.network, found))
            moves += self._normal_blocks(left())
            for variable in left():
                moves += self._with_its_scale(variable, left())
            moves += map(self._alone, left())
            for turn in [move for move in moves if move.kind == "in turn"]:
                moves = self._integrating(turn, moves)
        moves = list(map(self._with_jumps, moves))
        moves += (Move((v,), "", self.network) for v in self.apart)
        return tuple(sorted(moves, key=lambda move: min(map(latent.index, move.variables))))

    def _augmented(self, variables: Sequence[Var], kind: Kind) -> Move:
        """A move with every identity that applies where the variables stand. A statement keeps its
        auxiliary variable's name from move to move."""
        found: list[Augmentation] = []
        for statement in self.network.statements:
            taken = self.network.names
            taken |= {
                each.variable.name
                for (other, _), own in self._found.items()
                for each in own
                if other != statement
            }
            own = tuple(augmentations(statement, variables, frozenset(taken)))
            found += self._found.setdefault((statement, tuple(variables)), own)
        if (key := tuple(found)) not in self._networks:
            statements = list(self.network.statements)
            for each in found:
                at = statements.index(each.original)
                statements[at : at + 1] = each.auxiliary, each.replacement
            self._networks[key] = Network(tuple(statements), self.network.assumed)
        return Move(tuple(variables), kind, self._networks[key], None, key)

    def _alone(self, variable: Var) -> Move:
        network, statement = self.network, self.network.statement(variable)
        plain = Move((variable,), "conjugate", network)
        with suppress(Obstacle, Unproved):
            return replace(plain, law=network.conditional(variable))
        if statement.is_finite:
            with suppress(Unmatched):
                if statement.is_chain:
                    kernel = terms_in(network.statements, [variable])
                    return replace(plain, kind="chain", law=potentials(kernel, statement))
            return replace(plain, kind="in turn")
        with suppress(Obstacle, Unproved):
            move = self._augmented([variable], "conjugate")
            if move.augmentations:
                move = replace(move, law=move.network.conditional(variable))
                list(move.auxiliaries())
                return move
        if _is_location(statement) and (found := self._normal([variable])):
            return found
        return replace(plain, kind="slice" if statement.support in SLICED else "")

    def _normal(self, variables: Sequence[Var]) -> Move | None:
        """The move that draws these from one normal, if they have one."""
        move = self._augmented(variables, "block")
        kernel = terms_in(move.network.statements, variables)
        plates = {v: self._plate(v) for v in variables if is_local(v, kernel)}
        local = [v for v, plate in plates.items() if plate is not None]
        shared = [v for v in variables if v not in local]
        if len({getattr(plates[v], "last", None) for v in local}) > 1 or any(
            v.plates for v in shared
        ):
            return None
        try:
            index = plates[local[0]] if local else None
            law = precision(kernel, local, shared, index, move.network.prover)
            list(move.auxiliaries())
        except (Unmatched, Obstacle, Unproved):
            return None
        kind: Kind = "chain" if any(back for _, _, back in law.blocks) else "block"
        return replace(move, variables=law.variables, kind=kind, law=law)

    def _plate(self, variable: Var) -> Index | None:
        own = self.network.statement(variable).plates
        return Index(own[0].name, own[0].last) if own else None

    def _normal_blocks(self, free: Sequence[Var]) -> Iterator[Move]:
        """Locations that add up in one mean are drawn together, and a chain with those in its own.

        A block has one plate. Crossed effects each have theirs, with the same fixed effects.
        """
        reals = [v for v in free if _is_location(self.network.statement(v))]
        meet = [
            {v for v in reals if v in s.parents or (s.is_chain and v in s.variables)}
            for s in self.network.statements
        ]
        done: set[Var] = set()
        for first in sorted(reals, key=lambda v: self._plate(v) is None):
            near = [v for v in reals if any({v, first} <= group for group in meet)]
            is_chain = self.network.statement(first).is_chain
            if first in done or (len(near) < 2 and not is_chain):
                continue
            block, tried = self._normal([first]), {first}
            while block and (
                near := [
                    v
                    for v in reals
                    if v not in tried and any(v in g and g & {*block.variables} for g in meet)
                ]
            ):
                tried.add(near[0])
                block = self._normal([*block.variables, near[0]]) or block
            if block and (len(block.variables) > 1 or is_chain):
                done.update(block.variables)
                yield block

    def _with_jumps(self, move: Move) -> Move:
        if move.update != "chain" or not isinstance(law := move.law, Precision):
            return move
        scalars = [v for v in self.network.latent if v.is_scalar and not v.plates]
        own = [
            v
            for v in scalars
            if v not in (*law.variables, *self.apart) and v.domain not in INTEGERS
        ]
        return replace(move, jumps=tuple(v for v in own if any(m.holds(v) for m in law.kernel)))

    def _integrating(self, turn: Move, moves: list[Move]) -> list[Move]:
        """Members that are drawn in turn move far more freely with the normal vector that they
        bear on integrated out. It is drawn right after them."""
        (z,) = turn.variables
        near = {v for s in self.network.statements if z in s.parents for v in s.parents}
        for move in (x for x in moves if near & {*x.variables} and not x.augmentations):
            is_normal = move.kind in ("conjugate", "block") and all(
                _is_location(self.network.statement(v)) for v in move.variables
            )
            block = self._normal(move.variables) if is_normal else None
            if (
                block
                and isinstance(block.law, Precision)
                and not (block.law.local or block.augmentations)
            ):
                both = replace(turn, variables=(z, *block.variables), law=block.law)
                return [*(x for x in moves if x is not turn and x is not move), both]
        return moves

    def _with_its_scale(self, variable: Var, free: Sequence[Var]) -> Iterator[Move]:
        """A member's location and the scale in its prior, as a mixture's μₖ and Σₖ."""
        own = self.network.statement(variable)
        for scale in (v for v in free if v in own.parents and variable in free):
            other = self.network.statement(scale)
            sizes = [[i.last for i in s.plates] for s in (own, other)]
            if own.support == "real" != other.support and sizes[0] == sizes[1] != []:
                members = own.point, scale[own.plates]
                with suppress(ModelError):
                    law = self.network.conditional(*members)
                    order = tuple(variable_of(factor.point) for factor in law.factors)
                    yield Move(order, "block", self.network, law)
                    return


def _is_location(statement: Statement) -> bool:
    """Whether it is of one real scalar or vector, or of one for each place of a plate."""
    point = statement.point
    is_column = point.shape[1] is ONE and len(plates_of(point)) < 2
    return statement.support == "real" and len(statement.points) == 1 and is_column
