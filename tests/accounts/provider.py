"""An OpenID Connect provider on the fake server: discovery, the code flow with PKCE, and a signed ID token."""

import base64
import hashlib
import secrets
import time
from functools import cache
from urllib.parse import parse_qsl, urlencode

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

from moviesite.config.oidc import Provider
from tests.fake_server import Reply

JSON = {"Content-Type": "application/json"}
CLIENT_ID, SECRET = "club", "the-secret-of-the-club"


@cache
def signing_key(owner="provider"):
    return rsa.generate_private_key(65537, 2048)


class FakeProvider:
    """It signs `person` in without asking. Change `id_claims`, `signing` or `discovery` to make it misbehave."""

    def __init__(self, server, settings):
        self.url, self.server, self.grants, self.profiles, self.id_claims = server.url, server, {}, {}, {}
        self.person = {"sub": "7", "preferred_username": "Lin Hua@campus", "email": "mei@example.org"}
        self.signing = signing_key(), "RS256", {"kid": "1"}
        self.discovery = {
            "issuer": self.url,
            "authorization_endpoint": f"{self.url}/authorize",
            "token_endpoint": f"{self.url}/token",
            "userinfo_endpoint": f"{self.url}/userinfo",
            "jwks_uri": f"{self.url}/keys",
            "response_types_supported": ["code"],
            "subject_types_supported": ["public"],
            "id_token_signing_alg_values_supported": ["RS256"],
        }
        key = jwt.algorithms.RSAAlgorithm.to_jwk(signing_key().public_key(), as_dict=True) | {"kid": "1"}
        server.on("/.well-known/openid-configuration", lambda _request: Reply(self.discovery, headers=JSON))
        server.on("/keys", Reply({"keys": [key]}, headers=JSON))
        server.on("/authorize", self.authorize)
        server.on("/token", self.token)
        server.on("/userinfo", self.userinfo)
        settings.OIDC = Provider(self.url, CLIENT_ID, SECRET, "校园")

    def authorize(self, request):
        query = request.query
        required = {"client_id": CLIENT_ID, "response_type": "code", "code_challenge_method": "S256"}
        if not required.items() <= query.items() or "openid" not in query["scope"].split():
            return Reply(status=400)
        self.grants[code := secrets.token_hex(8)] = query
        back = f"{query['redirect_uri']}?{urlencode({'code': code, 'state': query['state']})}"
        return Reply(status=302, headers={"Location": back})

    def token(self, request):
        form = dict(parse_qsl(request.body.decode()))
        if "client_secret_basic" in self.discovery.get("token_endpoint_auth_methods_supported", "client_secret_basic"):
            expected = "Basic " + base64.b64encode(f"{CLIENT_ID}:{SECRET}".encode()).decode()
            is_client = request.headers.get("Authorization") == expected
        else:
            is_client = (form.get("client_id"), form.get("client_secret")) == (CLIENT_ID, SECRET)
        if not is_client:
            return Reply({"error": "invalid_client"}, 401, JSON)
        grant, digest = self.grants.pop(form["code"], {}), hashlib.sha256(form["code_verifier"].encode()).digest()
        proof = {"code_challenge": base64.urlsafe_b64encode(digest).decode().rstrip("=")}
        if not (proof | {"redirect_uri": form["redirect_uri"]}).items() <= grant.items():
            return Reply({"error": "invalid_grant"}, 400, JSON)
        now = int(time.time())
        claims = {"iss": self.url, "sub": self.person["sub"], "aud": CLIENT_ID, "iat": now, "exp": now + 60}
        id_token = jwt.encode(claims | self.id_claims, *self.signing)
        self.profiles[f"Bearer {(access := secrets.token_hex(8))}"] = self.person | {"email_verified": True}
        return Reply({"access_token": access, "token_type": "Bearer", "id_token": id_token}, headers=JSON)

    def userinfo(self, request):
        profile = self.profiles.get(request.headers.get("Authorization"))
        return Reply(profile, headers=JSON) if profile else Reply(status=401)
