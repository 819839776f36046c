# Every replica reads this same file.
listen: 0.0.0.0:50052
tls:
  cert_file: /run/secrets/server.pem
  key_file: /run/secrets/server.pem
gateway_auth:
  public_key_file: /run/secrets/gateway.pem
oked:
  # The shared approver. Leave this section out to use OKed. Never add self_hosted here.
  api_url: https://proxy:8443
approvers:
  default: core-team
approval:
  database_url_env: DATABASE_URL
metrics:
  listen: 127.0.0.1:9464
