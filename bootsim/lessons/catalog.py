"""The bundled lessons, as their lesson.toml files describe them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from bootsim.errors import InputError, did_you_mean
from bootsim.firmware.samples import LESSONS, read_recipe


class Step(NamedTuple):
    """One screen: the exhibits, then what they mean, then a question that the next step answers."""

    title: str
    show: Sequence[dict[str, Any]] = ()  # see Exhibits
    text: str = ""
    question: str = ""


class Lesson(NamedTuple):
    number: int
    name: str
    about: str
    board: str
    steps: list[Step]

    @property
    def folder(self) -> Path:
        return LESSONS / self.name


def all_lessons() -> list[Lesson]:
    """In the order of the course."""
    recipes = {path.parent.name: read_recipe(path) for path in LESSONS.glob("*/lesson.toml")}
    return sorted(
        Lesson(recipe["number"], name, recipe["about"], recipe["board"], [Step(**step) for step in recipe["step"]])
        for name, recipe in recipes.items()
    )


def lesson_named(name: str) -> Lesson:
    lessons = {lesson.name: lesson for lesson in all_lessons()}
    if name not in lessons:
        raise InputError(f"there is no lesson {name}.{did_you_mean(name, lessons)} The lessons: {', '.join(lessons)}.")
    return lessons[name]
