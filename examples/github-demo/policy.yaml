# `openshell policy set` replaces a sandbox's whole policy. Copy in the other sections and rules
# that yours has (`openshell policy get SANDBOX --base`), such as the one for your model's API.
version: 1

network_policies:
  github:
    name: github
    # Every method is admitted here, and the gate then decides which requests need a person.
    # allow_encoded_slash is for gh and Octokit, which send "heads%2Fmain".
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
    # Real paths, as `readlink -f` gives them in the sandbox. A symlink or a script never matches.
    binaries:
      - path: /usr/bin/gh
      - path: /usr/bin/git
      - path: /usr/bin/curl
      # A choice: oked-wait and Octokit need Node, but admitting Node admits every Node program.
      # Their writes still go through the gate.
      # - path: /usr/bin/node

network_middlewares:
  approval:
    middleware: oked-approval
    # Keep this the highest order, so that nothing can change a request after a yes.
    order: 1000
    on_error: fail_closed
    endpoints:
      include:
        - api.github.com
        - github.com
        - uploads.github.com
