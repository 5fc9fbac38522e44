"""An older release must ask for a newer app, and never call a newer project damaged."""

from pathlib import Path

from engine.data.receipt import Receipt
from engine.optimize.methods.registry import METHODS
from engine.problems.registry import TITLES, problem_type
from engine.project import VERSION

PROJECTS = Path(__file__).parents[2] / "projects"


def words_in(schema, path=""):
    """Every field and every choice in a JSON schema."""
    if isinstance(schema, list):
        return {word for each in schema for word in words_in(each, path)}
    if not isinstance(schema, dict):
        return set()
    path = schema.get("title", path) if "properties" in schema else path
    found = {f"{path}={choice}" for choice in schema.get("enum", ())}
    for name, inner in schema.get("properties", {}).items():
        found |= {f"{path}.{name}"} | words_in(inner, f"{path}.{name}")
    return found | words_in([v for k, v in schema.items() if k != "properties"], path)


def vocabulary():
    """All that a project can name."""
    kinds = [Receipt, *(problem_type(key).settings_type for key in TITLES)]
    words = words_in([kind.model_json_schema() for kind in kinds])
    return sorted(words | {f"tab {key}" for key in TITLES} | {f"method {key}" for key in METHODS})


def test_a_new_setting_tab_or_method_raises_the_version():
    pinned = (PROJECTS / f"version-{VERSION}.txt").read_text(encoding="utf-8").splitlines()
    assert vocabulary() == pinned, "see “Changing the format” in docs/project-format.md"


if __name__ == "__main__":
    (PROJECTS / f"version-{VERSION}.txt").write_text("\n".join(vocabulary()) + "\n", "utf-8")
