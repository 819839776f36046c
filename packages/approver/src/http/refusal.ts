const STATUSES = {
  bad_request: 400,
  bad_key: 401,
  bad_link: 401,
  signed_out: 401,
  wrong_host: 403,
  wrong_origin: 403,
  not_found: 404,
  too_large: 413,
  too_many_pending: 429,
} as const;

/** Thrown by a route, and answered as `{ error, code }`. Only the code is logged. */
export class Refusal extends Error {
  readonly code: keyof typeof STATUSES;
  readonly status: (typeof STATUSES)[keyof typeof STATUSES];

  constructor(code: Refusal["code"], message: string) {
    super(message);
    this.code = code;
    this.status = STATUSES[code];
  }
}
