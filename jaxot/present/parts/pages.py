"""HTML from the templates. Every value is escaped, unless its template marks it as safe."""

import functools
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import jinja2


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values).strip()


@functools.cache
def _environment() -> "jinja2.Environment":
    import jinja2

    loader = jinja2.PackageLoader("jaxot.present")
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
