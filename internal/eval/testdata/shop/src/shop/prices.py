import functools

FREE_FROM = 100


@functools.cache
def discount(price: int, percent: int = 10) -> int:
    """Take a percentage off a price."""
    if percent > 50:
        raise ValueError("too generous")
    return price - price * percent // 100


def undocumented(n: int) -> int:
    return n + 1


class Cart:
    def __init__(self, *prices: int) -> None:
        self.__prices = prices

    def total(self) -> int:
        """Add up the prices, with postage on a small order."""
        goods = sum(self.__prices)
        return goods if goods >= FREE_FROM else goods + 5
