/** Runs at once, then at most once in `ms`, and always after the last call. */
export function throttled(ms: number, run: () => unknown): () => void {
  let resting = false;
  let wanted = false;
  return function call(): void {
    wanted = resting;
    if (resting) return;
    resting = true;
    setTimeout(() => {
      resting = false;
      if (wanted) call();
    }, ms);
    run();
  };
}
