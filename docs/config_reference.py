"""Write docs/config.md from the schemas: python docs/config_reference.py"""

import json
from pathlib import Path

from stemloop.runtime.config import schema, section_names

INTRODUCTION = """# Config reference

Generated from `workflow/schemas` by `python docs/config_reference.py`. [The workflow](workflow.md) explains how
sections run and chain. A key that takes a list also takes a single value.
"""


def key_rows(rules, prefix=""):
    for key, rule in rules["properties"].items():
        if "$ref" in rule:
            continue
        is_required = (rule.get("minItems") or rule.get("minLength")) and not rule["default"]
        default = "required" if is_required else f"`{json.dumps(rule['default'])}`"
        description = rule["description"].replace("|", r"\|")
        yield f"| `{prefix}{key}` | {default} | {description} |\n"
        if "properties" in rule.get("items", {}):
            yield from key_rows(rule["items"], f"{prefix}{key}[].")


def reference():
    text = INTRODUCTION
    for name in ("config", *section_names()):
        title = "Top level" if name == "config" else f"`{name}`"
        text += f"\n## {title}\n\n{schema(name)['description']}\n\n| Key | Default | Meaning |\n|---|---|---|\n"
        entry = schema(name)["additionalProperties"]
        text += "".join(key_rows(entry, "NAME.") if entry else key_rows(schema(name)))
    return text


if __name__ == "__main__":
    Path(__file__).with_name("config.md").write_text(reference(), encoding="utf-8")
