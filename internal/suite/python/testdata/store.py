"""The functions that test_store.py tests. Several change their arguments or keep state."""

import itertools
import os
import random

RATE = {"percent": 10}
_ids = itertools.count(1)
_seen = []


def total(prices, discount=0):
    """Add up prices.

    >>> total([1, 2])
    3
    >>> prices = [5]
    >>> prices.append(6)
    >>> total(prices)
    11
    """
    if any(price < 0 for price in prices):
        raise ValueError("a price is negative")
    return sum(prices) - discount


def tax(amount):
    return amount * int(os.environ.get("STORE_TAX", RATE["percent"])) // 100


def set_rate(percent):
    RATE["percent"] = percent


def take(items):
    return items.pop()


def visit(name):
    _seen.append(name)
    return len(_seen)


def new_id():
    return next(_ids)


def pairs(items):
    yield from zip(items, items[1:])


class Die:
    def __init__(self):
        self.face = random.randrange(10**9)


class Cart:
    def __init__(self, *prices):
        self.prices = list(prices)

    def add(self, price):
        self.prices.append(price)
        return len(self.prices)

    def __add__(self, other):
        return Cart(*self.prices, *other.prices)

    @property
    def cost(self):
        return total(self.prices)
