version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
  # The names of services, messages and enum values are OpenShell's and gRPC's, so we cannot choose them.
  except:
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_REQUEST_STANDARD_NAME
    - RPC_RESPONSE_STANDARD_NAME
    - SERVICE_SUFFIX
  ignore_only:
    ENUM_VALUE_PREFIX: [proto/grpc]
    ENUM_ZERO_VALUE_SUFFIX: [proto/grpc]
