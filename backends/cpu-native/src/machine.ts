/** The CPUs that the process may really use, which in a container are fewer than the machine has. */
import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';

function words(file: string): string[] {
  return existsSync(file) ? readFileSync(file, 'utf8').trim().split(/\s+/) : [];
}

/** The lowest CPU quota of the process's control group and those above it. Node 20 does not read these. */
export function cpuQuota(root = '/'): number {
  let lowest = Number.POSITIVE_INFINITY;
  for (const line of words(join(root, 'proc/self/cgroup'))) {
    const [, controllers, path] = /^\d+:([^:]*):(\/.*)$/.exec(line) ?? [];
    if (controllers !== '' && !controllers?.split(',').includes('cpu')) continue;
    for (let group = path; ; group = dirname(group)) {
      const folder = join(root, 'sys/fs/cgroup', controllers, group);
      const files = controllers === '' ? ['cpu.max'] : ['cpu.cfs_quota_us', 'cpu.cfs_period_us'];
      // No quota reads as "max" or -1.
      const [quota, period] = files.flatMap((file) => words(join(folder, file))).map(Number);
      if (quota > 0 && period > 0) lowest = Math.min(lowest, quota / period);
      if (group === dirname(group)) break;
    }
  }
  return lowest;
}

export function usableCpus(): number {
  return Math.min(availableParallelism(), Math.ceil(cpuQuota()));
}
