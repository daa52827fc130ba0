"""Puts a refusal, and the text that was typed, back into the form that sent it."""

from collections.abc import Callable, Collection, Mapping

from msgspec.structs import replace

from footpath.dashboard.data.result import Form, Result


def in_posted(result: Result, message: str, posted: Mapping[str, str]) -> Result:
    return _marked(result, message, posted, lambda form: bool(form.action) and form.action == posted.get("action"))


def in_parameters(result: Result, message: str, typed: Mapping[str, str], refused: Collection[str]) -> Result:
    def is_sender(form: Form) -> bool:
        return not form.action and any(field.name in refused and field.kind != "hidden" for field in form.fields)

    return _marked(result, message, typed, is_sender)


def _marked(result: Result, message: str, typed: Mapping[str, str], is_sender: Callable[[Form], bool]) -> Result:
    result = replace(result, refresh_seconds=0)  # a refresh would take the text away again
    forms = (block for block in (*result.controls, *result.blocks) if isinstance(block, Form))
    if (sender := next(filter(is_sender, forms), None)) is None:
        return replace(result, alert=message)
    fields = [
        field if field.kind == "hidden" else replace(field, value=typed.get(field.name, field.value))
        for field in sender.fields
    ]
    refilled = replace(sender, fields=fields, alert=message)
    return replace(
        result,
        controls=[refilled if control is sender else control for control in result.controls],
        blocks=[refilled if block is sender else block for block in result.blocks],
    )
