"""The Jinja templates that ship with the package."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from rolegen.core.cache import cached
from rolegen.core.yamltext import one_line
from rolegen.prose.markdown import code_span

if TYPE_CHECKING:
    import jinja2


def templates_dir() -> Path:
    """Return the templates folder. It is inside the package in a wheel, and beside the package in a checkout."""
    package = Path(__file__).resolve().parent.parent
    bundled = package / "_templates"
    return bundled if bundled.is_dir() else package.parent / "templates"


@cached
def _environment() -> "jinja2.Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(templates_dir()),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["code"] = code_span
    environment.filters["codes"] = lambda texts, separator=", ": separator.join(map(code_span, texts))
    environment.filters["yaml"] = one_line
    return environment


def fill(template: str, /, **values: Any) -> str:
    """Return a template filled with `values`. They are inserted literally, and never evaluated as templates."""
    return _environment().get_template(template).render(values)
