"""Primes and roots of unity."""

import math


def is_prime(number: int) -> bool:
    """By trial division, which takes milliseconds at the 2^32 that a modulus can reach."""
    return number > 1 and all(number % divisor for divisor in range(2, math.isqrt(number) + 1))


def has_order(element: int, order: int, modulus: int) -> bool:
    return pow(element, order, modulus) == 1 and all(
        pow(element, order // factor, modulus) != 1 for factor in _prime_factors(order)
    )


def root_of_unity(order: int, prime: int) -> int:
    """The first of 2^k, 3^k, … with k = (prime − 1) / order that has exactly that order."""
    powers = (pow(base, (prime - 1) // order, prime) for base in range(2, prime))
    return next(power for power in powers if has_order(power, order, prime))


def _prime_factors(number: int) -> set[int]:
    factors, trial = set(), 2
    while trial * trial <= number:
        if number % trial:
            trial += 1
        else:
            factors.add(trial)
            number //= trial
    return (factors | {number}) - {1}
