/** Which prebuilt binary a process can load. */
import { readFileSync } from 'node:fs';

export interface Platform {
  /** As `process.platform` and `process.arch` name them. */
  readonly os: NodeJS.Platform;
  readonly cpu: string;
  /** A Linux without it has glibc. */
  readonly libc?: 'musl' | undefined;
}

/** Such as `darwin-arm64` or `linux-x64-musl`: how the name of a binary's package ends. */
export function platformName({ os, cpu, libc }: Platform): string {
  return `${os}-${cpu}${libc ? `-${libc}` : ''}`;
}

/**
 * Goes by what the process has loaded, since a system may have both C libraries. musl's file has another name in
 * each distribution, and glibc's has not. Where the list cannot be read, glibc is the likelier.
 */
export function usesMusl(mappings = '/proc/self/maps'): boolean {
  try {
    return !/\/libc(\.so\.6|-2\.\d+\.so)\b/.test(
      readFileSync(/* turbopackIgnore: true */ mappings, 'latin1'),
    );
  } catch {
    return false;
  }
}

export function thisPlatform(): Platform {
  const { platform: os, arch: cpu } = process;
  return { os, cpu, libc: os === 'linux' && usesMusl() ? 'musl' : undefined };
}
