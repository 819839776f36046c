# The gate's config. Secrets never go here: they come from the environment,
# or from NAME=value lines in ~/.config/oked-openshell/env.
name: oked-approval
listen: 127.0.0.1:50052

# The built-in approver: decide in your browser, with no account.
# To use OKed, remove this section and run `oked init --key-only`.
self_hosted:
  listen: 127.0.0.1:50053

approvers:
  default: core-team

github:
  # A token of the gate's own, with read access to Metadata, Pull requests, Issues and Contents.
  # Without one, every push needs a person and no merge is pinned to the commit on its card.
  read_token_env: OKED_GITHUB_READ_TOKEN
  # A write to any other repository needs a person.
  # repositories: ["acme/*"]

# A rule replaces the built-in tier of what it matches. Try one with `oked-openshell explain`.
# rules:
#   - name: protect-main
#     host: api.github.com
#     when: [{ field: base, op: eq, value: main }]
#     tier: high_stakes
