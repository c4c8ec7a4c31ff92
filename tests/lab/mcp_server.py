"""A scripted MCP server on loopback."""

from lab.provider import FakeServer, Reply


class FakeMcp(FakeServer):
    """Lists one tool on each page, and answers a call with `answer`."""

    base_path = "/mcp"

    def __init__(self, key=""):
        super().__init__()
        self.key, self.tools, self.answer = key, {"echo": "Repeats", "time": "Tells the time"}, None

    @property
    def calls(self):
        return [each for each in self.requests if each.json and each.json["method"] == "tools/call"]

    def reply_to(self, request):
        if self.key and request.headers.get("Authorization") != f"Bearer {self.key}":
            return Reply(status=401)
        if not request.json or "id" not in request.json:
            return Reply(status=202 if request.json else 200, body="")
        method, params = request.json["method"], request.json.get("params") or {}
        if method == "initialize":
            info = {"name": "lab", "version": "1"}
            result = {**params, "capabilities": {"tools": {}}, "serverInfo": info}
        elif method == "tools/list":
            page = int(params.get("cursor", 0))
            name, description = list(self.tools.items())[page]
            result = {"tools": [{"name": name, "description": description, "inputSchema": {}}]}
            result |= {"nextCursor": str(page + 1)} if page + 1 < len(self.tools) else {}
        elif self.answer:
            return self.answer
        else:
            result = {"content": [{"type": "text", "text": f"{params['arguments']} {self.key}"}]}
        body = {"jsonrpc": "2.0", "id": request.json["id"], "result": result}
        return Reply(body=body, headers={"Mcp-Session-Id": "s1"})
