"""Puts a refusal, and the text that was typed, back into the form that sent it."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from recommender.analysis.report import Form, Report


def marked(result: Report, message: str, typed: Mapping[str, str], refused: Collection[str]) -> Report:
    """`typed` has the posted fields or, if some parameters were `refused`, the parameters."""

    def is_sender(form: Form) -> bool:
        if form.action:
            return not refused and form.action == typed.get("action")
        return any(field.name in refused and field.kind != "hidden" for field in form.fields)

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
