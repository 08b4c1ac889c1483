export const MAX_BODY_BYTES: number = 2 * 2 ** 20;

/** An image's longest side. It bounds a request's memory and time, which the file's size does not. */
export const MAX_SIDE = 512;

/** Requests in hand. The device's queue has no bound of its own, so this is what bounds memory and waiting. */
export const MAX_ACTIVE = 8;

/** A request that is answered with an HTTP status and one line of text. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}
