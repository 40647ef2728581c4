# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Derives the polynomials and constants of the mathematics library.

Run it by hand after a change, in its folder:

    python3 fit_constants.py | clang-format-22 --assume-filename=Constants.h > Constants.h

A polynomial is a weighted least-squares fit at Chebyshev nodes, which comes close
to the least maximum error. Its coefficients are rounded one at a time, and the
later ones are fitted again to make up for that.
"""

import math
import re
import struct
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal, getcontext, localcontext

Function = Callable[[Decimal], Decimal]
getcontext().prec = 120
ONE, TWO, TEN = Decimal(1), Decimal(2), Decimal(10)
NODES = 100
TURN_WORDS = 19


def series(term: Decimal, ratio: Callable[[int], Decimal]) -> Decimal:
    """Sums a series whose term n is ratio(n) times the one before."""
    total, n = Decimal(0), 0
    while total + term != total:
        total, n = total + term, n + 1
        term *= ratio(n)
    return total


def sin(x: Decimal) -> Decimal:
    return series(x, lambda n: -x * x / (2 * n * (2 * n + 1)))


def cos(x: Decimal) -> Decimal:
    return series(ONE, lambda n: -x * x / (2 * n * (2 * n - 1)))


def atan(x: Decimal) -> Decimal:
    return series(x / (1 + x * x), lambda n: 2 * n * x * x / ((2 * n + 1) * (1 + x * x)))


PI = 4 * atan(ONE)


def scaled_erf(x: Decimal) -> Decimal:
    """erf(x) * exp(x^2)."""
    return series(2 * x / PI.sqrt(), lambda n: 2 * x * x / (2 * n + 1))


def scaled_erfc(x: Decimal) -> Decimal:
    """erfc(x) * exp(x^2). The difference cancels, so large x take a continued fraction."""
    if x < 6:
        return (x * x).exp() - scaled_erf(x)
    rest = x
    for n in range(200, 0, -1):
        rest = x + n / (2 * rest)
    return 1 / (PI.sqrt() * rest)


def lgamma(x: Decimal) -> Decimal:
    """From the incomplete gamma function, up to where the integrand has died away."""
    end = Decimal(100)
    return x * end.ln() - end + series(1 / x, lambda n: end / (x + n)).ln()


def odd(function: Function) -> Function:
    """The P for which function(x) = x + x^3 * P(x^2)."""
    return lambda s: (function(s.sqrt()) / s.sqrt() - 1) / s


def erfc_argument(t: Decimal) -> Decimal:
    return 3 * (1 + t) / (1 - t)


@dataclass
class Fit:
    name: str
    comment: str
    function: Function
    # The relative error of the result for each unit of error in the polynomial.
    weight: Function
    low: float
    high: float
    # The number of coefficients for float and for double. 0 leaves the type out.
    terms: tuple[int, int]


FITS = [
    Fit("exp", "exp(R) = 1 + R + R^2 * P(R), for |R| <= ln(2) / 2.",
        lambda r: (r.exp() - 1 - r) / (r * r), abs, -0.347, 0.347, (5, 10)),
    Fit("sinh", "sinh(X) = X + X^3 * P(X^2), for |X| <= 1.",
        odd(lambda x: (x.exp() - (-x).exp()) / 2), lambda s: s, 0, 1, (3, 7)),
    Fit("tanh", "tanh(X) = X + X^3 * P(X^2), for |X| <= 0.625.",
        odd(lambda x: 1 - 2 / (1 + (2 * x).exp())), lambda s: s, 0, 0.391, (5, 11)),
    Fit("log", "ln((2 + U) / (2 - U)) = U + U^3 / 12 + U^5 * P(U^2), for |U| <= 0.344.",
        lambda s: (odd(lambda u: ((2 + u) / (2 - u)).ln())(s) - ONE / 12) / s,
        lambda s: s * s, 0, 0.1184, (3, 7)),
    Fit("sin", "sin(X) = X + X^3 * P(X^2), for |X| <= 0.79.",
        odd(sin), lambda s: s, 0, 0.625, (3, 6)),
    Fit("cos", "cos(X) = 1 + X^2 * P(X^2), for |X| <= 0.79.",
        lambda s: (cos(s.sqrt()) - 1) / s, lambda s: s, 0, 0.625, (4, 7)),
    Fit("tan", "tan(X) = X + X^3 * P(X^2), for |X| <= 0.79.",
        odd(lambda x: sin(x) / cos(x)), lambda s: s, 0, 0.625, (6, 14)),
    Fit("asin", "asin(X) = X + X^3 * P(X^2), for |X| <= 0.5625.",
        odd(lambda x: atan(x / (1 - x * x).sqrt())), lambda s: s, 0, 0.3165, (6, 14)),
    Fit("atan", "atan(X) = X + X^3 * P(X^2), for |X| <= 1.",
        odd(atan), lambda s: s, 0, 1, (8, 20)),
    Fit("erf", "erf(X) = X + X * P(X^2), for |X| <= 1.",
        lambda s: scaled_erf(s.sqrt()) / s.exp() / s.sqrt() - 1, lambda s: ONE, 0, 1, (6, 12)),
    Fit("log2Erfc", "erfc(X) = 2^P(X), for 1 <= X <= 4, to a small absolute error.",
        lambda x: (scaled_erfc(x).ln() - x * x) / TWO.ln(),
        lambda x: scaled_erfc(x) / (x * x).exp(), 1, 4, (6, 0)),
    Fit("erfc", "erfc(X) = exp(-X^2) * P((X - 3) / (X + 3)) / (X + 3), for 0.5 <= X <= 28.",
        lambda t: scaled_erfc(erfc_argument(t)) * (erfc_argument(t) + 3),
        lambda t: 1 - t * t / 2 + t / 2, -0.715, 0.807, (9, 21)),
    Fit("lgamma", "lgamma(2 + X) = X * P(X), for |X| <= 0.5.",
        lambda x: lgamma(2 + x) / x, lambda x: TWO, -0.5, 0.5, (9, 19)),
]  # fmt: skip

PAIRS = {
    "LnTwo": TWO.ln(),
    "LnTen": TEN.ln(),
    "Log2E": 1 / TWO.ln(),
    "Log2Ten": TEN.ln() / TWO.ln(),
    "Log10E": 1 / TEN.ln(),
    "Log10Two": TWO.ln() / TEN.ln(),
    "Twelfth": ONE / 12,
}


def rounded(x: Decimal, kind: str) -> Decimal:
    if kind == "float":
        return Decimal(struct.unpack("f", struct.pack("f", float(x)))[0])
    return Decimal(float(x))


def literal(x: Decimal) -> str:
    return re.sub(r"\.?0*p", "p", float(x).hex())


def dot(a: list[Decimal], b: list[Decimal]) -> Decimal:
    return sum((x * y for x, y in zip(a, b)), Decimal(0))


def print_fit(fit: Fit) -> None:
    middle, radius = (fit.high + fit.low) / 2, (fit.high - fit.low) / 2
    nodes = [Decimal(middle + radius * math.cos(math.pi * (i + 0.5) / NODES)) for i in range(NODES)]
    weights = [fit.weight(x) for x in nodes]
    wanted = [w * fit.function(x) for x, w in zip(nodes, weights)]
    print(f"/// {fit.comment}")
    for kind, terms in zip(("float", "double"), fit.terms):
        powers = [[w * x**n for x, w in zip(nodes, weights)] for n in range(terms)]
        # Each power's part that the higher powers cannot express gives its coefficient.
        parts: list[list[Decimal]] = []
        for power in reversed(powers):
            for other in parts:
                share = dot(power, other) / dot(other, other)
                power = [p - share * o for p, o in zip(power, other)]
            parts.insert(0, power)
        rest, coefficients = wanted, []
        for power, part in zip(powers, parts):
            coefficients.append(rounded(dot(rest, part) / dot(part, part), kind))
            rest = [r - coefficients[-1] * p for r, p in zip(rest, power)]
        if terms:
            print(f"inline {kind} {fit.name}Polynomial({kind} X) {{")
            print(f"// The error is 2^{math.log2(max(abs(r) for r in rest)):.1f}.")
            print(f"return horner(X, {', '.join(map(literal, coefficients))});\n}}")
    print()


def print_half_pi(kind: str, digits: int) -> None:
    rest, parts = PI / 2, []
    for _ in range(3):
        unit = TWO ** (math.frexp(rest)[1] - digits)
        parts.append(rest // unit * unit)
        rest -= parts[-1]
    print(f"template <> inline constexpr {kind} HalfPiParts<{kind}>[3] =")
    print(f"{{{', '.join(map(literal, parts))}}};")


def main() -> None:
    print("""\
