"""What a page holds: its words, links and forms."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urldefrag, urljoin

READ_ALOUD = ("aria-label", "title", "placeholder")


@dataclass
class Form:
    method: str
    address: str
    fields: dict = field(default_factory=dict)
    choices: list = field(default_factory=list)  # a name and value for each button, and each of the admin's actions

    def submissions(self):
        return [self.fields | choice for choice in self.choices or [{}]]


class Document(HTMLParser):
    """Empty boxes in its forms are filled with `typed`."""

    def __init__(self, html, address, typed):
        super().__init__()
        self.address, self.typed = address, typed
        self.elements, self.texts, self.links, self.forms = [], [], [], []
        self.form = self.select = None
        self.feed(html)

    def all(self, tag):
        return [attributes for name, attributes in self.elements if name == tag]

    def absolute(self, link):
        return urldefrag(urljoin(self.address, link)).url

    def handle_data(self, data):
        if data.strip() and self.cdata_elem != "script":
            self.texts.append(data.strip())

    def handle_starttag(self, tag, attrs):
        attributes = {name: value or "" for name, value in attrs}
        self.elements.append((tag, attributes))
        self.texts += [attributes[name] for name in READ_ALOUD if name in attributes]
        if tag == "a" and "href" in attributes:
            self.links.append(self.absolute(attributes["href"]))
        elif tag == "form":
            self.form = Form(attributes.get("method", "get").lower(), self.absolute(attributes.get("action", "")))
            self.forms.append(self.form)
        elif self.form:
            self.add_control(tag, attributes)

    def handle_endtag(self, tag):
        if tag == "form":
            self.form = None

    def add_control(self, tag, attributes):
        name, value, kind = attributes.get("name"), attributes.get("value", ""), attributes.get("type", tag)
        if tag == "option" and self.select == "action":
            self.form.choices.append({self.select: value})
        elif tag == "option" and self.select:
            self.form.fields[self.select] = value
        elif tag == "select":
            self.select = name
        elif kind in ("button", "submit"):
            self.form.choices.append({name: value} if name else {})
        elif name and name != "csrfmiddlewaretoken":
            blank = {"checkbox": "on", "hidden": "", "date": "2020-02-02", "number": "1"}.get(kind, self.typed)
            self.form.fields[name] = value or blank
