id: task-sync
version: 1.1.0
description: Keeps tasks in step with another tracker, in both directions.
capabilities:
  api_read: [tasks, comments]
  api_write: [tasks]
  # Fenced: the ledger records and shows this, and leaves it to the host to allow.
  secrets: true
