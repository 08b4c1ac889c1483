/** The root's `prepare` script. It may run before the workspace is installed, so it imports only Node. */
import { spawnSync } from 'node:child_process';

// npm sets this only when it takes the repository as a package. A developer's install does nothing here.
const { npm_package_resolved: asPackage, ...inherited } = process.env;

// The build needs its tools even when the user's own install leaves such things out.
// What is installed on one machine may run on another, so it gets every instruction set.
const env = {
  VISIONOPS_CPU_ISAS: 'all',
  ...inherited,
  NODE_ENV: 'development',
  npm_config_production: 'false',
};

const STEPS = [
  'npm run -s pnpm -- install --frozen-lockfile --loglevel=error --filter "./packages/*" --filter "./backends/*" --filter @visionops/release',
  'npm run -s pnpm -- exec turbo run build build:wasm --output-logs=new-only',
  'tsx tools/release/src/umbrella.ts',
];

if (asPackage)
  process.exitCode = spawnSync(STEPS.join(' && '), { env, shell: true, stdio: 'inherit' }).status ?? 1;
