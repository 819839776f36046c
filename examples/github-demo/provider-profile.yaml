# Says where OpenShell may send the agent's GitHub token. It also opens these hosts for writes,
# so attach it only to sandboxes whose policy sends them through the gate.
id: github-gated
display_name: GitHub, behind an approval gate
description: The API, git over HTTPS and release uploads
category: source_control
credentials:
  - name: api_token
    description: The agent's GitHub token
    env_vars: [GITHUB_TOKEN, GH_TOKEN]
    required: true
    auth_style: bearer
    header_name: authorization
discovery:
  credentials: [api_token]
endpoints:
  - host: api.github.com
    port: 443
    protocol: rest
    enforcement: enforce
    access: full
    allow_encoded_slash: true
  - host: github.com
    port: 443
    protocol: rest
    enforcement: enforce
    access: full
    allow_encoded_slash: true
  - host: uploads.github.com
    port: 443
    protocol: rest
    enforcement: enforce
    access: full
    allow_encoded_slash: true
binaries: [/usr/bin/gh, /usr/bin/git, /usr/bin/curl]
