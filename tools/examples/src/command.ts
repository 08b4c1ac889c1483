/** What the commands share. */
import { resolve } from 'node:path';
import type { Device } from '@visionops/core';

/** npm runs scripts in the repository's root, and keeps the folder that the user was in as INIT_CWD. */
export function userPath(path: string): string {
  return resolve(process.env.INIT_CWD ?? '.', path);
}

export function describeBackend({ backend, info: { isa, threads } }: Device): string {
  return `${backend}, ${isa}, ${threads} ${threads === 1 ? 'thread' : 'threads'}`;
}

/** Text from a file, without the control characters that a terminal would obey. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ');
}

/** Runs the command `name`. An error is one line on stderr, and exit code 1. */
export async function runMain(name: string, main: () => Promise<void>): Promise<void> {
  try {
    await main();
  } catch (error) {
    console.error(`${name}: ${printable((error as Error).message.replace(/\s*\n\s*/g, ' ')).trim()}`);
    process.exitCode = 1;
  }
}
