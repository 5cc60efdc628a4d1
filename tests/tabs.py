"""A page's form as a browser would send it, however long ago the page was opened."""

from html.parser import HTMLParser


class Tab(HTMLParser):
    def __init__(self, client, url, response=None):
        super().__init__()
        self.client, self.url, self.fields = client, url, {}
        self.textarea = self.select = None
        self.response = response or client.get(url)
        self.feed(self.response.text)

    def save(self, **changes):
        """A change to None leaves the field out, as for an unticked box."""
        fields = {name: value for name, value in (self.fields | changes).items() if value is not None}
        return self.client.post(self.url, fields)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "input" and "name" in attrs and attrs.get("type") not in ("submit", "file"):
            if attrs.get("type") not in ("checkbox", "radio"):
                self.fields[attrs["name"]] = attrs.get("value", "")
            elif "checked" in attrs:
                self.fields[attrs["name"]] = attrs.get("value", "on")
        elif tag == "textarea":
            self.textarea = attrs["name"]
            self.fields[self.textarea] = ""
        elif tag == "select":
            self.select = self.fields[attrs["name"]] = []
        elif tag == "option" and "selected" in attrs:
            self.select.append(attrs["value"])

    def handle_data(self, data):
        if self.textarea:
            self.fields[self.textarea] = data.removeprefix("\n").replace("\r\n", "\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        self.textarea = None
