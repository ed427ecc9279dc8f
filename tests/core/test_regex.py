import pkgutil
import re
from importlib import import_module

import pytest

import rolegen
from rolegen.core.regex import regex
from rolegen.prose.patterns import Bilingual


def test_a_pattern_is_compiled_on_first_use_with_its_flags():
    invalid = regex("(")
    with pytest.raises(re.error):
        invalid.search("")
    assert regex("a+", re.IGNORECASE).findall("aA b A") == ["aA", "A"]


def test_every_pattern_of_the_source_compiles():
    names = (module.name for module in pkgutil.walk_packages(rolegen.__path__, "rolegen."))
    values = [value for name in names if ".guard." not in name for value in vars(import_module(name)).values()]
    values += [part for value in values if isinstance(value, Bilingual) for part in vars(value).values()]
    patterns = [value for value in values if isinstance(value, type(regex("")))]
    assert len(patterns) > 200
    assert all(pattern.groups >= 0 for pattern in patterns)
