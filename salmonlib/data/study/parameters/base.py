"""How a parameter is declared."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def setting(default: Any, help: str, *, quick: Any = None, **limits: Any) -> Any:
    """Declare a parameter: its default, its help, its value under the ``quick`` preset and its range."""
    return Field(default, description=help, json_schema_extra={"quick": quick}, **limits)


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return [value] if isinstance(value, int | float) else value


#: Lets a list be typed as one value, or as ``a,b,c``.
Listed = BeforeValidator(_listed)
Names = Annotated[list[str], Listed]


class Group(BaseModel):
    """The parameters of one topic. The docstring of a subclass is its heading in the manual."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
