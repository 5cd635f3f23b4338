# The ledger's gates. Cerbos keeps no state, so each request carries the facts, looked up for free.
apiVersion: api.cerbos.dev/v1
resourcePolicy:
  resource: capability
  version: default
  rules:
    - actions: [use]
      roles: [plugin]
      effect: EFFECT_ALLOW
      condition:
        match:
          expr: >-
            !(R.attr.capability.split(":")[1] in ["merge", "deploy", "release", "rewrite_history",
            "cross_workspace", "secret_scope_expand"])
            && R.attr.status == "enabled"
            && R.attr.state == "active"
            && R.attr.asked_revision == R.attr.revision
            && R.attr.approved_digest == R.attr.installed_digest
            && R.attr.capability in R.attr.declared
            && R.attr.capability in R.attr.approved
