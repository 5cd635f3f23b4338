version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
  except:
    # Calls that give the same thing share one message, as they share one JSON body over HTTP.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_REQUEST_STANDARD_NAME
    - RPC_RESPONSE_STANDARD_NAME
breaking:
  use:
    - WIRE_JSON
