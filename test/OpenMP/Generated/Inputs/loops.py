# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""A loop nest under a random chain of constructs, with data-sharing clauses."""

import math
from dataclasses import dataclass, field

from program import INTEGERS, Program
from variables import Reduction, declare_arrays

MAX_ITERATIONS = 600
LOOP_CONSTRUCTS = {"distribute", "for", "simd", "loop", "taskloop"}

# A comma separates directives, and a slash leads to the next loop of the nest.
CHAINS = (
    "target teams distribute parallel for",
    "target teams distribute parallel for",
    "target teams distribute parallel for simd",
    "target teams distribute",
    "target teams distribute simd",
    "target teams loop",
    "target parallel for",
    "target parallel for simd",
    "target parallel loop",
    "target simd",
    "target, teams distribute parallel for",
    "target, teams, distribute parallel for",
    "target teams, distribute parallel for simd",
    "target teams, distribute",
    "target, parallel for",
    "target, parallel, for",
    "target parallel, for simd",
    "target teams distribute / parallel for",
    "target teams distribute / parallel for simd",
    "target teams distribute / parallel, for",
    "target teams, distribute / simd",
    "target teams distribute parallel for / simd",
    "target parallel for / parallel for",
    "target / parallel for",
)
TASK_CHAINS = ("target, taskloop", "target parallel, single, taskloop")


@dataclass
class Loop:
    counter: str
    kind: str
    count: int
    control: str
    # The number of the iteration, from 0.
    index: str


@dataclass
class Directive:
    constructs: list[str]
    # How many loops of the nest are around it.
    depth: int
    clauses: list[str] = field(default_factory=list)

    def has(self, *constructs: str) -> bool:
        return any(name in self.constructs for name in constructs)


def make_loop(p: Program, most: int) -> Loop:
    count = min(most, p.pick(0, 1, 2, 3, 5, 7, 8, 16, 31, 32, 33, 65, 100, 257, 600))
    step = p.pick(1, 1, 1, 2, 3, 7, -1, -1, -4)
    kind = p.pick("int", "int", "int", *INTEGERS)
    span = (count + 1) * abs(step)
    if "char" in kind and span > 100:
        kind = "short"
    low = p.between(0, 9) if "unsigned" in kind else p.between(-20, 9)
    if "long" in kind and p.chance(0.3):
        low += 1 << 33
    first = low if step > 0 else low + span
    relation = p.pick("<", "<=", "!=" if abs(step) == 1 else "<")
    end = first + count * step
    if relation != "!=":
        slack = p.between(0, abs(step) - 1) + (relation == "<=")
        end -= slack if step > 0 else -slack
    if end < 0 and "unsigned" in kind:
        kind = "long"
    if step < 0:
        relation = relation.replace("<", ">")
    counter, sign = p.name("I"), "+" if step > 0 else "-"
    advance = f"{counter}{sign}{sign}"
    if abs(step) > 1:
        advance = f"{counter} {sign}= {p.number(abs(step))}"
    bounds = p.number(first, kind), p.number(end, kind)
    control = f"{counter} = {bounds[0]}; {counter} {relation} {bounds[1]}; {advance}"
    return Loop(counter, kind, count, control, f"((long){counter} - {first}) / {step}")


def make_triangle(p: Program) -> list[Loop]:
    rows = p.between(1, 12)
    columns = rows + p.between(0, 5)
    i, j = p.name("I"), p.name("I")
    inner = p.pick(f"{j} = {i}; {j} < {columns}", f"{j} = 0; {j} <= {i}")
    return [
        Loop(i, "int", rows, f"{i} = 0; {i} < {p.number(rows)}; ++{i}", i),
        Loop(j, "int", columns, f"{inner}; ++{j}", j),
    ]


