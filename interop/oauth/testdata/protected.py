"""A FastMCP server behind FastMCP's own OAuth provider. Usage: protected.py PORT TOKEN_SECONDS"""

import sys
from dataclasses import dataclass
from hashlib import sha256

from fastmcp import FastMCP
from fastmcp.server.auth.auth import ClientRegistrationOptions, RevocationOptions
from fastmcp.server.auth.providers import in_memory
from fastmcp.server.dependencies import get_access_token

port, lifetime = map(int, sys.argv[1:])
in_memory.DEFAULT_ACCESS_TOKEN_EXPIRY_SECONDS = lifetime


class Provider(in_memory.InMemoryOAuthProvider):
    async def load_access_token(self, token):
        # The base class drops the refresh token too when it is shown an expired access token.
        # The framework checks the expiry of what this returns.
        return self.access_tokens.get(token)


provider = Provider(
    base_url=f"http://127.0.0.1:{port}",
    client_registration_options=ClientRegistrationOptions(enabled=True, valid_scopes=["notes"]),
    revocation_options=RevocationOptions(enabled=True),
    required_scopes=["notes"],
)
app = FastMCP("protected", auth=provider)


@dataclass
class Token:
    digest: str
    client_id: str
    expires_at: int


@app.tool
def token() -> Token:
    """Describes the caller's access token."""
    held = get_access_token()
    return Token(sha256(held.token.encode()).hexdigest(), held.client_id, held.expires_at)


@app.tool
def expire_token() -> bool:
    """Makes the caller's access token expire now."""
    provider.access_tokens[get_access_token().token].expires_at = 1
    return True


app.run(transport="http", host="127.0.0.1", port=port, show_banner=False)
