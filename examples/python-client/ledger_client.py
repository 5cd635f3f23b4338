"""A client for approval-ledger that knows only what the ledger's /openapi.json says."""

import json
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import Request, urlopen


class LedgerRefusal(Exception):
    """The ledger answered with a problem document."""

    def __init__(self, problem):
        super().__init__(f"{problem['code']}: {problem['detail']}")
        self.code = problem["code"]
        self.problem = problem


class LedgerClient:
    def __init__(self, url, token, timeout=10):
        self._url = url.rstrip("/")
        self._token = token
        self._timeout = timeout
        self._routes = {
            operation["operationId"]: (method.upper(), path, operation["parameters"])
            for path, methods in self._send("GET", "/openapi.json")["paths"].items()
            for method, operation in methods.items()
        }

    def call(self, operation_id, /, **fields):
        """Calls any operation that answers with JSON."""
        method, path, parameters = self._routes[operation_id]
        query = {}
        for parameter in parameters:
            name = parameter["name"]
            if parameter["in"] == "path":
                path = path.replace(f"{{{name}}}", quote(fields.pop(name), safe=""))
            elif parameter["in"] == "query" and name in fields:
                value = fields.pop(name)
                query[name] = value if isinstance(value, str) else json.dumps(value)
        if method == "POST":
            return self._send(method, path, json.dumps(fields).encode())
        if fields:
            raise TypeError(f"{operation_id} does not take {', '.join(fields)}")
        return self._send(method, f"{path}?{urlencode(query, quote_via=quote)}")

    def items(self, operation_id, /, **filters):
        """Yields every item of a list, page by page."""
        while True:
            page = self.call(operation_id, **filters)
            yield from page["items"]
            if "next_cursor" not in page:
                return
            filters["cursor"] = page["next_cursor"]

    def authorize(self, **question):
        """Gives the decision, or a denial if there is none."""
        try:
            return self.call("authorize", **question)
        except (LedgerRefusal, OSError, HTTPException, ValueError) as error:
            return {"allowed": False, "reason": "ledger_unavailable", "error": error}

    def _send(self, method, path, body=None):
        request = Request(self._url + path, body, {"Content-Type": "application/json"}, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        try:
            with urlopen(request, timeout=self._timeout) as response:
                return json.load(response)
        except HTTPError as error:
            if error.headers.get_content_type() != "application/problem+json":
                raise
            raise LedgerRefusal(json.load(error)) from None