class Nest:
    """In the body, K numbers the iteration and V is a value from 0 to 100."""

    def __init__(self, p: Program) -> None:
        self.p = p
        chain = p.pick(*(TASK_CHAINS if p.chance(0.06, "tasks") else CHAINS))
        self.directives = [
            Directive(text.split(), depth)
            for depth, level in enumerate(chain.split("/"))
            for text in level.split(",")
        ]
        self.target, self.innermost = self.directives[0], self.directives[-1]
        self.is_triangle = p.chance(0.12, "triangles")
        self.loops = make_triangle(p) if self.is_triangle else []
        if not self.is_triangle:
            for _ in range(self.innermost.depth + p.pick(1, 1, 2, 3)):
                most = MAX_ITERATIONS // max(self.iterations(), 1)
                self.loops.append(make_loop(p, most))
        self.collapsed = p.between(1, len(self.loops) - self.innermost.depth)
        self.counters_outside = False
        self.terms = ["K"]
        # The body's statements before and after V is known.
        self.before: list[str] = []
        self.after: list[str] = []
        # The host's statements before and after the region has surely ended.
        self.meanwhile: list[str] = []
        self.results: list[tuple[str, str, int]] = []
        self.reductions: list[Reduction] = []

    def iterations(self) -> int:
        return math.prod(loop.count for loop in self.loops)

    def has(self, *constructs: str) -> bool:
        return any(directive.has(*constructs) for directive in self.directives)

    def scalar(self, stem: str, kind: str) -> str:
        name = self.p.name(stem)
        self.p.both(f"{kind} {name} = {self.p.between(0, 9)};")
        return name

    def map_back(self, item: str, clause: str) -> None:
        """A data-sharing clause on the `target` directive itself implies this."""
        if clause not in self.target.clauses or self.p.chance(0.3):
            self.target.clauses.append(f"map(tofrom: {item})")

    def add_sizes(self) -> None:
        p = self.p
        is_regular = not self.is_triangle or self.collapsed == 1
        for directive in self.directives:
            add = directive.clauses.append
            if directive.has("teams") and p.chance(0.5):
                add(f"num_teams({p.number(p.pick(1, 2, 3, 5, 8))})")
            if directive.has("teams") and p.chance(0.4):
                add(f"thread_limit({p.number(p.pick(1, 3, 8, 32, 33, 64))})")
            if directive.has("parallel") and p.chance(0.4):
                add(f"num_threads({p.number(p.pick(1, 2, 5, 16, 31, 48))})")
            if directive.has("parallel") and p.chance(0.1):
                add(f"if(parallel: {p.number(p.between(0, 1))})")
            if directive.has("distribute") and is_regular and p.chance(0.3):
                add(f"dist_schedule(static, {p.number(p.pick(1, 3, 16, 100))})")
            if directive.has("for") and is_regular and p.chance(0.5):
                kind = p.pick("static", "static", "dynamic", "guided")
                chunked = f"{kind}, {p.number(p.pick(1, 2, 5, 64))}"
                add(f"schedule({p.pick(kind, chunked, chunked, 'auto', 'runtime')})")
            if directive.has("simd") and p.chance(0.3):
                add(f"simdlen({p.pick(2, 4, 8)})")
            if directive.has("taskloop"):
                add("default(shared)")
            if directive.has("taskloop") and is_regular and p.chance(0.5):
                add(f"{p.pick('grainsize', 'num_tasks')}({p.between(1, 9)})")
        if self.collapsed > 1:
            self.innermost.clauses.append(f"collapse({self.collapsed})")

    def add_arrays(self) -> None:
        p, count = self.p, max(self.iterations(), 1)
        source, sink = declare_arrays(p, [[count], [count]])
        for array, ways in ((source, ["to", "tofrom"]), (sink, ["tofrom"])):
            if not array.name.isalnum() or not array.whole or p.chance(0.7):
                self.target.clauses.append(f"map({p.pick(*ways)}: {array.item(p)})")
        self.terms.append(f"(long){source.name}[{count - 1} - K]")
        self.after.append(f"{sink.name}[K] {p.pick('=', '+=', '*=')} V;")
        self.results.append((sink.name, sink.kind, count))

    def add_records(self) -> None:
        """Each iteration reads and writes a few neighbouring elements."""
        p, name, kind = self.p, self.p.name("Records"), self.p.pick_type()
        width = p.between(2, 4)
        count = max(self.iterations(), 1) * width
        p.both(f"{kind} {name}[{count}];")
        p.fill(name, kind, count)
        for _ in range(p.between(2, 5)):
            sink, source = (
                f"{name}[K * {width} + {p.between(0, width - 1)}]" for _ in range(2)
            )
            condition = p.pick("", "", "if (V % 3) ")
            self.after.append(f"{condition}{sink} = ((int){source} + V) & 63;")
        self.results.append((name, kind, count))

    def add_constant(self) -> None:
        p, name = self.p, self.p.global_name("Table")
        kind, values = p.pick_type(), p.random.sample(range(50), p.between(1, 9))
        p.file_scope(f"static const {kind} {name}[] = {{{str(values)[1:-1]}}};")
        if p.chance(0.5):
            table, name = name, p.name("Into")
            p.both(f"const {kind} *{name} = {table};")
            self.target.clauses.append(f"map({name}[:{len(values)}])")
        self.terms.append(f"(long){name}[K % {len(values)}]")

    def add_firstprivate(self) -> None:
        p, name, kind = self.p, self.p.name("F"), self.p.pick_type()
        count = p.pick(1, 3, 10)
        declaration, address = p.pick(
            (f"{kind} {name}", f"(&{name})"),
            (f"{kind} {name}[{count}]", name),
            (f"struct {{ char Gap; {kind} In[{count}]; }} {name}", f"{name}.In"),
        )
        is_scalar = "&" in address
        p.both(f"{declaration};")
        p.fill(address, kind, 1 if is_scalar else count)
        if not is_scalar or p.chance(0.5):
            self.target.clauses.append(f"firstprivate({name})")
        for directive in self.directives[1:]:
            if directive.has("teams", "parallel") and p.chance(0.3):
                directive.clauses.append(f"firstprivate({name})")
        value = name if is_scalar else f"{address}[K % {count}]"
        self.terms.append(f"(long){value}")
        self.meanwhile.append(f"{address}[0] = 99;")

    def add_private(self) -> None:
        p = self.p
        name = self.scalar("P", p.pick_type())
        self.innermost.clauses.append(f"private({name})")
        if not self.innermost.has("simd", "loop") and p.chance(0.3, "allocators"):
            spaces = "default", "low_lat", "pteam", "cgroup", "high_bw"
            allocator = f"omp_{p.pick(*spaces)}_mem_alloc"
            self.innermost.clauses.append(f"allocate({allocator}: {name})")
            self.target.clauses.append(f"uses_allocators({allocator})")
        self.before.append(f"{name} = K % 13;")
        self.terms.append(f"(long){name}")

    def add_lastprivate(self) -> None:
        p, kind = self.p, self.p.pick_type()
        name = p.name("L")
        if p.chance(0.3):
            p.both(f"{kind} {name}[3] = {{1, 2, 3}};")
            self.after.append(f"{name}[0] = V, {name}[1] = K % 50, {name}[2] = 7;")
            self.results.append((name, kind, 3))
        else:
            p.both(f"{kind} {name} = 1;")
            self.after.append(f"{name} = V;")
            self.results.append((f"&{name}", kind, 1))
        for directive in self.directives:
            if directive.has(*LOOP_CONSTRUCTS):
                directive.clauses.append(f"lastprivate({name})")
        self.map_back(name, f"lastprivate({name})")

    def add_last_counters(self) -> None:
        self.counters_outside = True
        for loop in self.loops:
            self.p.both(f"{loop.kind} {loop.counter} = 0;")
            self.innermost.clauses.append(f"lastprivate({loop.counter})")
            self.map_back(loop.counter, f"lastprivate({loop.counter})")
            self.results.append((f"&{loop.counter}", loop.kind, 1))

    def add_linear(self) -> None:
        kind, step = self.p.pick("short", "int", "long"), self.p.between(1, 5)
        name = self.scalar("Linear", kind)
        clause = f"linear({name}: {step})"
        self.innermost.clauses.append(clause)
        self.map_back(name, clause)
        self.terms.append(name)
        self.after.append(f"{name} += {step};")
        self.results.append((f"&{name}", kind, 1))

    def add_reduction(self) -> None:
        reduction = Reduction(self.p)
        self.reductions.append(reduction)
        for directive in self.directives:
            if directive.has("teams", "for", "simd", "loop", "taskloop"):
                directive.clauses.append(reduction.clause())
        self.map_back(reduction.item, reduction.clause())

    def add_exclusive_update(self) -> None:
        p, name, kind = self.p, self.p.name("Bins"), self.p.pick_type()
        count = p.pick(1, 3, 8)
        p.both(f"{kind} {name}[{count}] = {{0}};")
        place = f"{name}[K % {count}]"
        forms = [
            ("atomic", f"{place} += V;"),
            ("atomic update", f"{place}++;"),
            ("atomic compare", f"if ({place} < ({kind})V) {{ {place} = ({kind})V; }}"),
        ]
        if kind in INTEGERS:
            forms.append(("atomic", f"{place} {p.pick('^', '|', '-')}= V;"))
        # A critical section excludes only the threads of its own team.
        if not self.has("teams", "simd") and self.innermost.depth == 0:
            forms.append(("critical", f"{place} += V;"))
        directive, statement = p.pick(*forms)
        self.after += [f"#{directive}", statement]
        self.results.append((name, kind, count))

    def add_call(self) -> None:
        p, name = self.p, self.p.global_name("mix")
        kind = p.pick_type()
        body = p.pick(
            f"{kind} Own[5]; for (int I = 0; I < 5; ++I) Own[I] = (X + I) % 9;"
            " return Own[X % 5];",
            "switch (X % 4) { case 0: return 3; case 2: X += 5; default: return X; }",
            "long Steps = 0; for (X = X % 9 + 1; X != 1; ++Steps)"
            " X = X % 2 ? 3 * X + 1 : X / 2; return Steps;",
        )
        attribute = p.pick("", "__attribute__((noinline)) ")
        p.file_scope(f"{attribute}static long {name}(long X) {{ {body} }}")
        self.terms.append(f"{name}(K)")

    def choose(self) -> None:
        p = self.p
        self.add_sizes()
        self.add_arrays()
        if p.chance(0.3):
            self.add_records()
        if p.chance(0.2, "constants"):
            self.add_constant()
        for _ in range(p.pick(0, 0, 1, 2)):
            self.add_firstprivate()
        for _ in range(p.pick(0, 0, 1, 1, 2, 3)):
            self.add_reduction()
        if p.chance(0.3):
            self.add_private()
        if p.chance(0.2):
            self.add_call()
        if p.chance(0.3) and not self.has("loop"):
            self.add_exclusive_update()
        if self.iterations() == 0:
            return
        if p.chance(0.3, "lastprivate") and not self.has("loop"):
            self.add_lastprivate()
        if p.chance(0.2, "lastprivate") and self.collapsed == len(self.loops):
            self.add_last_counters()
        takes_linear = not self.has("distribute", "loop", "taskloop")
        if p.chance(0.5, "linear") and takes_linear and len(self.loops) == 1:
            self.add_linear()

    def write_body(self) -> None:
        p, index = self.p, "0"
        for loop in self.loops:
            index = f"({index}) * {loop.count} + {loop.index}"
        p.both(f"long K = {index};")
        value = f"long V = ({' + '.join(self.terms)}) % 101;"
        for line in [*self.before, value, *self.after]:
            if line.startswith("#"):
                p.pragma(line[1:])
            else:
                p.both(line)
        for reduction in self.reductions:
            reduction.update(p, "K", "V")

    def write(self) -> None:
        p = self.p
        is_deferred = p.chance(0.15, "nowait")
        if is_deferred:
            self.target.clauses.append("nowait")
        for depth, loop in enumerate(self.loops):
            for directive in self.directives:
                if directive.depth == depth:
                    p.random.shuffle(directive.clauses)
                    # clang takes this clause only before the allocator's uses.
                    directive.clauses.sort(key=lambda text: "uses_" not in text)
                    p.pragma(*directive.constructs, *directive.clauses)
            kind = "" if self.counters_outside else f"{loop.kind} "
            p.open(f"for ({kind}{loop.control})")
        self.write_body()
        for _ in self.loops:
            p.close()
        if is_deferred:
            for line in self.meanwhile:
                p.both(line)
            p.pragma("taskwait")
        for result in self.results:
            p.check(*result)
        for reduction in self.reductions:
            reduction.check(p)


def write_nest(p: Program) -> None:
    nest = Nest(p)
    nest.choose()
    nest.write()
