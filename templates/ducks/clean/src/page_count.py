"""Paging for listings."""


def page_count(items: int, per_page: int) -> int:
    """Return the number of pages needed for `items` entries.

    >>> page_count(20, 10), page_count(21, 10), page_count(0, 10)
    (2, 3, 0)
    >>> page_count(5, 0)
    Traceback (most recent call last):
    ValueError: per_page must be at least 1
    """
    if per_page < 1:
        raise ValueError("per_page must be at least 1")
    return (items + per_page - 1) // per_page
