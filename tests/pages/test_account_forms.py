import pytest
from django import forms
from django.test.html import parse_html

from moviesite.pages.account_forms import LongSelect


@pytest.mark.parametrize("value", [None, "", "Asia/Shanghai", "unknown"])
def test_a_long_select_is_drawn_as_django_would_draw_it(value):
    choices = [("", "Any"), ("Asia/Shanghai", "Shanghai"), ('"', "<b>")]
    ours, usual = (
        widget({"class": "wide"}, choices).render("zone", value, {"id": "id_zone", "required": True})
        for widget in (LongSelect, forms.Select)
    )
    assert parse_html(ours) == parse_html(usual)