//===- Constants.h - Polynomials and constants ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// fit_constants.py writes this file.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_CUDA_MATH_CONSTANTS_H
#define ZEP_CUDA_MATH_CONSTANTS_H

#include "Arithmetic.h"

namespace zep::cuda::math {
""")
    for name, value in PAIRS.items():
        high, low = literal(value), literal(value - rounded(value, "double"))
        print(f"template <typename T> constexpr Pair<T> {name} = makePair<T>({high}, {low});")
    print("\n/// Three positive numbers whose sum is Pi / 2.")
    print("template <typename T> constexpr T HalfPiParts[3] = {};")
    print_half_pi("float", 24)
    print_half_pi("double", 53)
    with localcontext() as context:
        context.prec = 20 * TURN_WORDS + 20
        bits = int(2 ** (64 * TURN_WORDS) / (8 * atan(ONE)))
    words = [f"{bits >> 64 * n & 2**64 - 1:#018x}" for n in range(TURN_WORDS, -1, -1)]
    print("\n/// The bits of 1 / (2 * Pi). The first word is the whole part.")
    print(f"constexpr uint64_t TurnsPerRadian[] = {{{', '.join(words)}}};\n")
    for fit in FITS:
        print_fit(fit)
    print("} // namespace zep::cuda::math\n\n#endif")


if __name__ == "__main__":
    main()
