"""What each constructor parameter may be. A name means the same in every estimator."""

import math
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np


class Rule(NamedTuple):
    """A test of a parameter's value, and the words that describe what passes."""

    accepts: Callable[[Any], bool]
    description: str

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(
            lambda value: self.accepts(value) or other.accepts(value),
            f"{self.description} or {other.description}",
        )


def one_of(*options: str) -> Rule:
    return Rule(
        lambda value: isinstance(value, str) and value in options,
        " or ".join(map(repr, options)),
    )


def instance_of(kind: Any, description: str) -> Rule:
    return Rule(lambda value: isinstance(value, kind), description)


def number(test: Callable[[Any], bool], description: str, kind: Any = Real) -> Rule:
    return Rule(lambda value: isinstance(value, kind) and test(value), description)


def integer_from(lowest: int) -> Rule:
    return number(lambda n: n >= lowest, f"an integer of at least {lowest}", Integral)


NONE = instance_of(type(None), "None")
BOOLEAN = instance_of((bool, np.bool_), "a boolean")
POSITIVE = number(lambda x: 0 < x < math.inf, "a finite number above 0")
NOT_NEGATIVE = number(lambda x: 0 <= x < math.inf, "a finite number of at least 0")

RULES: Mapping[str, Rule] = {
    "C": number(lambda x: x > 0, "a number above 0"),
    "break_ties": BOOLEAN,
    "cache_size": POSITIVE,
    "class_weight": NONE | one_of("balanced") | instance_of(dict, "a dict"),
    "coef0": number(math.isfinite, "a finite number"),
    "decision_function_shape": one_of("ovr", "ovo"),
    "degree": number(lambda n: 0 <= n < 2**31, "an integer from 0 to 2**31 - 1", Integral),
    "epsilon": NOT_NEGATIVE,
    "gamma": one_of("scale", "auto") | NOT_NEGATIVE,
    "kernel": one_of("linear", "poly", "rbf", "sigmoid", "precomputed")
    | Rule(callable, "a callable"),
    "max_iter": integer_from(-1),
    "max_time": NONE | number(lambda x: x > 0, "a number of seconds above 0"),
    "n_jobs": NONE | number(lambda n: n != 0, "an integer other than 0", Integral),
    "nu": number(lambda x: 0 < x <= 1, "a number above 0 and at most 1"),
    "probability": BOOLEAN | one_of("deprecated"),  # scikit-learn's default, which means False
    "random_state": NONE
    | number(lambda n: 0 <= n < 2**32, "an integer from 0 to 2**32 - 1", Integral)
    | instance_of(np.random.RandomState, "a numpy.random.RandomState"),
    "shrinking": BOOLEAN,
    "tol": POSITIVE,
    "verbose": BOOLEAN | integer_from(0),
    "warm_start": BOOLEAN,
}


def check_parameters(estimator: object, rules: Mapping[str, Rule] = RULES) -> None:
    """Raise ValueError for the first parameter that breaks its rule."""
    check_values(type(estimator).__name__, vars(estimator), rules)


def check_values(owner: str, values: Mapping[str, Any], rules: Mapping[str, Rule]) -> None:
    """The same for the arguments of a function."""
    for name, value in values.items():
        rule = rules.get(name)
        if rule is not None and not rule.accepts(value):
            raise ValueError(
                f"The {name!r} parameter of {owner} must be "
                f"{rule.description}. Got {value!r} instead."
            )
