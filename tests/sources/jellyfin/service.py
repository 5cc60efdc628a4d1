"""A stand-in for Jellyfin, with the paths, parameters and fields of its OpenAPI description."""

import datetime
import json
import re
import uuid
from urllib.parse import unquote

from tests.fake_server import Reply

KEY, SERVER_ID, FILMS, BASE = "c0ffee" * 5 + "42", "5e" * 16, "f1" * 16, "/jellyfin"
ITEMS_PARAMETERS = {
    *("userId", "parentId", "startIndex", "limit", "recursive", "includeItemTypes", "excludeLocationTypes", "fields"),
    *("sortBy", "isPlayed", "enableUserData", "enableImages", "collapseBoxSetItems"),
}
UNAUTHORIZED, NOT_FOUND = Reply(status=401), Reply(status=404)


class FakeJellyfin:
    def __init__(self, server):
        self.server, self.url, self.id = server, server.url + BASE, SERVER_ID
        self.libraries = {FILMS: ("Films", "movies"), "a0" * 16: ("Music", "music")}
        self.items, self.users, self.codes, self.sessions = {}, {}, {}, set()
        self.has_quick_connect = True
        server.on("*", self.answer)

    def add(self, name, year=None, *, library=FILMS, **ids):
        key = uuid.uuid4().hex
        self.items[key] = library, {"Id": key, "Name": name, "Type": "Movie", "ProviderIds": ids}
        if year:  # Jellyfin leaves out what is null.
            self.items[key][1]["ProductionYear"] = year
        return key

    def user(self, name):
        """Their UserData by item."""
        return self.users.setdefault(user_id(name), {})

    def play(self, name, key, when, *, position=0):
        """`Played` stays set through a rewatch."""
        played = not position or self.user(name).get(key, {}).get("Played", False)
        date = when.astimezone(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%S.%f7Z")
        self.user(name)[key] = {"Key": key, "Played": played, "PlaybackPositionTicks": position, "LastPlayedDate": date}

    def enter_code(self, name, code):
        self.user(name)
        next(one for one in self.codes.values() if one["Code"] == code).update(Authenticated=True, user=name)

    def answer(self, request):
        scheme, _, rest = request.headers.get("Authorization", "").partition(" ")
        parts = {name: unquote(value) for name, value in re.findall(r'(\w+)="([^"]*)"', rest)}
        if scheme != "MediaBrowser" or not all(map(parts.get, ["Client", "Device", "DeviceId", "Version"])):
            return Reply("Error processing request.", 400)
        token = parts.get("Token")
        match request.method, request.path.removeprefix(BASE) if request.path.startswith(BASE) else "":
            case "GET", "/System/Info" | "/Library/VirtualFolders" | "/Items" if token != KEY:
                return UNAUTHORIZED
            case "GET", "/System/Info":
                return Reply({"Id": self.id, "ServerName": "Attic", "Version": "10.11.0"})
            case "GET", "/Library/VirtualFolders":
                libraries = self.libraries.items()
                return Reply([{"ItemId": key, "Name": name, "CollectionType": kind} for key, (name, kind) in libraries])
            case "GET", "/Items":
                return self.list_items(request.query)
            case "POST", "/Sessions/Logout" if token in self.sessions:
                self.sessions.remove(token)
                return Reply(status=204)
            case method, path if "QuickConnect" in path:
                return self.quick_connect(method, path, request) if self.has_quick_connect else UNAUTHORIZED
        return NOT_FOUND

    def list_items(self, query):
        if query.keys() - ITEMS_PARAMETERS or query["recursive"] != "true":
            return Reply(status=400)
        if "userId" in query and query["userId"] not in self.users:
            return NOT_FOUND
        data = self.users.get(query.get("userId"), {})
        items = [item for library, item in self.items.values() if query.get("parentId", library) == library]
        if query.get("isPlayed") == "true":
            items = [item for item in items if data.get(item["Id"], {}).get("Played")]
        start, hidden = int(query["startIndex"]), {"ProviderIds"} - set(query.get("fields", "").split(","))
        page = [
            {name: item[name] for name in item.keys() - hidden}
            | ({"UserData": data[item["Id"]]} if item["Id"] in data else {})
            for item in items[start : start + int(query["limit"])]
        ]
        return Reply({"Items": page, "TotalRecordCount": len(items), "StartIndex": start})

    def quick_connect(self, method, path, request):
        if (method, path) == ("POST", "/QuickConnect/Initiate"):
            secret = uuid.uuid4().hex.upper()
            self.codes[secret] = {"Secret": secret, "Code": str(481_516 + len(self.codes)), "Authenticated": False}
            return Reply(self.codes[secret])
        if (method, path) == ("GET", "/QuickConnect/Connect") and request.query["secret"] in self.codes:
            return Reply(self.codes[request.query["secret"]] | {"user": None})
        is_signing_in = (method, path) == ("POST", "/Users/AuthenticateWithQuickConnect")
        if is_signing_in and (name := self.codes.get(json.loads(request.body)["Secret"], {}).get("user")):
            self.sessions.add(token := uuid.uuid4().hex)
            return Reply({"User": {"Id": user_id(name), "Name": name}, "AccessToken": token, "ServerId": self.id})
        return NOT_FOUND


def user_id(name):
    return uuid.uuid5(uuid.NAMESPACE_OID, name).hex
