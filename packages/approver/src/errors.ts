/** Something that an operator can put right, such as an unusable file or a taken name, said in a sentence. */
export class ApproverError extends Error {
  override readonly name = "ApproverError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
