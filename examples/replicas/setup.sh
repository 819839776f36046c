#!/bin/sh
# Makes this example's secrets, once. Usage: setup.sh GATEWAY_PUBLIC_KEY [DNS:NAME | IP:ADDRESS]
set -eu
gateway_key="$(openssl pkey -pubin -in "${1:?give the public key file of the OpenShell gateway}")"
cd "$(dirname "$0")"
if [ -e secrets ]; then
  echo "secrets/ exists already, and is left as it is." >&2
  exit 1
fi

# The folder keeps other users out. Its files stay readable, since each container has a user of its own.
mkdir -m 700 secrets
trap 'rm -r secrets' EXIT
umask 022

password="$(openssl rand -hex 24)"
echo "$password" >secrets/postgres-password
echo "DATABASE_URL=postgres://oked:$password@postgres/oked" >secrets/gate.env
echo "# OKED_TELEGRAM_BOT_TOKEN=" >secrets/approver.env
echo "$gateway_key" >secrets/gateway.pem

# A CA that signs one certificate and is then thrown away.
certificate() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 825 "$@"; }
certificate -subj "/CN=oked-openshell CA" -keyout secrets/ca.key -out secrets/ca.crt
certificate -subj /CN=oked-openshell -CA secrets/ca.crt -CAkey secrets/ca.key \
  -addext basicConstraints=critical,CA:FALSE -addext extendedKeyUsage=serverAuth \
  -addext "subjectAltName=DNS:proxy,DNS:localhost,IP:127.0.0.1${2:+,$2}" \
  -keyout secrets/server.key -out secrets/server.crt
cat secrets/server.crt secrets/server.key >secrets/server.pem
chmod 644 secrets/server.pem
rm secrets/ca.key secrets/server.crt secrets/server.key

docker compose build approver
api_key="$(docker compose run --rm -T approver approver keys issue --label replicas)"
echo "OKED_API_KEY=$api_key" >>secrets/gate.env
trap - EXIT

cat <<END
Run "docker compose up -d", then add this to gateway.toml:

[[openshell.supervisor.middleware]]
name = "oked-approval"
grpc_endpoint = "https://127.0.0.1:50052"
tls_ca_cert_path = "$PWD/secrets/ca.crt"
max_payload_bytes = 4194304
timeout = "2s"
END
