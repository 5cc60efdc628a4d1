"""What the site's forms and the admin's share."""

import hashlib
import json
from typing import Any

from django import forms
from django.utils.functional import cached_property
from django.utils.safestring import SafeString


def with_plain_line_breaks(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


class LinesField(forms.CharField):
    """Browsers send a line break as two characters, but count it as one."""

    def to_python(self, value: Any) -> str:
        return with_plain_line_breaks(super().to_python(value) or "")


class InitialDigestField(forms.BoundField):
    """Renders beside its input a hidden digest of the value that the page first showed.

    Django's `show_hidden_initial` cannot tell an empty selection from a missing one, so it loses a change to an empty
    many-to-many field when the form comes back with errors.
    """

    def __str__(self) -> SafeString:
        if not self.remembers:
            return super().__str__()
        shown = self.form.data.get(self.html_initial_name) or self.digest(self.initial)
        return self.as_widget() + forms.HiddenInput().render(self.html_initial_name, shown)

    __html__ = __str__

    @property
    def remembers(self) -> bool:
        instance = getattr(self.form, "instance", None)
        is_new = instance is not None and instance.pk is None
        return not (is_new or self.is_hidden or self.field.disabled or isinstance(self.field, forms.FileField))

    @property
    def is_untouched(self) -> bool:
        return self.remembers and self.form.data.get(self.html_initial_name) == self.digest(self.data)

    def digest(self, value: Any) -> str:
        """The same for a stored value and for what a browser sends back after showing it."""
        # The admin wraps the widgets of related fields.
        widget: forms.Widget = vars(self.field.widget).get("widget", self.field.widget)
        if isinstance(widget, forms.CheckboxInput):
            shown: Any = str(bool(value))
        else:
            shown = widget.format_value(self.field.prepare_value(value))
        parts = shown if isinstance(shown, list) else [shown]
        texts = sorted(with_plain_line_breaks(part) for part in parts if part)
        return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:16]


class ChangesOnly(forms.BaseForm):
    """Saving an older tab changes only the fields that were changed in that tab.

    Put it first among a form's bases, give the form the stored values (`instance` or `initial`) when it is posted too,
    and render each field as `{{ field }}`. A field left as it was shown is cleaned to the value stored now, and is not
    in `changed_data`.
    """

    bound_field_class = InitialDigestField

    @cached_property
    def untouched(self) -> list[str]:
        return [field.name for field in self if isinstance(field, InitialDigestField) and field.is_untouched]

    @cached_property
    def changed_data(self) -> list[str]:
        return [name for name in super().changed_data if name not in self.untouched]

    def full_clean(self) -> None:
        # Django cleans a disabled field to its initial value, whatever was posted.
        fields = [self.fields[name] for name in self.untouched]
        for field in fields:
            field.disabled = True
        super().full_clean()
        for field in fields:
            field.disabled = False
