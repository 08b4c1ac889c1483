/** What nvcc builds: the kernels, as one fatbin. */
import { STRICT } from '../../addon/scripts/compile.js';
import { FATBIN, type Toolkit } from './toolkit.js';

/** A card runs the cubin of its own major version, so 8.6 and 8.9 run that of 8.0. */
export const ARCHITECTURES: readonly number[] = [75, 80, 90, 100, 120];
/** The kernels use nothing newer. Later cubins come from this one's PTX, which saves two thirds of their time. */
const NEWEST_PTX = 90;

/** Any later card has its driver compile the PTX. */
function targetFlags(architectures: readonly number[]): string[] {
  const ptxOf = (architecture: number): number => Math.min(architecture, NEWEST_PTX);
  const newest = ptxOf(Math.max(...architectures));
  return [
    ...architectures.map((each) => `-gencode=arch=compute_${ptxOf(each)},code=sm_${each}`),
    `-gencode=arch=compute_${newest},code=compute_${newest}`,
  ];
}

/** For those of `wanted` that the toolkit knows. */
export async function buildFatbin(toolkit: Toolkit, wanted = ARCHITECTURES): Promise<void> {
  const { nvcc, version } = toolkit;
  if (Number.parseInt(version, 10) < 12)
    throw new Error(`${nvcc.command} is of CUDA ${version}, and 12.0 is needed. Name another in CUDA_HOME`);
  const architectures = wanted.filter((each) => toolkit.architectures.includes(each));
  if (architectures.length === 0) throw new Error(`CUDA ${version} cannot compile for sm_${wanted}`);
  console.log(`Compiling the kernels with CUDA ${version}; the first time takes a few minutes.`);
  await nvcc.make(FATBIN, [
    ...['--fatbin', '-std=c++20', '--expt-relaxed-constexpr', '--threads=0', ...nvcc.includes],
    ...targetFlags(architectures),
    // In the toolkit's default mode. CUDA 12's smaller ones would need driver 550.
    '-Xfatbin=-compress-all',
    ...['-Xptxas=--warn-on-spills', ...(STRICT ? ['-Werror=all-warnings'] : [])],
    'native/kernels/kernels.cu',
  ]);
}
