"""Installs a plugin, approves it, asks, revokes and asks again.

    LEDGER_TOKEN=$(cat data/token) python3 examples/python-client/demo.py
"""

import os
import uuid

from ledger_client import LedgerClient, LedgerRefusal

READ_TASKS = "host.v2.read:tasks"

ledger = LedgerClient(
    os.environ.get("LEDGER_URL", "http://127.0.0.1:7420"), os.environ["LEDGER_TOKEN"]
)


def because(reason):
    return {"actor": "workspace-admin", "reason": reason, "audit_id": str(uuid.uuid4())}


manifest = {
    "id": f"demo-{uuid.uuid4()}",
    "version": "1.0.0",
    "capabilities": {"api_read": ["tasks"]},
}
installation = ledger.call("install", manifest=manifest, **because("A trial"))["installation"]
pair = {"installation_id": installation["installation_id"], "workspace_id": "acme/support"}


def ask(moment):
    decision = ledger.authorize(
        **pair,
        capability_id=READ_TASKS,
        revision=1,
        request_digest="request-1",
        method_digest="GET /tasks",
    )
    print(f"{moment}:", "allowed" if decision["allowed"] else decision["reason"])


ask("installed")
ledger.call(
    "grant",
    **pair,
    expected_revision=0,
    manifest_digest=installation["manifest_digest"],
    capability_ids=[READ_TASKS],
    **because("Needed for sync"),
)
ask("granted")
try:
    ledger.call("revoke", **pair, expected_revision=7, **because("From a stale page"))
except LedgerRefusal as refusal:
    print(f"refused: {refusal.code}, now at revision {refusal.problem['current_revision']}")
ledger.call("revoke", **pair, **because("The trial ended"))
ask("revoked")
events = ledger.items("listEvents", installation_id=pair["installation_id"], limit=2)
print("history:", *(event["type"] for event in events))
