"""Paging for listings."""


def page_count(items: int, per_page: int) -> int:
    """Return the number of pages needed for `items` entries.

    >>> page_count(20, 10), page_count(0, 10)
    (2, 0)
    """
    return items // per_page
