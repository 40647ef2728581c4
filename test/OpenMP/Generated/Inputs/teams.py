# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Teams whose threads pass a tile through the constructs of parallel regions."""

from program import Program
from variables import Reduction, declare_arrays


class Team:
    """Each step changes Tile, a local array of Width values from 0 to 100."""

    def __init__(self, p: Program) -> None:
        self.p = p
        self.width = p.pick(1, 3, 8, 17, 32, 50)
        self.each = f"for (int C = 0; C < {p.number(self.width)}; ++C)"

    def update(self, place: str, value: str) -> None:
        self.p.both(f"{place} = ((long){place} * 3 + (long)({value})) % 101;")

    def worksharing_loop(self, *clauses: str) -> None:
        kind = self.p.pick("", "static", "static, 2", "dynamic", "guided, 3")
        self.p.pragma("for", kind and f"schedule({kind})", *clauses)

    def exchange(self) -> None:
        p = self.p
        has_barrier = p.chance(0.5)
        self.worksharing_loop("nowait" * has_barrier)
        p.both(f"{self.each} Spare[C] = Tile[(C + 1) % {self.width}];")
        if has_barrier:
            p.pragma("barrier")
        self.worksharing_loop()
        with p.block(self.each):
            self.update("Tile[C]", "Spare[C] + C")

    def one_thread(self) -> None:
        directive = self.p.pick("single", "masked", "master")
        self.p.pragma(directive)
        with self.p.block():
            self.update(f"Tile[Row % {self.width}]", "Total")
        if directive != "single":
            self.p.pragma("barrier")

    def sections(self) -> None:
        p = self.p
        p.pragma("sections")
        with p.block():
            for place in range(min(self.width, p.between(1, 4))):
                p.pragma("section")
                self.update(f"Tile[{place}]", f"Row + {place}")

    def total(self) -> None:
        p = self.p
        guard = p.pick("", "atomic", "critical")
        self.worksharing_loop("" if guard else "reduction(+: Total)")
        with p.block(self.each):
            if guard:
                p.pragma(guard)
            p.both("Total += (int)Tile[C];")

    def ordered(self) -> None:
        p = self.p
        self.worksharing_loop("ordered")
        with p.block(self.each):
            p.pragma("ordered")
            self.update("Total", "Tile[C]")

    def tasks(self) -> None:
        p = self.p
        p.pragma("single")
        with p.block(self.each):
            p.pragma("task firstprivate(C) shared(Tile, Total) depend(inout: Total)")
            self.update("Total", "Tile[C]")

    def steps(self, depth: int = 0) -> None:
        p = self.p
        for _ in range(p.between(1, 2)):
            if depth == 0 and p.chance(0.25):
                # All threads of a team take the same way.
                repeat = "for (int Turn = 0; Turn < Row % 3; ++Turn)"
                with p.block(p.pick(repeat, "if (Row % 2 == 0)")):
                    self.steps(depth + 1)
            elif p.chance(0.08, "tasks"):
                self.tasks()
            else:
                common = self.exchange, self.one_thread, self.total
                p.pick(*common, *common, self.sections, self.ordered)()


def write_teams(p: Program) -> None:
    team = Team(p)
    rows, kind = p.pick(1, 2, 5, 9), p.pick_type()
    source, sink = declare_arrays(p, [[rows, team.width]] * 2)
    reduction = Reduction(p) if p.chance(0.4) else None
    clauses = [f"map(to: {source.item(p)})", f"map(from: {sink.item(p)})"]
    threads = [
        p.pick("", f"num_threads({p.number(p.pick(1, 3, 16, 40))})")
        for _ in range(p.between(1, 2))
    ]
    if p.chance(0.8):
        teams = p.pick("", f"num_teams({p.number(p.between(1, 4))})")
        limit = p.pick("", f"thread_limit({p.number(p.pick(2, 7, 32, 64))})")
        reduces = reduction.clause() if reduction else ""
        p.pragma("target teams distribute", teams, limit, reduces, *clauses)
    else:
        p.pragma("target", f"map({reduction.item})" if reduction else "", *clauses)
    with p.block(f"for (int Row = 0; Row < {rows}; ++Row)"):
        p.both(f"{kind} Tile[{team.width}], Spare[{team.width}];")
        p.both("int Total = Row;")
        p.both(f"{team.each} Tile[C] = {source.name}[Row][C];")
        for size in threads:
            p.pragma("parallel", size)
            with p.block():
                team.steps()
            team.update("Tile[0]", "Total")
        p.both(f"{team.each} {sink.name}[Row][C] = Tile[C];")
        if reduction:
            reduction.update(p, "Row", "(Total % 101)")
    p.check(sink.name, sink.kind, sink.count)
    if reduction:
        reduction.check(p)
