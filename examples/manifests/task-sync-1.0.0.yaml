id: task-sync
version: 1.0.0
description: Mirrors tasks and their comments to another tracker.
capabilities:
  api_read: [tasks, comments]
