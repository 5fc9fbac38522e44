"""Inputs, declared once. The form, the command line and the project file derive from them."""

import inspect
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from engine.core.errors import InputError
from engine.core.i18n import N_, _


@dataclass(frozen=True, eq=False)
class Input:
    """How a setting is offered. Its texts are marked with N_ and translated when shown."""

    label: str
    help: str
    blank: str = N_("auto")  # what None, or an empty list, means
    choices: Mapping[Any, str] = field(default_factory=dict)
    examples: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # named settings
    editor: str = ""  # a special editor; otherwise the setting's type picks one
    flag: str = ""  # on the command line, when it is not the setting's own name
    with_methods: bool = False  # in the form, it stands with the descent rather than the problem
    folded: bool = False  # under "More" in the form
    when: Callable[[Any], bool] = lambda settings: True  # whether it matters now


class Settings(BaseModel):
    """Each field is annotated with its bounds and an Input."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def inputs(cls) -> Iterator[tuple[str, Input]]:
        """A problem's own come first, and then those that it inherits."""
        owners = [inspect.get_annotations(base) for base in cls.__mro__]
        names = (name for own in owners for name in own if name in cls.model_fields)
        for name in dict.fromkeys(names):
            metadata = cls.model_fields[name].metadata
            yield from ((name, item) for item in metadata if isinstance(item, Input))

    @field_validator("*", mode="before")
    @classmethod
    def _as_people_type(cls, value: object, info: ValidationInfo) -> object:
        """10,000 and 1e4 are whole numbers, and 20% is 0.2."""
        annotation = cls.model_fields[info.field_name or ""].annotation
        kinds = {annotation, *get_args(annotation)}
        if not isinstance(value, str) or not kinds & {int, float}:
            return value
        text = plain_number(value)
        return _number(re.sub(r",(?=\d{3}\b)", "", text) if int in kinds else text)

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        """Settings from typed or saved values, or an InputError that names the wrong one."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            path = [part for part in fault["loc"] if isinstance(part, str)]
            spec = dict(cls.inputs()).get(path[0]) if len(path) == 1 else None
            name = _(spec.label) if spec else ".".join(path)
            message = _("{input}: {reason}").format(input=name, reason=_reason(fault))
            raise InputError(message, ".".join(path)) from None

    def salvaged(self, values: Mapping[str, Any]) -> tuple[Self, list[InputError]]:
        """Settings from typed values. One that is wrong stays as it is here, and gives an error."""
        errors: list[InputError] = []
        while True:
            try:
                return self.checked(values), errors
            except InputError as error:
                errors.append(error)
                values = _restored(values, self.model_dump(), error.field.split("."))

    def changed(self, **values: Any) -> Self:
        return self.checked(dict(self) | values)


def _number(text: str) -> float | str:
    """Whole numbers, which may be long, and all that is no number are left for pydantic."""
    with suppress(ValueError):
        if text.endswith("%"):
            return float(text[:-1]) / 100
        if not text.isdigit():
            return float(text)
    return text


def _several(value: object) -> object:
    if not isinstance(value, str):
        return value if isinstance(value, list | tuple) else () if value is None else (value,)
    text = plain_number(value)
    if re.fullmatch(r"\d{1,3}(,\d{3})+", text) and ",0" in text:  # 1,000 is no list, but 10,100 is
        return (text.replace(",", ""),)
    numbers = [*map(_number, split_list(text))]
    if all(isinstance(each, float) or each.isdigit() for each in numbers):
        return numbers
    return [_number(item.strip()) for item in _outside_brackets(text.rstrip(",;"))]


def _outside_brackets(text: str) -> Iterator[str]:
    """The parts between commas, other than those of min(1, t)."""
    depth = first = 0
    for place, sign in enumerate(text):
        depth += (sign in "([") - (sign in ")]")
        if sign in ",;、" and depth <= 0:
            yield text[first:place]
            first = place + 1
    yield text[first:]


SEVERAL = BeforeValidator(_several)  # for a tuple that may be given as one value, or as typed text


def _restored(
    values: Mapping[str, Any], good: Mapping[str, Any], path: list[str]
) -> dict[str, Any]:
    """`values` with the good one at this path of keys, or with none if there is none."""
    name, *rest = path
    others = {key: value for key, value in values.items() if key != name}
    if rest and isinstance(inner := values[name], dict) and rest[0] in inner:
        return others | {name: _restored(inner, good.get(name, {}), rest)}
    return others | ({name: good[name]} if name in good else {})


_REASONS = {
    "greater_than": N_("must be above {gt:g}."),
    "greater_than_equal": N_("must be at least {ge:,}."),
    "less_than": N_("must be below {lt:g}."),
    "less_than_equal": N_("must be at most {le:,}."),
    "finite_number": N_("must be a finite number."),
    "float_parsing": N_("“{typed}” is not a number."),
    "int_parsing": N_("“{typed}” is not a whole number."),
    "int_from_float": N_("“{typed}” is not a whole number."),
    "value_error": "{error}",
    "literal_error": N_("“{typed}” is not one of {expected}."),
    "extra_forbidden": N_("there is no such setting."),
}


def _reason(fault: Mapping[str, Any]) -> str:
    reason = _REASONS.get(fault["type"], N_("“{typed}” cannot be used here."))
    facts = dict(fault.get("ctx", {}))
    if "expected" in facts:
        facts["expected"] = facts["expected"].replace("' or '", "', '")
    return _(reason).format(typed=str(fault["input"])[:40], **facts)


def split_list(text: str) -> list[str]:
    """The items of "1, 2", "(1 2)" or "1，2", as any keyboard types them."""
    plain = plain_number(text).strip("()[] ")
    return re.split(r"\s*[,;、]\s*|\s+", plain.rstrip(",; ")) if plain else []


def plain_number(text: str) -> str:
    """Full-width digits and signs as their ordinary forms."""
    return unicodedata.normalize("NFKC", text).replace("−", "-").replace("。", ".").strip()
