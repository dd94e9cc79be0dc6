import unittest

from shop import Cart, discount
from shop.prices import undocumented


def test_discount():
    assert discount(100) == 90
    assert discount(0) == 0
    assert discount(200, 25) == 150
    assert discount(200, percent=50) == 100


def test_discount_never_raises_a_price():
    for price, percent in [(7, 0), (300, 33)]:
        prices = [price]
        prices.append(discount(price, percent))
        assert prices == sorted(prices, reverse=True)


def test_discount_needs_a_package_that_is_not_installed():
    import absent_package

    assert discount(absent_package.PRICE) == 9


def test_undocumented():
    assert undocumented(0) == 1
    assert undocumented(1) == 2
    assert undocumented(2) == 3
    assert undocumented(3) == 4


class PricesTest(unittest.TestCase):
    def setUp(self):
        self.cart = Cart(60, 50)

    def test_limit(self):
        with self.assertRaisesRegex(ValueError, "too generous"):
            discount(100, 51)

    def test_large(self):
        self.assertEqual(self.cart.total(), 110)

    def test_postage(self):
        self.assertEqual(Cart().total(), 5)
        self.assertEqual(Cart(99).total(), 104)
        self.assertEqual(Cart(100).total(), 100)
