import { Client, Duration, Instant } from "./index";

export interface Daemon {
  /** The path to give to `connect` and `Worker`. */
  socket: string;
  timers: Client;
  /**
   * Passes through each deadline in turn, and lets workers answer the jobs on the way. With no
   * argument it goes to the next deadline. Gives the number of firings.
   */
  advance(time?: Duration | { to: Instant }): Promise<number>;
  close(): Promise<void>;
}

/**
 * Starts a private daemon whose time stands still until `advance`. It runs the `timerd` on the
 * PATH, or the program that $TIMERD_PROGRAM names.
 */
export function startDaemon(options?: { start?: string | Date }): Promise<Daemon>;
