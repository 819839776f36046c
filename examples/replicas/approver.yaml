approvers:
  default: core-team
self_hosted:
  listen: 0.0.0.0:50053
  # Compose publishes the port on loopback alone. For a phone, name a TLS proxy of your own here.
  public_url: http://localhost:50053
