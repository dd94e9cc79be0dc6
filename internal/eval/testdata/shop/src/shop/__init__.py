from .prices import Cart, discount

__all__ = ["Cart", "discount"]
