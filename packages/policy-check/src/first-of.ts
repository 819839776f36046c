/** The first answer that `attempt` gives. It is not tried on the items after that. */
export function firstOf<Item, Answer>(
  items: Iterable<Item>,
  attempt: (item: Item) => Answer | undefined,
): Answer | undefined {
  for (const item of items) {
    const answer = attempt(item);
    if (answer !== undefined) return answer;
  }
  return undefined;
}
