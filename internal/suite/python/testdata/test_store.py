import os
import unittest
from unittest import mock

import pytest
import store
from store import Cart, Die, new_id, pairs, set_rate, take, tax, total, visit

PRICES = [1, 2]
PRICES.append(3)
ROWS = [([1], 1), ([1, 2], 3)]


@pytest.fixture
def prices():
    return [4, 5]


@pytest.fixture
def cart(prices):
    made = Cart(*prices)
    made.add(1)
    return made


def check(amount, want):
    got = tax(amount)
    assert got == want


@pytest.mark.parametrize("discount", [0, 1])
@pytest.mark.parametrize("given,want", ROWS)
def test_rows(given, want, discount):
    assert total(given, discount=discount) == want - discount


@pytest.mark.parametrize("given,left", [([1, 2], [1]), ([3], [])])
def test_take_changes_its_argument(given, left):
    take(given)
    assert given == left


def test_constants_and_fixtures(prices):
    assert total(prices) == 9


def test_constant_that_grew():
    assert total(PRICES) == 6


def test_errors():
    for bad in (-1, -2):
        with pytest.raises(ValueError, match="negative"):
            total([bad])


def test_precedence():
    amount = 60 + 40
    assert tax(amount * 2) == amount // 5


def test_rebinding():
    amount = 100
    first = tax(amount)
    amount = 200
    assert first == 10
    assert tax(amount) == 20


def test_helper():
    check(100, 10)
    check(0, 0)


def test_same_list_twice():
    items = [1, 2]
    assert take(items) == 2
    assert take(items) == 1


def test_alias():
    items = [1]
    holder = {"items": items}
    holder["items"].append(2)
    assert total(items) == 3


def test_chance():
    die = Die()
    assert total([die.face]) == die.face


def test_generator():
    found = pairs([1, 2, 3])
    assert next(found) == (1, 2)
    assert next(found) == (2, 3)


def test_state():
    assert visit("a") == 1
    assert visit("b") == 2


def test_counter():
    assert new_id() == 1
    assert new_id() == 2


def test_setting():
    assert set_rate(50) is None
    assert tax(100) == 50


def test_patch():
    with mock.patch.dict(os.environ, STORE_TAX="20"):
        assert tax(100) == 20


def test_module_attribute():
    store.RATE = {"percent": 30}
    assert store.tax(100) == 30


def test_fixture_that_acts(cart):
    assert cart.cost == 10


def test_rounds_that_build_on_each_other():
    cart = Cart()
    for price, count in [(5, 1), (6, 2)]:
        assert cart.add(price) == count


def test_operator():
    assert (Cart(1) + Cart(2)).cost == 3


class CartTest(unittest.TestCase):
    first = 7

    def setUp(self):
        self.cart = Cart(self.first)

    def test_cost(self):
        self.assertEqual(7, self.cart.cost)

    def test_add(self):
        self.assertEqual(self.cart.add(1), 2)
        self.assertEqual(self.cart.cost, 8)
