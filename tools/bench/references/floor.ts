// The floor: what node:http2 costs when it reads each call to its end and sends one constant allow.
import { createServer } from "node:http2";
import type { AddressInfo } from "node:net";

const WINDOW_BYTES = 1024 * 1024;
const ALLOW = Buffer.from([0, 0, 0, 0, 2, 0x08, 0x01]);
const HEADERS = { ":status": 200, "content-type": "application/grpc+proto" };
const WITH_TRAILERS = { waitForTrailers: true, sendDate: false };

const server = createServer({ settings: { initialWindowSize: WINDOW_BYTES }, maxSessionMemory: 1000 });
server.on("session", (session) => session.setLocalWindowSize(WINDOW_BYTES));
server.on("stream", (stream) => {
  stream.resume().on("end", () => {
    stream.respond(HEADERS, WITH_TRAILERS);
    stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": "0" })).end(ALLOW);
  });
});
server.listen(0, "127.0.0.1", () => {
  console.log(JSON.stringify({ event: "start", port: (server.address() as AddressInfo).port }));
});
