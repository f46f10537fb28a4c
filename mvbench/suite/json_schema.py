"""The JSON Schema of a suite, for editors. It is derived from the models that check suites."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from mvbench.suite.schema import Entry, OneOrMore, Suite


def suite_schema() -> dict[str, Any]:
    """The keys and types of a suite. Names and parameters depend on plugins, and are left open."""
    schema = Suite.model_json_schema(schema_generator=_WithShorthand)
    return {"$schema": _WithShorthand.schema_dialect, **schema}


def _either(*choices: JsonSchemaValue) -> JsonSchemaValue:
    """Any of the choices, in one flat list, for which editors give plainer messages."""
    flat = [each for choice in choices for each in choice.get("anyOf", [choice])]
    return {"anyOf": [each for at, each in enumerate(flat) if each not in flat[:at]]}


class _WithShorthand(GenerateJsonSchema):
    """Adds the spellings that the models' validators accept, which pydantic cannot see."""

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        """A reference may be a bare name."""
        mapping = super().model_schema(schema)
        if not issubclass(schema["cls"], Entry):
            return mapping
        about = {key: mapping.pop(key) for key in ("title", "description") if key in mapping}
        return about | _either({"type": "string", "minLength": 1}, mapping)

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        """Null stands for a key's default."""
        value = super().default_schema(schema)
        default = {"default": value.pop("default")} if "default" in value else {}
        return _either(value, {"type": "null"}) | default

    def function_before_schema(
        self, schema: core_schema.BeforeValidatorFunctionSchema
    ) -> JsonSchemaValue:
        """One item stands for a list of one."""
        value = super().function_before_schema(schema)
        one_or_more = schema["function"]["function"] is OneOrMore.func
        return _either(value, value["items"]) if one_or_more else value

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        """A name may be written as a number."""
        text = super().str_schema(schema)
        return _either(text, {"type": "number"}) if schema.get("coerce_numbers_to_str") else text

    def field_title_should_be_set(self, schema: Any) -> bool:
        """A title would only repeat the key."""
        return False
