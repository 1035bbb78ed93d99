"""A FastMCP server whose signatures yield the schema shapes that Pydantic sends."""

from datetime import datetime
from enum import Enum
from typing import Annotated, Literal

from fastmcp import Context, FastMCP
from fastmcp.exceptions import ToolError
from pydantic import BaseModel, Field

app = FastMCP("pantry", version="1.0.0")


class Shelf(str, Enum):
    COLD = "cold"
    DRY = "dry"


class Weight(BaseModel):
    unit: Literal["grams"]
    grams: float


class Count(BaseModel):
    unit: Literal["pieces"]
    pieces: int


class Jar(BaseModel):
    label: str
    shelf: Shelf
    amount: Annotated[Weight | Count, Field(discriminator="unit")]
    opened: datetime | None = None
    tags: list[str] = []


class Recipe(BaseModel):
    name: str
    parts: list["Recipe"] = []


jars: dict[str, Jar] = {}


@app.tool
def scale(servings: int, factor: int | None = None) -> int:
    """Multiplies a number of servings, by two unless told otherwise."""
    return servings * (2 if factor is None else factor)


@app.tool
def store(jar: Jar) -> Jar:
    """Puts a jar in the pantry and returns it."""
    jars[jar.label] = jar
    return jar


@app.tool
def take(label: str) -> Jar:
    """Removes a jar from the pantry."""
    if label not in jars:
        raise ToolError(f"no jar is labelled {label}")
    return jars.pop(label)


@app.tool
def labels(shelf: Shelf | None = None) -> list[str]:
    """Lists the labels on one shelf, or on all."""
    return sorted(jar.label for jar in jars.values() if shelf in (None, jar.shelf))


@app.tool
def ingredients(recipe: Recipe) -> dict[str, int]:
    """Counts the parts of a recipe that have no parts themselves."""
    counts: dict[str, int] = {}
    pending = [recipe]
    while pending:
        part = pending.pop()
        pending.extend(part.parts)
        if not part.parts:
            counts[part.name] = counts.get(part.name, 0) + 1
    return counts


@app.tool
def swap(pair: tuple[str, int]) -> tuple[int, str]:
    """Reverses a pair."""
    return pair[1], pair[0]


@app.tool
async def simmer(steps: int, ctx: Context) -> str:
    """Reports progress once a step."""
    for step in range(1, steps + 1):
        await ctx.report_progress(step, steps)
    return "done"


@app.resource("pantry://rules")
def rules() -> str:
    return "First in, first out."


@app.resource("pantry://jars/{label}")
def shelf_of(label: str) -> str:
    return jars[label].shelf.value


@app.prompt
def menu(course: str, style: str = "plain") -> str:
    return f"Suggest a {style} {course}."
